"""Board files as people save them: bytes to text, text to a table, columns to meanings."""
