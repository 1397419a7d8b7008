"""One module per command, each with `add_arguments(parser)` and `run(args)`.

A module's docstring is its help. Every module is imported for `--help`, so it must leave NumPy,
Numba and Rich until it runs.
"""

COMMANDS = (
    "boards",
    "check",
    "deck",
    "map",
    "path",
    "tickets",
    "draw",
    "advise",
    "play",
    "review",
    "solve",
    "network",
    "simulate",
    "arena",
    "study",
    "picture",
    "crew",
    "warm-up",
    "demo",
)
