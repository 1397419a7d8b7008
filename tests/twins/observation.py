"""An observation for learners, built in plain Python."""

import numpy as np

from fastttr import FREE, ticket_costs

CARDS = ("red", "orange", "yellow", "green", "blue", "pink", "white", "black", "locomotive")
PHASES = ("opening", "turn", "second card", "tickets", "tunnel", "over")
RARE_PHASES = ("opening mix", "mix", "paying", "passenger")


def flags(size, chosen):
    return [int(i in chosen) for i in range(size)]


def counts(cards):
    return [cards.get(name, 0) for name in CARDS]


def is_open(board, view, route_id):
    route = board.routes[route_id]
    for owned in view.routes:
        is_twin = {owned.city_a, owned.city_b} == {route.city_a, route.city_b}
        closes = owned.player == view.seat or view.players < board.rules.double_routes_from
        if owned.id == route_id or (is_twin and closes):
            return False
    return True


def costs(board, view):
    owners = [FREE] * len(board.routes)
    for route in view.routes:
        owners[route.id] = route.player
    return ticket_costs(board, owners, view.seat, view.players).clip(max=255).tolist()


def waiting(board, table):
    """For each city, the passengers of each colour there or in its country."""
    found, slots = {city: [0] * 6 for city in board.cities}, iter(table["waiting"].tolist())
    for place, count in board.passengers.items():
        here = [next(slots) for _ in range(count)]
        for city in board.countries.get(place, [place]):
            found[city] = [here.count(color) for color in range(6)]
    return list(found.values())


def rare_parts(game, seats):
    """Those that only some rules have. All of it is public."""
    board, rules, table, found = game.board, game.board.rules, game._table, {}
    has_sets = any(
        route.any_cards or (route.locomotives and rules.cards_for_locomotive)
        for route in board.routes
    )
    claimed = [table["claimed"]] if game.phase in ("paying", "passenger") else []

    def long(tickets):
        return sum(board.tickets[ticket.id].long for ticket in tickets)

    if rules.mixed_tickets:
        found["long_pile_size"] = [table["long_pile_size"]]
        found["long_counts"] = [long(game.view(seat).tickets) for seat in seats]
        found["long_offered"] = [long(game.view(seat).offer) for seat in seats]
    if has_sets or board.passengers:
        found["claimed_route"] = flags(len(board.routes), claimed)
    if has_sets:
        found["laid_cards"] = table["laid"].tolist()
    if board.passengers:
        route = board.routes[table["claimed"]]
        city = route.city_b if table["claimed_end"] else route.city_a
        found["passengers"] = game.passengers[seats].tolist()
        found["waiting"] = waiting(board, table)
        found["passenger_city"] = [
            int(game.phase == "passenger" and c == city) for c in board.cities
        ]
    return found


def parts(game, seat, with_costs=False):
    """Each part as nested lists, in order."""
    board, view = game.board, game.view(seat)
    rules, routes, tunnel = board.rules, len(board.routes), view.tunnel
    seats = [(view.seat + i) % view.players for i in range(view.players)]
    cities = board.cities if rules.stations else ()
    built = {(station.player, station.city) for station in view.stations}
    places = max(rules.first_tickets + rules.first_long_tickets, rules.later_tickets)
    has_tunnels = any(route.tunnel for route in board.routes)
    rare = rare_parts(game, seats)
    phases = PHASES + RARE_PHASES if rare else PHASES

    def tickets(some):
        return flags(len(board.tickets), [ticket.id for ticket in some])

    return {
        "routes": [flags(routes, [r.id for r in view.routes if r.player == s]) for s in seats],
        "open_routes": [int(is_open(board, view, i)) for i in range(routes)],
        "stations": [[int((seat, city) in built) for city in cities] for seat in seats],
        "returned": tickets(view.returned),
        "removed": tickets(view.removed),
        "tickets": tickets(view.tickets),
        "offer": [tickets(view.offer[i : i + 1]) for i in range(places)],
        "cards": counts(view.cards),
        "face_up": [counts({card: 1}) for card in view.face_up],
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


def observation(game, seat, with_costs=False):
    values = [np.ravel(part) for part in parts(game, seat, with_costs).values()]
    return np.minimum(np.concatenate(values), 255).astype(np.uint8)
