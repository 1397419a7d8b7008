"""What a move does, in a sentence or two, from what its seat can see.

These are facts of the position, and not the thoughts of a bot. So a poor move gets its due too.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from fastttr._advice.facts import Facts, capital
from fastttr._advice.map_rules import purchases_for
from fastttr._advice.prospects import Prospects, harm, named
from fastttr._base.arrays import Ints
from fastttr._base.text import counted, listed
from fastttr._board.cards import CARD_NAMES, cards_text, draw_terms, hand_of
from fastttr._board.constants import GRAY, LOCOMOTIVE
from fastttr._board.holdings import RuleAction
from fastttr._board.names import City
from fastttr._game.actions import BACK_OUT, DRAW_BLIND, DRAW_TICKETS, PASS, PAY_TUNNEL
from fastttr._game.game import Game
from fastttr._game.names import claim_parts, kept_places, rule_action, station_parts
from fastttr._map_rules._rule import NO_ROUTE
from fastttr._queries.view import View
from fastttr._rules.cards import price_of

_BONUSES = {
    "district_points": "districts",
    "attraction_points": "attractions",
    "mandala_points": "the mandala",
}
_RACES = {"longest_path_bonus": "the longest path", "most_cities_bonus": "the most cities"}
_FEW_KINDS = 3
_NEAR = 5
"""Cars. A ticket that takes no more is near."""
_POINTS_PER_CARD = 3
"""In picking a route to save up for, each card that it lacks weighs as much as so many points."""


class Reasons:
    """For the moves of a game's current player.

    `known` is all that may be told. At a real table, the game around it is partly made up.
    """

    def __init__(self, game: Game, known: View) -> None:
        self._layout, self._shown = game._layout, game.view()
        fewest = min(left for left in known._known_trains if left is not None)
        has_begun = known.turns_left is not None or fewest <= known.board.rules.last_round_trains
        self._facts = Facts(known, has_begun and self._shown.turns_left is not None)

    def outlook(self) -> str:
        """What bears on every move."""
        facts = self._facts
        return _joined(facts.time_text(), facts.trouble_text(facts.held))

    def with_time(self, action: int) -> str:
        """The reason for an advised move. It stands alone, so it says if time is short."""
        facts, reason = self._facts, self.of(action, is_advised=True)
        return _joined(reason, facts.time_text() if facts.is_short_of_time else "")

    def of(self, action: int, *, is_advised: bool = False) -> str:
        """Only a move that is not advised is held against the moves that it passes up."""
        facts, layout, shown = self._facts, self._layout, self._shown
        if action <= DRAW_BLIND and facts.is_last_turn:
            return "It scores nothing, as no turn is left to play a card."
        if action < DRAW_BLIND:
            return _take(facts, CARD_NAMES.index(shown.face_up[action]))
        if action == DRAW_BLIND:
            return _draw_blind(facts, shown.phase == "second card", is_advised)
        if action == DRAW_TICKETS:
            return _draw_tickets(facts)
        if action == PASS:
            return "No other move is allowed."
        if action >= layout.first_set_claim:
            return self._of_rare(action)
        if shown.tunnel and action == BACK_OUT:
            kept, route = cards_text(shown.tunnel.cards), shown.tunnel.route.id
            urgency = "" if facts.is_last_turn else _urgency(facts, route)
            return _joined(f"You keep your {kept}, and the tunnel stays open.", urgency)
        if shown.tunnel:
            spent, wilds = hand_of(shown.tunnel.cards), action - PAY_TUNNEL
            spent[spent.nonzero()[0][0]] += shown.tunnel.extra - wilds
            spent[LOCOMOTIVE] += wilds
            return _claim(facts, shown.tunnel.route.id, spent)
        if action < layout.first_station:
            return _keep(facts, kept_places(action))
        if action < layout.first_claim[0]:
            return _station(facts, facts.board.cities[station_parts(layout, action)[0]])
        route, cards = claim_parts(layout, action)
        return _joined(_claim(facts, route, hand_of(cards)), _tunnel_risk(facts, route, cards))

    def _of_rare(self, action: int) -> str:
        facts, layout = self._facts, self._layout
        if own := rule_action(facts.board, layout, action):
            return _by_rule(facts, self._shown, own)
        if action >= layout.first_mix:
            shown, long = self._shown, int(action - layout.first_mix)
            wanted = draw_terms(facts.board.rules, shown.phase == "opening mix").regular
            return _mix(
                facts, min(wanted, shown.pile_size + (shown.long_pile_size or 0)) - long, long
            )
        if action >= layout.first_lay:
            return _lay(facts, int(action - layout.first_lay))
        return _claim(facts, int(layout.set_routes[action - layout.first_set_claim]), None)


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


# Building.


def _claim(facts: Facts, route: int, spent: Ints | None) -> str:
    board, after = facts.board, facts.now.with_claim(route, facts.seat)
    progress = list(_completion(facts, after))
    is_planned = any(twin in facts.routes for twin in facts.twins(route))
    helped = facts.with_stations.with_claim(route, facts.seat)
    if not facts.is_last_turn:
        progress += _nearing(facts, facts.with_stations, helped, after)
        if not progress and is_planned:
            progress = [f"is part of {facts.plan_words}"]
        progress = progress or list(_shortening(facts, facts.with_stations, helped))
    deeds = [*progress, f"scores {counted(facts.points(route), 'point')}", *_bonuses(facts, after)]
    for rule in board._map_rules:
        deeds += rule.claim_gains(facts.view, route)
    if after.trains <= board.rules.last_round_trains and not facts.is_last_turn:
        deeds.append("starts the last round")
    sentences = [f"It {listed(deeds)}.", _block(facts, route)]
    if not facts.is_last_turn:
        sentences.append(_urgency(facts, route))
    if not facts.is_last_turn and not is_planned:
        cost = _trains_cost(facts, after, helped) or ("" if progress else _cards_cost(facts, spent))
        sentences.append(cost)
    return _joined(*sentences)


def _completion(facts: Facts, after: Prospects) -> Iterator[str]:
    """The tickets that a route or a station scores."""
    board, old, new = facts.board, facts.standing_now, facts.standing(after)
    if old and new:
        if done := [ticket for ticket in new.completed if ticket not in old.completed]:
            undone = [ticket for ticket in old.completed if ticket not in new.completed]
            instead = f" in place of {named(board, undone)}" if undone else ""
            yield f"completes {named(board, done)}{instead}"
        for ticket, points in new.completed.items():
            if points > old.completed.get(ticket, points):
                yield f"raises {board.tickets[ticket]} to {counted(points, 'point')}"


def _nearing(facts: Facts, before: Prospects, after: Prospects, bare: Prospects) -> Iterator[str]:
    """`bare` is `after`, without any stations that are only planned."""
    nearer = []
    for ticket in after.within_reach(facts.held):
        cars = after.cars[ticket]
        if bare.cars[ticket] and cars < before.cars[ticket]:
            needs = [counted(cars, "car")] if cars else []
            needs += [facts.stations_words] if cars < bare.cars[ticket] else []
            nearer.append(f"{facts.board.tickets[ticket]} within {' and '.join(needs)}")
    if nearer:
        yield f"brings {listed(list(dict.fromkeys(nearer)))}"


def _shortening(facts: Facts, before: Prospects, after: Prospects) -> Iterator[str]:
    """A move may serve the tickets together, though it is on the shortest way of none."""
    tickets = before.within_reach(facts.held)
    old, new = before.network(tickets), after.network(tickets)
    if old and new and new.cost < old.cost:
        yield f"takes {counted(old.cost - new.cost, 'car')} off the fewest that your tickets need"


def _bonuses(facts: Facts, after: Prospects) -> Iterator[str]:
    old, new = facts.standing_now, facts.standing(after)
    if not (old and new):
        return
    for field, what in _BONUSES.items():
        if (points := int(new.record[field] - old.record[field])) > 0:
            yield f"adds {counted(points, 'point')} for {what}"
    if not (facts.knows_owners and facts.view._has_all_routes):
        return
    for field, what in _RACES.items():
        # Early on, the lead changes hands with every claim.
        if new.record[field] > old.record[field] and 2 * after.trains < facts.board.rules.trains:
            yield f"puts you first for {what} ({counted(int(new.record[field]), 'point')})"


def _block(facts: Facts, route: int) -> str:
    view = facts.view
    for seat, ticket, chance in facts.likely:
        if facts.is_last_turn and (seat - facts.seat) % view.players >= (view.turns_left or 0):
            continue  # They have no turn left to be hindered in.
        theirs = Prospects.of(view, seat)
        if found := harm(theirs, theirs.with_claim(route, facts.seat), [ticket]):
            whose = f"a ticket of {view._name_of(seat)}"
            if chance < 1:
                whose = f"a ticket that {view._name_of(seat)} may hold ({chance:.0%})"
            return f"It blocks {whose}: it {found}."
    return ""


def _urgency(facts: Facts, route: int) -> str:
    """In the plan's own words, for a route of the plan or a twin that looks the same."""
    name = str(facts.board.routes[route])
    for item in facts.plan.routes:
        costs = item.lost_points, len(item.lost_tickets), item.extra_stations, item.extra_cars or 0
        if max(costs) > 0 and str(item.route) == name:
            return f"If an opponent takes it: {item.consequence()}."
    return ""


