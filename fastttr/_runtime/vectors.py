"""The shape of the vectors in `lanes`, for code that must not import Numba."""

LANES = 64
"""A cell holds one byte for each of this many positions. Cells are named by their byte offset."""
CUT_OFF = 255
"""The byte that stands for no path. Adding to it saturates."""
