"""The board linter."""
