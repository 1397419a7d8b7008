"""Shares, tolls and technologies, straight from their rulebooks."""

from collections import Counter

from tests.twins.scoring import COLORS, most_sets, takes_wilds

PLACES = ("first", "second", "third", "fourth", "fifth")
RIGHT_OF_WAY = "Right of Way"


def companies(board):
    return [row["company"] for row in board.companies] if board.rules.shares else []


def technologies(board):
    return {row["name"]: row for row in board.technologies} if board.rules.technologies else {}


def has_tolls(board):
    return board.rules.tolls and any(route.toll for route in board.routes)


def share_points(board, holders, seat):
    """`holders` has, for each company, who holds each share in order of number."""
    points = 0
    for row in board.companies if board.rules.shares else ():
        held = [holder for holder in holders[row["company"]] if holder is not None]
        ranking = sorted(set(held), key=lambda holder: (-held.count(holder), held.index(holder)))
        if seat in ranking and ranking.index(seat) < len(PLACES):
            points += row[PLACES[ranking.index(seat)]] or 0
    return points


def toll_points(board, coins, loans, seat):
    if not has_tolls(board):
        return 0
    if loans[seat]:
        return -loans[seat] * board.rules.loan_points
    solvent = sorted((n for n, owed in zip(coins, loans, strict=True) if not owed), reverse=True)
    rows = [row for row in board.toll_bonus if row["players"] == len(coins)]
    return rows[0][PLACES[solvent.index(coins[seat])]] if rows else 0


def needs(board, route):
    if route.no_technology:
        return set()
    regions = {board.regions.get(route.city_a), board.regions.get(route.city_b)}
    found = {
        name
        for name in technologies(board)
        if name.endswith(" Concession") and regions & set(name[: -len(" Concession")].split("/"))
    }
    if route.length == 3:
        found.add("Mechanical Stoker")
    if route.length > 3:
        found.add("Superheated Steam Boiler")
    if route.locomotives:
        found.add("Propellers")
    return found & technologies(board).keys()


def fee_payments(fee, route, rules, size, cards):
    """As `set_payments`, for a fee in locomotives together with any route."""
    length, ferry, color = (
        (route.length, route.locomotives, route.color) if route else (0, 0, "gray")
    )
    wilds = length if route and takes_wilds(route, rules) else ferry
    has_same_sets = route and route.any_cards in (0, rules.cards_for_locomotive)
    most = fee + (most_sets(route, rules) if has_same_sets else 0) if size else 0
    for sets in range(most + 1):
        left = length + fee - sets
        for locomotives in range(max(0, ferry + fee - sets), min(left, wilds + fee) + 1):
            for own in COLORS if color == "gray" else [color]:
                singles = Counter({own: left - locomotives, "locomotive": locomotives})
                if singles <= cards and singles.total() + sets * size <= cards.total():
                    yield singles, sets, sets * size
