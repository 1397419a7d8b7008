"""The kernels that `fastttr.jit` offers. Unlike all others, they check their arguments."""
