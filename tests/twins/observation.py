"""An observation for learners, built from a View in plain Python."""

import numpy as np

from fastttr import FREE, ticket_costs
from tests.twins import map_rules
from tests.twins.referee import numbered_moves

CARDS = ("red", "orange", "yellow", "green", "blue", "pink", "white", "black", "locomotive")
PHASES = ("opening", "turn", "second card", "tickets", "tunnel", "over")
RARE_PHASES = ("opening mix", "mix", "paying", "passenger")
PASSENGERS = ("red", "black", "green", "yellow", "blue", "white")


def flags(size, chosen):
    return [int(i in chosen) for i in range(size)]


def counts(cards):
    return [cards.get(name, 0) for name in CARDS]


def holders(view, owned):
    return (view.route_holders or {}).get(owned.id, [owned.player])


def is_barred(board, view, route_id):
    owned = view.technologies[view.seat] if map_rules.technologies(board) else ()
    return not map_rules.needs(board, board.routes[route_id]) <= set(owned)


def is_open(board, view, route_id):
    route = board.routes[route_id]
    for owned in view.routes:
        is_twin = {owned.city_a, owned.city_b} == {route.city_a, route.city_b}
        closes = view.seat in holders(view, owned) or view.players < board.rules.double_routes_from
        if owned.id == route_id or (is_twin and closes):
            return False
    return not is_barred(board, view, route_id)


def costs(board, view):
    owners = [FREE] * len(board.routes)
    for route in view.routes:
        owners[route.id] = view.seat if view.seat in holders(view, route) else route.player
    return ticket_costs(board, owners, view.seat, view.players).clip(max=255).tolist()


def by_color(passengers):
    return [passengers.get(color, 0) for color in PASSENGERS]


def waiting(board, view):
    """For each city, the passengers there or in its country."""
    found = {}
    for here in view.waiting:
        found |= dict.fromkeys(board.countries.get(here.place, [here.place]), here.passengers)
    return [by_color(found.get(city, {})) for city in board.cities]


def by_name(names, held):
    return [held.get(name, 0) for name in names]


def technology_marks(board, view, kinds):
    """`paying_for` has a place for each action that buys, and a last for Right of Way."""
    found, on_sale = {}, [kind for kind in kinds if kind != map_rules.RIGHT_OF_WAY]
    first = len(on_sale) if board.rules.cards_for_locomotive else 0
    if first or on_sale != kinds:
        bought = view.claiming.action if view.claiming else None
        place = first + on_sale.index(bought) if bought in on_sale else first + len(on_sale)
        found["paying_for"] = flags(first + len(on_sale) + 1, [place] if bought else [])
    found["barred_routes"] = [int(is_barred(board, view, i)) for i in range(len(board.routes))]
    return found


def rare_parts(board, view, seats):
    """Those that only some rules have."""
    rules, claiming, found = board.rules, view.claiming, {}
    companies, kinds = map_rules.companies(board), list(map_rules.technologies(board))
    moves = numbered_moves(board)[0]
    has_sets = any(move[0] == "lay" for move in moves)
    if rules.mixed_tickets:
        found["long_pile_size"] = [view.long_pile_size]
        found["long_counts"] = [view.long_counts[seat] for seat in seats]
        found["long_offered"] = [view.long_offered[seat] for seat in seats]
    if has_sets or board.passengers or companies:
        claimed = [claiming.route.id] if claiming and claiming.route else []
        found["claimed_route"] = flags(len(board.routes), claimed)
    if has_sets:
        found["laid_cards"] = counts(claiming.laid if claiming else {})
    if kinds:
        found |= technology_marks(board, view, kinds)
    if board.passengers:
        picked_in = claiming.city if claiming else None
        found["passengers"] = [by_color(view.passengers[seat]) for seat in seats]
        found["waiting"] = waiting(board, view)
        found["passenger_city"] = [int(city == picked_in) for city in board.cities]
    if companies:
        found["shares"] = by_name(companies, view.shares[view.seat])
        found["first_shares"] = by_name(companies, view.first_shares[view.seat])
        found["share_counts"] = [view.share_counts[seat] for seat in seats]
        for name in ("shares_taken", "dummy_shares", "dummy_first_shares"):
            found[name] = by_name(companies, getattr(view, name))
    if map_rules.has_tolls(board):
        found["coins"] = [view.coins[view.seat]]
        found["loans"] = [view.loans[seat] for seat in seats]
    if kinds:
        found["technologies"] = [by_name(kinds, view.technologies[seat]) for seat in seats]
        found["claim_bonuses"] = [view.claim_bonuses[seat] for seat in seats]
        found["has_bought"] = [view.has_bought]
    return found


def parts(board, view, with_costs=False):
    """Each part as nested lists, in order."""
    rules, routes, tunnel = board.rules, len(board.routes), view.tunnel
    seats = [(view.seat + i) % view.players for i in range(view.players)]
    cities = board.cities if rules.stations else ()
    built = {(station.player, station.city) for station in view.stations}
    places = max(rules.first_tickets + rules.first_long_tickets, rules.later_tickets)
    has_tunnels = any(route.tunnel for route in board.routes)
    rare = rare_parts(board, view, seats)
    has_rare_actions = rare.keys() - {"coins", "loans"}
    phases = PHASES + RARE_PHASES if has_rare_actions else PHASES
    phases += ("share", "dummy share") if "shares" in rare else ()

    def tickets(some):
        return flags(len(board.tickets), [ticket.id for ticket in some])

    return {
        "routes": [
            flags(routes, [r.id for r in view.routes if s in holders(view, r)]) for s in seats
        ],
        "open_routes": [int(is_open(board, view, i)) for i in range(routes)],
        "stations": [[int((seat, city) in built) for city in cities] for seat in seats],
        "returned": tickets(view.returned),
        "removed": tickets(view.removed),
        "tickets": tickets(view.tickets),
        "offer": [tickets(view.offer[i : i + 1]) for i in range(places)],
        "cards": counts(view.cards),
        "face_up": [counts(dict.fromkeys(view.face_up[i : i + 1], 1)) for i in range(5)],
        "discards": counts(view.discards),
        "seen_cards": [counts(view.seen_cards[seat]) for seat in seats],
        **{
            name: [getattr(view, name)[seat] for seat in seats]
            for name in ("trains", "route_points", "card_counts", "ticket_counts", "offer_sizes")
        },
        "seat": flags(view.players, [view.seat]),
        "current_player": [int(seat == view.current_player) for seat in seats],
        "phase": [int(phase == view.phase) for phase in phases],
        "deck_size": [view.deck_size],
        "pile_size": [view.pile_size],
        "turns_left": [view.turns_left or 0],
        "idle_turns": [view.idle_turns],
        "tunnel_route": flags(routes, [tunnel.route.id] if tunnel else []) * has_tunnels,
        "tunnel_cards": counts(tunnel.cards if tunnel else {}) * has_tunnels,
        "tunnel_extra": [tunnel.extra if tunnel else 0] * has_tunnels,
        **rare,
        "ticket_costs": costs(board, view) if with_costs else [],
    }


def observation(board, view, with_costs=False):
    values = [np.ravel(part) for part in parts(board, view, with_costs).values()]
    return np.minimum(np.concatenate(values), 255).astype(np.uint8)
