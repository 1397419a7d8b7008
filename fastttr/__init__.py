"""Exact, very fast computation for Ticket to Ride. Unofficial.

Names are imported on first use, so that importing the package costs nothing.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastttr import crew, jit, types
    from fastttr import rl as rl
    from fastttr._advisor.advisor import Advisor
    from fastttr._advisor.claims import AmbiguousRouteError
    from fastttr._base.errors import BotError, FastTTRError, FastTTRWarning
    from fastttr._board.board import Board
    from fastttr._board.constants import FREE, MAX_ENDPOINTS, OTHER, UNREACHABLE
    from fastttr._board.pieces import District, Route, Ticket
    from fastttr._board.rules import Rules
    from fastttr._bots.catalog import list_bots, load_bot
    from fastttr._bots.contract import Bot
    from fastttr._check.report import BoardReport, check_board
    from fastttr._files.catalog import list_boards
    from fastttr._files.load import load_board
    from fastttr._files.networkx import from_networkx, to_networkx
    from fastttr._files.save import save_board
    from fastttr._game.game import Game
    from fastttr._game.view import View
    from fastttr._queries.choices import TicketChoice, choose_tickets
    from fastttr._queries.costs import distances, ticket_costs
    from fastttr._queries.draws import DrawBounds, draw_bounds, draw_costs
    from fastttr._queries.gains import DrawGains, draw_gains
    from fastttr._queries.hand_routes import detour_costs, network_routes
    from fastttr._queries.networks import Network, cheapest_network
    from fastttr._queries.paths import Path, shortest_path, to_csr
    from fastttr._queries.samples import random_draws, random_positions
    from fastttr._rendering.picture import Picture, render
    from fastttr._rules.batched import final_scores, longest_paths
    from fastttr._rules.scores import Score, Standings
    from fastttr._rules.standings import standings
    from fastttr._simulation.arena import Arena, arena
    from fastttr._simulation.compare_bots import BotComparison, compare_bots
    from fastttr._simulation.decks.generate import generate_tickets
    from fastttr._simulation.decks.tune import Tuning, tune_tickets
    from fastttr._simulation.hint import Hint, hint
    from fastttr._simulation.intervals import Estimate
    from fastttr._simulation.review import Review, review
    from fastttr._simulation.sample import PositionSample, sample_positions
    from fastttr._simulation.simulate import Simulation, simulate
    from fastttr._simulation.study.comparison import BoardComparison, compare_boards
    from fastttr._simulation.study.study import Study, study
    from fastttr._solvers.network.best import BestNetwork, best_network
    from fastttr._solvers.play.puzzle import Puzzle
    from fastttr._solvers.play.result import BestPlay, PaidRoute
    from fastttr._warm_up.warm_up import WarmUp, warm_up

__version__ = "0.1.0"

__all__ = [
    "FREE",
    "MAX_ENDPOINTS",
    "OTHER",
    "UNREACHABLE",
    "Advisor",
    "AmbiguousRouteError",
    "Arena",
    "BestNetwork",
    "BestPlay",
    "Board",
    "BoardComparison",
    "BoardReport",
    "Bot",
    "BotComparison",
    "BotError",
    "District",
    "DrawBounds",
    "DrawGains",
    "Estimate",
    "FastTTRError",
    "FastTTRWarning",
    "Game",
    "Hint",
    "Network",
    "PaidRoute",
    "Path",
    "Picture",
    "PositionSample",
    "Puzzle",
    "Review",
    "Route",
    "Rules",
    "Score",
    "Simulation",
    "Standings",
    "Study",
    "Ticket",
    "TicketChoice",
    "Tuning",
    "View",
    "WarmUp",
    "arena",
    "best_network",
    "cheapest_network",
    "check_board",
    "choose_tickets",
    "compare_boards",
    "compare_bots",
    "crew",
    "detour_costs",
    "distances",
    "draw_bounds",
    "draw_costs",
    "draw_gains",
    "final_scores",
    "from_networkx",
    "generate_tickets",
    "hint",
    "jit",
    "list_boards",
    "list_bots",
    "load_board",
    "load_bot",
    "longest_paths",
    "network_routes",
    "random_draws",
    "random_positions",
    "render",
    "review",
    "sample_positions",
    "save_board",
    "shortest_path",
    "simulate",
    "standings",
    "study",
    "ticket_costs",
    "to_csr",
    "to_networkx",
    "tune_tickets",
    "types",
    "warm_up",
]

_MODULES = {
    "_advisor.advisor": ("Advisor",),
    "_advisor.claims": ("AmbiguousRouteError",),
    "_board.board": ("Board",),
    "_files.catalog": ("list_boards",),
    "_board.constants": ("FREE", "MAX_ENDPOINTS", "OTHER", "UNREACHABLE"),
    "_files.load": ("load_board",),
    "_files.networkx": ("from_networkx", "to_networkx"),
    "_board.pieces": ("District", "Route", "Ticket"),
    "_board.rules": ("Rules",),
    "_files.save": ("save_board",),
    "_bots.catalog": ("list_bots", "load_bot"),
    "_bots.contract": ("Bot",),
    "_base.errors": ("BotError", "FastTTRError", "FastTTRWarning"),
    "_game.game": ("Game",),
    "_game.view": ("View",),
    "_queries.choices": ("TicketChoice", "choose_tickets"),
    "_queries.costs": ("distances", "ticket_costs"),
    "_queries.draws": ("DrawBounds", "draw_bounds", "draw_costs"),
    "_queries.gains": ("DrawGains", "draw_gains"),
    "_queries.hand_routes": ("detour_costs", "network_routes"),
    "_queries.networks": ("Network", "cheapest_network"),
    "_queries.paths": ("Path", "shortest_path", "to_csr"),
    "_check.report": ("BoardReport", "check_board"),
    "_queries.samples": ("random_draws", "random_positions"),
    "_rendering.picture": ("Picture", "render"),
    "_rules.batched": ("final_scores", "longest_paths"),
    "_rules.scores": ("Score", "Standings"),
    "_rules.standings": ("standings",),
    "_simulation.arena": ("Arena", "arena"),
    "_simulation.compare_bots": ("BotComparison", "compare_bots"),
    "_simulation.decks.generate": ("generate_tickets",),
    "_simulation.decks.tune": ("Tuning", "tune_tickets"),
    "_simulation.hint": ("Hint", "hint"),
    "_simulation.intervals": ("Estimate",),
    "_simulation.review": ("Review", "review"),
    "_simulation.sample": ("PositionSample", "sample_positions"),
    "_simulation.simulate": ("Simulation", "simulate"),
    "_simulation.study.comparison": ("BoardComparison", "compare_boards"),
    "_simulation.study.study": ("Study", "study"),
    "_solvers.network.best": ("BestNetwork", "best_network"),
    "_solvers.play.puzzle": ("Puzzle",),
    "_solvers.play.result": ("BestPlay", "PaidRoute"),
    "_warm_up.warm_up": ("WarmUp", "warm_up"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __dir__() -> list[str]:
    return [*__all__, "rl", "__version__"]


if not TYPE_CHECKING:  # Hidden from type checkers, which would accept any misspelt name.

    def __getattr__(name):
        if name not in __all__ and name != "rl":  # It needs an extra, so `import *` leaves it out.
            raise AttributeError(f"module 'fastttr' has no attribute {name!r}")
        if name not in _HOMES:
            return _import_module(f"fastttr.{name}")
        globals()[name] = getattr(_import_module(f"fastttr.{_HOMES[name]}"), name)
        return globals()[name]
