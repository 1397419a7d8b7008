"""The expert's two small networks, their inputs and their weights. They play in integers.

The policy scores each move of a position. The critic judges a position with all hands open, which
training and the search's re-deals can give it.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import write_atomically
from fastttr._runtime.compiler import hot, inlined, inner, separate
from fastttr._runtime.records import Record, dtype_of, field

# What the expert's networks are told. Nothing here names a route or a city, so any map will do.
# Each input is a float of about 1: points are divided by POINTS, cars and cards by CARS, and turns
# by TURNS. A weights file lists these names, and is refused if they differ.

POINTS, CARS, TURNS = 20.0, 10.0, 10.0

STANDING_NAMES = (
    # What only a seat itself knows of how it stands.
    *("plan_routes", "plan_cars", "plan_stations", "cards_lacking", "slack", "spare_trains"),
    *("done_points", "open_points", "lost_points", "locomotives", "spare_cards", "largest_pile"),
    *("turns_to_finish", "score", "hoped_score", "is_racer"),
)
POSITION_NAMES = (
    *STANDING_NAMES[:-1],
    # The board.
    *("size", "crowd", "closes_twins", "stations_left", "wild_share", "choice_share"),
    *("longest_path_bonus", "most_tickets_bonus", "has_rare_bonuses", "has_passengers"),
    # The time.
    *("is_opening", "is_second_card", "is_keeping", "is_last_round", "turns", "urgency"),
    *("trains", "is_near_my_end", "cards", "cards_lacking_for_extras", "tickets"),
    # What could go wrong with my plan.
    *("worst_detour", "all_detours", "risk", "worst_risk"),
    # The opponent who leads, and the one nearest to the end.
    *("lead", "hoped_lead", "lead_if_i_end_it", "path_lead", "planned_path_lead", "ticket_lead"),
    *("their_open_points", "their_cars_left", "their_spare_trains", "their_tickets"),
    *("fewest_trains", "is_near_their_end", "their_cards", "their_largest_pile", "best_block"),
    # What a draw of tickets may bring.
    *("free_tickets", "near_tickets", "fitting_tickets", "free_points", "near_points"),
    *("fitting_points", "chance_of_no_fit", "misfit_points", "pile"),
)
MOVE_NAMES = (
    *("is_planners", "is_claim", "is_face_up", "is_blind", "is_draw", "is_keep", "is_station"),
    # A claim, for me.
    *("is_planned", "is_aimed_at", "urge", "cars", "points", "gain", "swing", "is_gray"),
    *("locomotives", "is_tunnel", "tunnel_reserve", "cards_from_plan", "spare_trains", "overrun"),
    *("trains_left", "ends_game", "nears_end", "detour", "has_twin", "ends_on_my_network"),
    *("path_gain", "extra_worth", "extra_left"),
    # A claim, for the opponents.
    *("need_by_cars", "need_by_routes", "harm_cars", "harm_routes", "harm_points"),
    *("their_ends", "their_dead_ends", "joins_theirs", "they_can_pay", "risk"),
    # A card.
    *("card_is_locomotive", "card_worth", "card_for_plan", "card_for_extras", "card_held"),
    *("card_copies", "card_they_collect", "card_completes", "card_risk", "card_for_block"),
    "card_for_points",
    # Tickets to keep.
    *("keep_count", "keep_regret", "keep_points", "keep_lost", "keep_cars", "keep_routes"),
    *("keep_cost", "keep_slack", "keep_spare_trains", "keep_route_points", "keep_stations"),
    *("keep_twins", "keep_need"),
)
INPUTS = 64
"""The room for a position, and for a move."""
RIVALS_JUDGED = 2
STANDING_INPUTS = len(STANDING_NAMES)
CRITIC_INPUTS = INPUTS + RIVALS_JUDGED * STANDING_INPUTS


class InputsRecord(Record):
    """A number for each name, which are also the first of `values`."""

    values: NDArray[np.float32]
    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> float: ...
        def __setattr__(self, name: str, value: float) -> None: ...


def _inputs_type(names: tuple[str, ...], room: int) -> np.dtype[Any]:
    assert len(names) <= room
    size = np.dtype(np.float32).itemsize
    return np.dtype(
        {
            "names": ["values", *names],
            "formats": [(np.float32, (room,)), *[np.float32] * len(names)],
            "offsets": [0, *range(0, size * len(names), size)],
            "aligned": True,
        }
    )


POSITION, MOVE = _inputs_type(POSITION_NAMES, INPUTS), _inputs_type(MOVE_NAMES, INPUTS)
STANDING = _inputs_type(STANDING_NAMES, STANDING_INPUTS)


# The networks, in integers, so that every machine gets the same answers.

WIDE, NARROW = 64, 32
"""The units of the hidden layers."""
VALUE_BITS, WEIGHT_BITS = 8, 10
"""The binary places of a unit's value and of a weight. Biases and outputs have their sum."""
ONE = 1 << (VALUE_BITS + WEIGHT_BITS)
LARGEST_VALUE, LARGEST_WEIGHT = 4095, 4095
"""With these, no sum of a layer's products overflows 32 bits."""
LARGEST_BIAS = 1 << 28
VERDICTS = 3
RESULT, WIN, LEAD = range(VERDICTS)
"""What the critic foretells."""


