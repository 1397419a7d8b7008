"""Graph algorithms in Numba over plain arrays. They trust their callers for shapes and ids."""
