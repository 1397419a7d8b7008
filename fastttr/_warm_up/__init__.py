"""Compiling ahead of time, for servers."""
