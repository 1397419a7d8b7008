"""The compilers that turn a board's graph into fixed lists of min-plus steps."""
