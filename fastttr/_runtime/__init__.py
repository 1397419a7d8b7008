"""What is not about trains.

Compiling and caching kernels, records, vectors, threads and halting.
"""
