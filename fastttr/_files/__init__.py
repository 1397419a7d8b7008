"""Boards in files: board folders, other people's files, and NetworkX graphs."""
