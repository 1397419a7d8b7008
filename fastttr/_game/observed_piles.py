"""An observation's two piles of tickets, on a board where players name the mix of each draw."""

from collections.abc import Collection

from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._game.layout import MIX, OPENING, OPENING_MIX
from fastttr._game.observed import Observed

_TOTAL_OF = {"long_counts": "ticket_counts", "long_offered": "offer_sizes"}


def fill_long_counts(seen: Observed, unseen: set[int], mine: dict[str, list[int] | None]) -> None:
    """Say how many of each hand and each offer are long. `mine` has my own, if they are known."""
    table = seen.table
    unsaid: list[tuple[str, int]] = []  # A key and a seat for each ticket of unknown kind.
    spare = {is_long: len(seen.of_kind(unseen, is_long)) for is_long in (False, True)}
    for key, total_key in _TOTAL_OF.items():
        for seat, given in enumerate(seen.by_seat(key, [None] * seen.players)):
            total, own = int(table[total_key][seat]), mine[key] if seat == seen.seat else None
            if given is not None:
                table[key][seat] = given = whole_number(given, f"{key}[{seat}]", 0, total)
            if own is not None:
                table[key][seat] = long = len(seen.of_kind(own, True))
                if given not in (None, long):
                    raise FastTTRError(f"{key}[{seat}] is {given}, but {long} by your tickets")
            elif given is None:
                unsaid += [(key, seat)] * total
            else:
                spare[True] -= given
                spare[False] -= total - given
    long = _likely_long(seen, len(unsaid), spare)
    for i in seen.shuffled(range(len(unsaid)))[:long]:
        key, seat = unsaid[i]
        table[key][seat] += 1


def _likely_long(seen: Observed, count: int, spare: dict[bool, int]) -> int:
    """How many of `count` tickets are long: what a pile's size says, or else their share."""
    likely = round(count * spare[True] / max(1, sum(spare.values())))
    for is_long, key in ((False, "pile_size"), (True, "long_pile_size")):
        if seen.values[key] is not None:
            returned = len(seen.of_kind(seen.known.returned, is_long))
            held = spare[is_long] + returned - seen.number(key, 0, 0, len(seen.board.tickets))
            likely = held if is_long else count - held
    likely = min(max(likely, count - spare[False]), spare[True])
    return min(max(likely, 0), count)


def fill_piles(seen: Observed, unseen: Collection[int]) -> None:
    """Each pile has the tickets of its kind that nobody holds, less any that left the game."""
    table, rules = seen.table, seen.board.rules
    others = [seat for seat in range(seen.players) if seat != seen.seat]
    theirs = sum(int(table[key][others].sum()) for key in _TOTAL_OF.values())
    their_long = sum(int(table[key][others].sum()) for key in _TOTAL_OF)
    in_opening = table["phase"] in (OPENING_MIX, OPENING)
    some_leave = rules.first_returns == "out" or (rules.later_returns == "out" and not in_opening)
    some_leave &= table["phase"] != OPENING_MIX
    declined = _declined_in_opening(seen) if rules.first_returns == "out" else 0
    for key, is_long, held, gone in (
        ("pile_size", False, theirs - their_long, declined - declined // 2),
        ("long_pile_size", True, their_long, declined // 2),
    ):
        returned = len(seen.of_kind(seen.known.returned, is_long))
        largest = len(seen.of_kind(unseen, is_long)) - held + returned
        if largest < returned:
            many = counted(returned - largest, "long ticket" if is_long else "short ticket")
            raise FastTTRError(f"ticket_counts and the offers take {many} more than the deck has")
        smallest = returned if some_leave else largest
        table[key] = seen.number(key, max(largest - gone, smallest), smallest, largest)
    if table["phase"] == MIX and table["pile_size"] + table["long_pile_size"] == 0:
        raise FastTTRError("there is no mix to name when both piles are empty")


def _declined_in_opening(seen: Observed) -> int:
    """The tickets that the opening put out of the game, apart from those listed as removed."""
    chosen = [seat for seat in range(seen.players) if not seen.is_before_choice(seat)]
    declined = len(chosen) * seen.board.rules.first_tickets - seen.table["opening_kept"].sum()
    return max(0, int(declined) - len(seen.known.removed))
