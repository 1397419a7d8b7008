"""The command line: it parses arguments and prints, and holds no rules or algorithms."""