def _trains_cost(facts: Facts, after: Prospects, helped: Prospects) -> str:
    """Of a route that is not in the plan. `helped` is `after`, with the plan's stations."""
    if lost := [ticket for ticket in facts.undone if after.obstacle(ticket)]:
        return f"But it leaves too few trains for {named(facts.board, lost)}."
    network = helped.network(facts.undone)
    if network and network.cost > after.trains:
        cars, trains = counted(network.cost, "car"), counted(after.trains, "train")
        return f"But the tickets of your plan then take {cars}, with {trains} left."
    return ""


def _cards_cost(facts: Facts, spent: Ints | None) -> str:
    """Of a route that serves no ticket."""
    if not facts.routes or facts.hand is None or spent is None:
        return ""
    more = facts.lack(facts.routes, facts.hand - spent) - facts.lack(facts.routes, facts.hand)
    if more:
        return f"But {facts.plan_words} then lacks {counted(more, 'more card')}."
    return f"It spends no card that {facts.plan_words} needs."


def _tunnel_risk(facts: Facts, route: int, cards: Mapping[str, int]) -> str:
    tunnel = facts.board.routes[route]
    if facts.hand is None or not tunnel.tunnel:
        return ""
    left, kinds = facts.hand - hand_of(cards), {CARD_NAMES.index(name) for name in cards}
    kinds.discard(LOCOMOTIVE)
    if price_of(tunnel, facts.board.rules).wilds == tunnel.length:
        kinds.add(LOCOMOTIVE)
    count = sum(int(left[kind]) for kind in kinds)
    spare = counted(count, "card") if count else "no card"
    return f"The tunnel may ask for more, and you have {spare} to add."


