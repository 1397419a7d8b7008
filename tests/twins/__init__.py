"""Slow, plain restatements of the kernels. They share no code with the library."""
