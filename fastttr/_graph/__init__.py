"""The programs that a board compiles into, and the kernels that run them."""