def _station(facts: Facts, city: City) -> str:
    now, after = facts.now, facts.now.with_station(city)
    price = f"gives up {counted(facts.board.rules.station_points, 'point')}"
    progress = list(_completion(facts, after))
    if not facts.is_last_turn:
        progress += _nearing(facts, now, after, after)
        for station in facts.plan.stations:
            if station.city == city:
                progress.append(f"borrows {facts.board.routes[station.borrows]} for your plan")
        progress = progress or list(_shortening(facts, now, after))
    if progress:
        return f"It {listed(progress)}, but {price}."
    verb = "completes" if facts.is_last_turn else "shortens"
    return f"It {price}, and {verb} no ticket as the board stands."


def _by_rule(facts: Facts, shown: View, own: RuleAction) -> str:
    action = own.action
    if action.route != NO_ROUTE:
        route = facts.board.routes[action.route]
        points = counted(facts.points(action.route), "point")
        joins = f"joins {route.city_a} and {route.city_b} for you too"
        done = _completion(facts, facts.now.with_claim(action.route, facts.seat))
        return f"It {listed([joins, *done, f'scores {points}'])}."
    reason = own.rule.reason(shown, action)
    served = [i for i in facts.routes if action in purchases_for(shown, [i])]
    if not served:
        return reason
    routes = listed(
        [f"{facts.board.routes[i].city_a}–{facts.board.routes[i].city_b}" for i in served[:3]]
    )
    more = f", and {len(served) - 3} more" if len(served) > 3 else ""
    return f"{capital(facts.plan_words)} needs it for {routes}{more}. Your move is still to come."


# Cards.


def _with_card(hand: Ints, kind: int, count: int = 1) -> Ints:
    more = hand.copy()
    more[kind] += count
    return more


def _take(facts: Facts, kind: int) -> str:
    hand = facts.hand
    assert hand is not None  # Without my cards, there are hints only for an open draw.
    more = _with_card(hand, kind)
    if facts.lack(facts.routes, more) < facts.lack(facts.routes, hand):
        return _take_for_plan(facts, kind, more)
    helped = [i for i in facts.now.open_routes if facts.lack([i], more) < facts.lack([i], hand)]
    helped.sort(key=lambda route: -_promise(facts, route, more))
    spare = f"{capital(facts.plan_words)} does not need it." if facts.routes else ""
    for route in helped:
        if served := _served_by(facts, route):
            return _joined(spare, _towards(facts, route, more, f"on a way for {served}"))
    if helped:
        worth = f"worth {counted(facts.points(helped[0]), 'point')}"
        return _joined(spare, _towards(facts, helped[0], more, worth))
    return "No route that you can still claim lacks it."