class NetworkRecord(Record):
    # The policy. The position passes through a layer of its own, and then joins each move.
    position: Ints = field(np.int16, (WIDE, INPUTS))
    position_bias: Ints = field(np.int32, WIDE)
    context: Ints = field(np.int16, (WIDE, WIDE))
    context_bias: Ints = field(np.int32, WIDE)
    move: Ints = field(np.int16, (WIDE, INPUTS))
    hidden: Ints = field(np.int16, (NARROW, WIDE))
    hidden_bias: Ints = field(np.int32, NARROW)
    score: Ints = field(np.int16, (1, NARROW))
    direct: Ints = field(np.int16, (1, INPUTS))  # From a move straight to its score.
    # The critic. A weights file calls its first layer "outlook".
    outlook: Ints = field(np.int16, (WIDE, CRITIC_INPUTS))
    outlook_bias: Ints = field(np.int32, WIDE)
    verdict: Ints = field(np.int16, (NARROW, WIDE))
    verdict_bias: Ints = field(np.int32, NARROW)
    value: Ints = field(np.int16, (VERDICTS, NARROW))
    value_bias: Ints = field(np.int32, VERDICTS)


NETWORK = dtype_of(NetworkRecord)


class UnitsRecord(Record):
    """Working memory."""

    context: Ints = field(np.int32, WIDE)
    wide: Ints = field(np.int16, WIDE)
    narrow: Ints = field(np.int16, NARROW)


@inner
def round_inputs(values: NDArray[Any], rounded: Ints) -> None:
    for i in range(len(values)):
        scaled = values[i] * np.float32(1 << VALUE_BITS)
        rounded[i] = np.int32(
            max(np.float32(-LARGEST_VALUE), min(np.float32(LARGEST_VALUE), scaled))
        )


@inlined
def _dot(weights: Ints, unit: int, values: Ints, size: int) -> int:
    """`size` is a constant, and the sum stays in 32 bits, so this becomes a few vector steps."""
    total = np.int32(0)
    for i in range(size):
        total = np.int32(total + np.int32(weights[unit, i]) * np.int32(values[i]))
    return int(total)


@inlined
def _fire(total: int) -> int:
    return max(0, min(total >> WEIGHT_BITS, LARGEST_VALUE))


@hot
@separate
@inner
def score_moves(
    network: NetworkRecord, position: Ints, moves: Ints, units: UnitsRecord, scores: Ints
) -> None:
    """A score for each row of `moves`. ONE more makes a move e times as likely in training."""
    for unit in range(WIDE):
        total = _dot(network.position, unit, position, INPUTS)
        units.wide[unit] = _fire(total + network.position_bias[unit])
    for unit in range(WIDE):
        total = _dot(network.context, unit, units.wide[:], WIDE)
        units.context[unit] = total + network.context_bias[unit]
    for row in range(len(moves)):
        move = moves[row]
        for unit in range(WIDE):
            units.wide[unit] = _fire(_dot(network.move, unit, move, INPUTS) + units.context[unit])
        for unit in range(NARROW):
            total = _dot(network.hidden, unit, units.wide[:], WIDE)
            units.narrow[unit] = _fire(total + network.hidden_bias[unit])
        learned = _dot(network.score, 0, units.narrow[:], NARROW)
        scores[row] = learned + _dot(network.direct, 0, move, INPUTS)


