"""Finding a winning line: a beam, an exhaustive search and a SAT solver."""