def _take_for_plan(facts: Facts, kind: int, more: Ints) -> str:
    hand, routes = _with_card(more, kind, -1), facts.board.routes
    then = f"{capital(facts.lack_words(more, 'then '))}."
    colors = [CARD_NAMES[kind], GRAY]
    suited = [i for i in facts.routes if kind == LOCOMOTIVE or routes[i].color in colors]

    def is_for(route: int) -> bool:
        """Whether the card helps less once that route is left out."""
        others = [other for other in facts.routes if other != route]
        return facts.lack(others, more) == facts.lack(others, hand)

    def rank(route: int) -> tuple[bool, bool, bool, int]:
        lack = facts.lack([route], more)
        is_helped = lack < facts.lack([route], hand)
        return not is_helped, routes[route].color == GRAY, not is_for(route), lack

    if not suited:  # It fills up a set of any cards.
        return then
    route = min(suited, key=rank)
    if len(facts.routes) == 1 and facts.undone and not facts.plan.stations:
        return _towards(
            facts, route, more, f"the last route for {named(facts.board, facts.undone)}"
        )
    served = _served_by(facts, route) if len(facts.undone) > 1 else ""
    about = served and f"on a way for {served}"
    if facts.lack([route], more) == facts.lack([route], hand):  # Its cards are wanted elsewhere.
        return f"It goes towards {', '.join(filter(None, [str(routes[route]), about]))}. {then}"
    return f"{_towards(facts, route, more, about)} {then}"


def _promise(facts: Facts, route: int, hand: Ints) -> int:
    return facts.points(route) - _POINTS_PER_CARD * facts.lack([route], hand)


def _served_by(facts: Facts, route: int) -> str:
    """The tickets for which more than half of the route's cars are not in vain."""
    now, after = facts.with_stations, facts.with_stations.with_claim(route, facts.seat)
    cars = facts.board.routes[route].trains
    served = [t for t in after.within_reach(facts.undone) if now.cars[t] - after.cars[t] > cars / 2]
    return named(facts.board, served) if served else ""


def _towards(facts: Facts, route: int, hand: Ints, about: str) -> str:
    lack = facts.lack([route], hand)
    state = (
        f"the route then lacks {counted(lack, 'card')}"
        if lack
        else "you can then pay for the route"
    )
    what = ", ".join(filter(None, [str(facts.board.routes[route]), about]))
    return f"It goes towards {what}; {state}."


def _cards(count: int) -> str:
    return counted(count, "card") if count else "no card"


def _draw_blind(facts: Facts, is_second: bool, is_advised: bool) -> str:
    hand, routes = facts.hand, facts.routes
    assert hand is not None
    if lacking := facts.lacking(routes, hand):
        row, lack = facts.view.face_up, sum(lacking.values())
        lacks = capital(facts.lack_words(hand))
        if len(lacking) <= _FEW_KINDS:  # Gray routes and locomotives in hand can leave a choice.
            lacks += f" ({cards_text(lacking)} would do)"
        if row is None or None in row:
            return f"{lacks}."
        kinds = range(len(CARD_NAMES))
        wanted = [kind for kind in kinds if facts.lack(routes, _with_card(hand, kind)) < lack]
        useful = [kind for kind in wanted if CARD_NAMES[kind] in row]
        if colors := [CARD_NAMES[kind] for kind in useful if kind != LOCOMOTIVE]:
            if not is_advised:
                return f"{lacks}. It passes up the face-up {listed(colors)}, which would help."
            return f"{lacks}. A blind card may be any of the {len(wanted)} kinds that help."
        is_barred = is_second and facts.board.rules.locomotive_takes_turn
        which = " that you may take" if is_barred else " but a locomotive"
        return f"{lacks}, and no face-up card{which if useful else ''} helps."
    ready = f"You hold the cards for the routes of {facts.plan_words}." if routes else ""
    unpaid = [route for route in facts.now.open_routes if facts.lack([route], hand)]
    if not unpaid:
        return _joined(ready, "No route that you can still claim lacks a card.")
    route = max(unpaid, key=lambda route: _promise(facts, route, hand))
    worth = f"{facts.board.routes[route]} would score {counted(facts.points(route), 'point')}"
    return _joined(ready, f"{worth}, and lacks {_cards(facts.lack([route], hand))}.")


