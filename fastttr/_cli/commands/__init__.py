"""The commands, by topic. The docstring of the function that runs a command is its help.

Every module is imported for `--help`, so it must leave NumPy, Numba and Rich until it runs.
"""

from fastttr._cli.commands import boards, computer, crew, design, games, prompts, routes

COMMANDS = {
    "boards": (boards.boards_arguments, boards.run_boards),
    "check": (boards.check_arguments, boards.run_check),
    "deck": (design.deck_arguments, design.run_deck),
    "map": (boards.map_arguments, boards.run_map),
    "path": (routes.path_arguments, routes.run_path),
    "tickets": (routes.tickets_arguments, routes.run_tickets),
    "draw": (routes.draw_arguments, routes.run_draw),
    "advise": (prompts.advise_arguments, prompts.run_advise),
    "play": (prompts.play_arguments, prompts.run_play),
    "review": (prompts.review_arguments, prompts.run_review),
    "solve": (routes.solve_arguments, routes.run_solve),
    "network": (routes.network_arguments, routes.run_network),
    "simulate": (games.simulate_arguments, games.run_simulate),
    "arena": (games.arena_arguments, games.run_arena),
    "study": (design.study_arguments, design.run_study),
    "picture": (boards.picture_arguments, boards.run_picture),
    "crew": (crew.crew_arguments, crew.run_crew),
    "warm-up": (computer.warm_up_arguments, computer.run_warm_up),
    "demo": (computer.demo_arguments, computer.run_demo),
}
"""In the order of the help: what adds each one's arguments, and what runs it."""