@hot
@separate
@inner
def judge(network: NetworkRecord, inputs: Ints, units: UnitsRecord, into: NDArray[Any]) -> None:
    """Fill in the VERDICTS."""
    for unit in range(WIDE):
        total = _dot(network.outlook, unit, inputs, CRITIC_INPUTS)
        units.wide[unit] = _fire(total + network.outlook_bias[unit])
    for unit in range(NARROW):
        total = _dot(network.verdict, unit, units.wide[:], WIDE)
        units.narrow[unit] = _fire(total + network.verdict_bias[unit])
    for unit in range(VERDICTS):
        total = _dot(network.value, unit, units.narrow[:], NARROW)
        into[unit] = (total + network.value_bias[unit]) / ONE


# The expert's weights: as floats by name, as integers for play, and in a file.

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
FORMAT = 1
LAYERS: tuple[str, ...] = NETWORK.names or ()
_INPUTS = {"position": POSITION_NAMES, "move": MOVE_NAMES, "standing": STANDING_NAMES}
_MAX_FILE_BYTES = 1 << 22


def _unit_and_limit(layer: str) -> tuple[int, int]:
    """The integer that stands for 1, and the largest that is allowed."""
    if layer.endswith("_bias"):
        return ONE, LARGEST_BIAS
    return 1 << WEIGHT_BITS, LARGEST_WEIGHT


def as_floats(network: NDArray[Any]) -> dict[str, NDArray[np.float64]]:
    """`network` is an array of one NETWORK."""
    return {layer: network[layer][0] / _unit_and_limit(layer)[0] for layer in LAYERS}


def as_network(weights: Mapping[str, Any]) -> NDArray[Any]:
    """An array of one NETWORK, with each weight rounded to the nearest that it can hold."""
    network = np.zeros(1, NETWORK)
    for layer in LAYERS:
        unit, limit = _unit_and_limit(layer)
        try:
            values = np.rint(np.asarray(weights[layer], np.float64) * unit)
        except (OverflowError, TypeError, ValueError):
            raise FastTTRError(f"the weights {quoted(layer)} must be numbers") from None
        if values.shape != NETWORK[layer].shape:
            raise FastTTRError(
                f"the weights {quoted(layer)} must have the shape {NETWORK[layer].shape}, "
                f"not {values.shape}"
            )
        if not (np.abs(values) <= limit).all():
            raise FastTTRError(f"the weights {quoted(layer)} must lie within ±{limit / unit:.4g}")
        network[layer][0] = values
    return network


def write_weights(path: Path, network: NDArray[Any]) -> None:
    inputs = {part: list(names) for part, names in _INPUTS.items()}
    fields = {"format": FORMAT, "bot": "expert", "checksum": _checksum(network), "inputs": inputs}
    fields |= {layer: network[layer][0].tolist() for layer in LAYERS}
    lines = (f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in fields.items())
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")


def read_weights(path: Path = WEIGHTS_FILE) -> NDArray[Any]:
    try:
        with path.open("rb") as file:
            return _checked(json.loads(file.read(_MAX_FILE_BYTES)))
    except OSError as error:
        raise FastTTRError(f"{path}: {error.strerror}") from None
    except FastTTRError as error:
        raise FastTTRError(f"{path}: {error}") from None
    except (OverflowError, RecursionError, TypeError, ValueError):
        raise FastTTRError(f"{path}: the weights file is damaged") from None


def _checked(fields: Any) -> NDArray[Any]:
    if not isinstance(fields, dict) or fields.get("bot") != "expert":
        raise FastTTRError("this is not a file of the expert's weights")
    if fields.get("format") != FORMAT:
        found = quoted(fields.get("format"))
        raise FastTTRError(f"the weights' format is {found}, and this release reads {FORMAT}")
    if fields.get("inputs") != {part: list(names) for part, names in _INPUTS.items()}:
        raise FastTTRError("these weights were trained on other inputs than this expert has")
    for layer in LAYERS:
        if layer not in fields:
            raise FastTTRError(f"the weights {quoted(layer)} are missing")
    floats = {n: np.array(fields[n], np.float64) / _unit_and_limit(n)[0] for n in LAYERS}
    network = as_network(floats)
    if fields.get("checksum") != _checksum(network):
        raise FastTTRError("the weights file is damaged: its checksum does not match")
    return network


def _checksum(network: NDArray[Any]) -> str:
    numbers = json.dumps([network[layer][0].tolist() for layer in LAYERS])
    return hashlib.sha256(numbers.encode()).hexdigest()[:16]