def _lay(facts: Facts, kind: int) -> str:
    assert facts.hand is not None
    left = _with_card(facts.hand, kind, -1)
    keeps = f"It leaves you {cards_text({CARD_NAMES[kind]: int(left[kind])})}"
    if not facts.routes or facts.is_last_turn:
        return f"{keeps}."
    return f"{keeps}, and {facts.lack_words(left, 'then ')}."


# Tickets.


def _draw_tickets(facts: Facts) -> str:
    now, standing = facts.now, facts.standing_now
    trains = counted(now.trains, "train")
    if facts.routes:
        spare = now.trains - facts.plan.cars
        state = f"{capital(facts.plan_words)} leaves {spare} of your {trains} spare."
    elif standing and facts.held and len(standing.completed) == len(facts.held):
        state = f"Your tickets are complete, and you have {trains}."
    else:
        state = f"You have {trains}."
    cars = [now.cars[ticket] for ticket in _drawable(facts)]
    pile = f"Of the {counted(len(cars), 'ticket')} that could come, you have joined {cars.count(0)}"
    most = min(_NEAR, now.trains)
    if facts.is_last_turn or not most:
        return f"{pile}."
    near = sum(0 < needed <= most for needed in cars)
    return f"{state} {pile}, and are within {counted(most, 'car')} of {near} more."


def _drawable(facts: Facts) -> list[int]:
    tickets, is_mixed = facts.board.tickets, facts.board.rules.mixed_tickets
    return [i for i in facts.view._in_pile if is_mixed or not tickets[i].long]


def _mix(facts: Facts, short: int, long: int) -> str:
    """What such a draw holds on average, with each ticket taken on its own."""
    tickets, now, count, cars, points = facts.board.tickets, facts.now, 0.0, 0.0, 0.0
    for is_long, drawn in ((False, short), (True, long)):
        pile = [ticket for ticket in _drawable(facts) if tickets[ticket].long == is_long]
        for ticket in now.within_reach(pile):
            chance = drawn / len(pile)
            count += chance
            cars += chance * now.cars[ticket]
            points += chance * tickets[ticket].points
    trains = counted(now.trains, "train")
    if not count:
        return f"No ticket of such a draw fits your {trains}."
    each = f"at {cars / count:.0f} cars and {points / count:.0f} points each"
    return f"On average, {count:.1f} of its tickets fit your {trains}, {each}."


def _keep(facts: Facts, places: list[int]) -> str:
    board, now = facts.board, facts.now
    kept = [facts.view.offer[place].id for place in places]
    if not kept:
        return "It risks no points on a new ticket."
    sentences = []
    if joined := [ticket for ticket in kept if not now.cars[ticket]]:
        sentences.append(f"You have already joined {named(board, joined)}.")
    if not (undone := [ticket for ticket in kept if ticket not in joined]):
        return _joined(*sentences)
    if facts.is_last_turn:
        return _joined(*sentences, f"No turn is left to build {named(board, undone)}.")
    then = facts.keeping(places)
    if planned := [ticket for ticket in undone if ticket in then.undone]:
        points = counted(sum(board.tickets[ticket].points for ticket in planned), "point")
        if any(board.tickets[ticket].choices[1:] for ticket in planned):
            points += " or more"
        today = f" It now takes {counted(facts.plan.cars, 'car')}." if facts.routes else ""
        sentences.append(f"For {points}, your plan then takes {then.effort_words}.{today}")
    sentences.append(then.trouble_text([*facts.undone, *undone]))
    return _joined(*sentences, _dearest(then, planned) if planned[1:] else "")


def _dearest(facts: Facts, kept: list[int]) -> str:
    """The kept ticket that pays least for the cars that it adds to all the others."""
    whole, added = facts.with_stations.network(facts.undone), {}
    for ticket in kept:
        network = facts.with_stations.network([t for t in facts.undone if t != ticket])
        if whole and network and network.cost < whole.cost:
            added[ticket] = whole.cost - network.cost
    if not added:
        return ""
    worst = min(added, key=lambda ticket: facts.board.tickets[ticket].points / added[ticket])
    cars = counted(added[worst], "car")
    return f"{facts.board.tickets[worst]} adds {cars} to the fewest that the others need."
