"""The types that public calls return, beyond those in `fastttr` itself.

Import them for annotations and for `isinstance`. You never need to make one.
"""

from fastttr._advisor.claims import Claim
from fastttr._advisor.destinations import Destination, Upgrade
from fastttr._advisor.draw_value import DrawValue
from fastttr._advisor.forecasts import DrawAdvice, Forecast, KeepForecast, TurnForecast, TurnsLeft
from fastttr._advisor.guesses import LikelyTickets, TicketGuess
from fastttr._advisor.hand import CardPath, Leg, Payable
from fastttr._advisor.offers import Offer, OfferedTicket, Option
from fastttr._advisor.plan import Plan, PlannedRoute
from fastttr._advisor.routes import RouteState
from fastttr._advisor.status import Group, LostCity, Rescue, TicketStatus
from fastttr._base.results import Listing
from fastttr._check.comparison import Comparison, Difference
from fastttr._check.report import Finding
from fastttr._game.view import (
    Claiming,
    OwnedRoute,
    OwnedStation,
    ReturnedTicket,
    SeenTicket,
    Tunnel,
    Waiting,
)
from fastttr._rendering.plot import Plot
from fastttr._rules.scores import RouteScore, Station, TicketScore
from fastttr._simulation.arena import Entrant
from fastttr._simulation.decks.spread import Spread
from fastttr._simulation.hint import RatedAction
from fastttr._simulation.review import BetterMove, ReviewedTurn
from fastttr._simulation.schedule import Performance
from fastttr._simulation.simulate import SeatSummary, Summary
from fastttr._simulation.study.rows import (
    BonusRow,
    ChangeRow,
    ChokepointRow,
    ColorRow,
    DisagreementRow,
    OverallRow,
    RouteRow,
    ScoreRow,
    SeatRow,
    StyleRow,
    TicketRow,
    TicketStyleRow,
)
from fastttr._simulation.study.table import Table

__all__ = [
    "BetterMove",
    "BonusRow",
    "CardPath",
    "ChangeRow",
    "ChokepointRow",
    "Claim",
    "Claiming",
    "ColorRow",
    "Comparison",
    "Destination",
    "Difference",
    "DisagreementRow",
    "DrawAdvice",
    "DrawValue",
    "Entrant",
    "Finding",
    "Forecast",
    "Group",
    "KeepForecast",
    "Leg",
    "LikelyTickets",
    "Listing",
    "LostCity",
    "Offer",
    "OfferedTicket",
    "Option",
    "OverallRow",
    "OwnedRoute",
    "OwnedStation",
    "Payable",
    "Performance",
    "Plan",
    "PlannedRoute",
    "Plot",
    "RatedAction",
    "Rescue",
    "ReturnedTicket",
    "ReviewedTurn",
    "RouteRow",
    "RouteScore",
    "RouteState",
    "ScoreRow",
    "SeatRow",
    "SeatSummary",
    "SeenTicket",
    "Spread",
    "Station",
    "StyleRow",
    "Summary",
    "Table",
    "TicketGuess",
    "TicketRow",
    "TicketScore",
    "TicketStatus",
    "TicketStyleRow",
    "Tunnel",
    "TurnForecast",
    "TurnsLeft",
    "Upgrade",
    "Waiting",
]
