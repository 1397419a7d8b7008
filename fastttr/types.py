"""The types that public calls return, beyond those in `fastttr` itself.

Import them for annotations and for `isinstance`. You never need to make one.
"""

from fastttr._advice.claims import Claim, RouteState
from fastttr._advice.drawing import DrawAdvice, TurnForecast
from fastttr._advice.forecasts import Forecast, KeepForecast, TurnsLeft
from fastttr._advice.guesses import LikelyTickets, TicketGuess
from fastttr._advice.hand import CardPath, Leg, Payable
from fastttr._advice.hindsight import LostTicket, Setback
from fastttr._advice.hint import RatedAction
from fastttr._advice.losses import PlannedRoute
from fastttr._advice.offers import Offer, OfferedTicket, Option
from fastttr._advice.plan import Plan, PlannedStation
from fastttr._advice.review import BetterMove, ReviewedTurn
from fastttr._advice.status import Destination, Group, LostCity, Rescue, TicketStatus
from fastttr._base.results import Listing
from fastttr._check.comparison import Comparison, Difference
from fastttr._check.report import Finding
from fastttr._design.tables import (
    BonusRow,
    ChangeRow,
    ChokepointRow,
    ColorRow,
    DisagreementRow,
    OverallRow,
    RouteRow,
    ScoreRow,
    Table,
    TicketRow,
    TicketStyleRow,
)
from fastttr._design.tune import Spread
from fastttr._map_rules.passengers import Waiting
from fastttr._queries.view import (
    Claiming,
    OwnedRoute,
    OwnedStation,
    ReturnedTicket,
    SeenTicket,
    Tunnel,
)
from fastttr._rendering.plot import Plot
from fastttr._rules.standings import RouteScore, Station, TicketScore
from fastttr._simulation.simulate import Summary
from fastttr._simulation.tournament import Performance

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
    "Finding",
    "Forecast",
    "Group",
    "KeepForecast",
    "Leg",
    "LikelyTickets",
    "Listing",
    "LostCity",
    "LostTicket",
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
    "PlannedStation",
    "Plot",
    "RatedAction",
    "Rescue",
    "ReturnedTicket",
    "ReviewedTurn",
    "RouteRow",
    "RouteScore",
    "RouteState",
    "ScoreRow",
    "SeenTicket",
    "Setback",
    "Spread",
    "Station",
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
    "Waiting",
]
