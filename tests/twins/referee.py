"""A whole game in lists and dicts, straight from the rules.

A move is a tuple. Chance and the numbering of moves follow the engine's published conventions, so
that both see the same cards, but share none of its code.
"""

from collections import Counter
from functools import lru_cache
from itertools import product

from tests.twins import map_rules
from tests.twins.map_rules import RIGHT_OF_WAY
from tests.twins.scoring import COLORS, final_scores, most_sets, payments, set_payments, takes_wilds

LOCOMOTIVE = "locomotive"
KINDS = (*COLORS, LOCOMOTIVE)
PASSENGERS = ("red", "black", "green", "yellow", "blue", "white")
FREE = -1
WORD = 2**64
GOLDEN = 0x9E3779B97F4A7C15
MAX_REPLACEMENTS = 1000
IDLE_ROUNDS = 10


def mix(bits):
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % WORD
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % WORD
    return bits ^ bits >> 31


class Chance:
    """SplitMix64, on the first branch of a game's seed."""

    def __init__(self, seed):
        self.state = mix((mix((seed + GOLDEN) % WORD) + GOLDEN) % WORD)

    def below(self, count):
        self.state = (self.state + GOLDEN) % WORD
        return (mix(self.state) >> 32) * count >> 32

    def shuffled(self, items):
        for last in reversed(range(1, len(items))):
            other = self.below(last + 1)
            items[last], items[other] = items[other], items[last]
        return items


@lru_cache(maxsize=4)
def numbered_moves(board):
    """Every move that a board has, in the order of their numbers, and the number of each."""
    rules = board.rules
    moves = [("take", place) for place in range(5)]
    moves += [("blind",), ("tickets",), ("pass",), ("back out",)]
    moves += [("pay", locomotives) for locomotives in range(4)]
    largest = max(rules.first_tickets + rules.first_long_tickets, rules.later_tickets)
    moves += [("keep", bits) for bits in range(2**largest)]
    for city in board.cities if rules.stations else ():
        moves += [("station", city, *way) for way in product(COLORS, range(1, rules.stations + 1))]
        moves.append(("station", city, None, 0))
    for i, route in enumerate(board.routes):
        colors = COLORS if route.color == "gray" else [route.color]
        most = route.length if takes_wilds(route, rules) else route.locomotives
        ways = product(colors, range(route.locomotives, min(most + 1, route.length)))
        moves += [("claim", i, *way) for way in ways]
        if most == route.length:
            moves.append(("claim", i, None, route.length))
    sets = [
        ("claim with sets", i) for i, route in enumerate(board.routes) if most_sets(route, rules)
    ]
    for_sale = [name for name in map_rules.technologies(board) if name != RIGHT_OF_WAY]
    fees = [("buy with sets", name) for name in for_sale if rules.cards_for_locomotive]
    if RIGHT_OF_WAY in map_rules.technologies(board):
        fees += [("right of way", i) for i, route in enumerate(board.routes) if not route.tunnel]
    if sets or fees:
        moves += sets + [("lay", kind) for kind in KINDS]
    if rules.mixed_tickets:
        moves += [("mix", long) for long in range(largest + 1)]
    if board.passengers:
        moves += [("passenger", color) for color in PASSENGERS]
    if companies := map_rules.companies(board):
        moves += [("share", company) for company in (*companies, None)]
        moves += [("dummy share", company) for company in companies]
    moves += [("buy", name) for name in for_sale] + fees
    return moves, {move: number for number, move in enumerate(moves)}


class Referee:
    def __init__(self, board, players, seed):
        self.board, self.rules, self.players = board, board.rules, players
        self.moves, self.numbers = numbered_moves(board)
        self.chance = Chance(seed)
        self.pairs = [frozenset((route.city_a, route.city_b)) for route in board.routes]
        self.owners, self.stations = [FREE] * len(board.routes), {}
        self.trains = [self.rules.trains] * players
        given = [LOCOMOTIVE] * self.rules.starting_locomotives
        self.deck = [*self.rules.card_colors] * self.rules.cards_per_color
        self.deck += [LOCOMOTIVE] * (self.rules.locomotive_cards - players * len(given))
        self.deck.sort(key=KINDS.index)
        self.discards = []
        self.hands = [Counter(given + self.draw(self.rules.starting_cards)) for _ in range(players)]
        self.row = self.draw(5)
        self.replace_row()
        self.tickets, self.offers = [[] for _ in range(players)], [[] for _ in range(players)]
        self.long_pile, self.pile = [], []  # The top comes first.
        self.face_up_tickets = set()
        self.deal_first_tickets(True, self.long_pile, self.rules.first_long_tickets)
        self.deal_first_tickets(False, self.pile, self.rules.first_tickets)
        self.player, self.phase = 0, "opening" if self.offers[0] else "turn"
        if not self.rules.mixed_tickets:
            self.long_pile = []
        elif self.rules.first_tickets:
            self.phase = "opening mix"
        bag = [color for color in PASSENGERS for _ in range(self.rules.passengers_per_color)]
        self.waiting = {
            place: [bag.pop(self.chance.below(len(bag))) for _ in range(count)]
            for place, count in board.passengers.items()
        }
        self.passengers = [Counter() for _ in range(players)]
        self.holders = {company: [] for company in map_rules.companies(board)}
        self.coins = [self.rules.starting_coins * map_rules.has_tolls(board)] * players
        self.loans, self.bank = [0] * players, 0
        self.technologies, self.bonuses = [set() for _ in range(players)], [0] * players
        self.has_bought, self.buying, self.shared = False, None, set()
        self.turns, self.last_turn, self.tunnel = [], None, None

    def deal_first_tickets(self, long, pile, count):
        tickets = [i for i, ticket in enumerate(self.board.tickets) if ticket.long == long]
        pile += self.chance.shuffled(tickets)[::-1]
        for seat in range(0 if self.rules.mixed_tickets else self.players):
            self.offer(seat, pile, count)

    def offer(self, seat, pile, count):
        discarded = [ticket for ticket in pile if ticket in self.face_up_tickets]
        if discarded and count > len(pile) - len(discarded):
            pile[-len(discarded) :] = self.chance.shuffled(discarded[::-1])[::-1]
            self.face_up_tickets -= set(discarded)
        self.offers[seat] += pile[:count]
        del pile[:count]

    def draw(self, count):
        """Up to `count` cards. The deck is kept sorted, and chance picks from it."""
        cards = []
        while len(cards) < count and (self.deck or self.discards):
            if not self.deck:
                self.deck, self.discards = sorted(self.discards, key=KINDS.index), []
            cards.append(self.deck.pop(self.chance.below(len(self.deck))))
        return cards

    def replace_row(self):
        self.row += self.draw(5 - len(self.row))
        too_many = self.rules.replace_row_at
        for _ in range(MAX_REPLACEMENTS if too_many else 0):
            if self.row.count(LOCOMOTIVE) < too_many:
                return
            colored = sum(card != LOCOMOTIVE for card in self.deck + self.discards + self.row)
            if 5 - colored >= too_many:
                return
            self.discards += self.row
            self.row = self.draw(5)

    def legal_actions(self):
        return sorted(self.numbers[move] for move in self.legal_moves())

    def legal_moves(self):
        if self.phase == "over":
            return []
        if self.phase in ("opening", "tickets"):
            size = len(self.offers[self.player])
            fewest = self.rules.first_keep if self.phase == "opening" else self.rules.later_keep
            long = sum(2**i for i, t in enumerate(self.offers[self.player]) if self.is_long(t))
            enough = [bits for bits in range(2**size) if bits.bit_count() >= min(fewest, size)]
            most = self.rules.most_long_kept
            return [("keep", bits) for bits in enough if (bits & long).bit_count() <= most]
        if self.phase in ("opening mix", "mix"):
            size = self.mix_size()
            mixes = range(min(size, len(self.long_pile)) + 1)
            return [("mix", long) for long in mixes if size - long <= len(self.pile)]
        if self.phase == "paying":
            return [("lay", kind) for kind in KINDS if self.can_lay(kind)]
        if self.phase == "passenger":
            return [("passenger", color) for color in set(self.stops[0])]
        if self.phase == "share":
            return [("share", company) for company in (*self.shares_left(), None)]
        if self.phase == "dummy share":
            return [("dummy share", company) for company in self.shares_left()]
        if self.phase == "tunnel":
            return [("back out",), *self.tunnel_payments()]
        if self.phase == "second card":
            return self.second_cards()
        moves = [*self.claims(), *self.station_moves(), *self.card_moves()]
        if self.pile or self.long_pile:
            moves.append(("tickets",))
        return [*(moves or [("pass",)]), *self.purchases()]

    def card_moves(self):
        takes = [("take", place) for place in range(len(self.row))]
        if self.deck or self.discards:
            return [("blind",), *takes]
        return [] if self.rules.frozen_row else takes

    def second_cards(self):
        barred = [("take", i) for i, card in enumerate(self.row) if self.takes_turn(card)]
        return [move for move in self.card_moves() if move not in barred]

    def is_long(self, ticket):
        return self.board.tickets[ticket].long

    def takes_turn(self, card):
        return card == LOCOMOTIVE and self.rules.locomotive_takes_turn

    def mix_size(self):
        wanted = self.rules.later_tickets if self.phase == "mix" else self.rules.first_tickets
        return min(wanted, len(self.pile) + len(self.long_pile))

    def can_lay(self, kind):
        hand, laid = self.hands[self.player], self.laid + Counter([kind])
        ways = self.ways_to_pay(self.buying, self.claimed, hand + self.laid)
        return hand[kind] and any((laid - singles).total() <= room for singles, _, room in ways)

    def ways_to_pay(self, bought, route, cards):
        boosted = 3 if "Booster" in self.technologies[self.player] else None
        if bought is None:
            return set_payments(route, self.rules, cards, boosted)
        size = min(self.rules.cards_for_locomotive, boosted or 99)
        fee = map_rules.technologies(self.board)[bought]["cost"]
        return map_rules.fee_payments(fee, route, self.rules, size, cards)

    def my_pairs(self):
        mine = (i for i, owner in enumerate(self.owners) if owner == self.player)
        return {self.pairs[i] for i in (*mine, *(i for i, s in self.shared if s == self.player))}

    def may_build(self, route):
        fits = route.length + route.mountains <= self.trains[self.player]
        return fits and map_rules.needs(self.board, route) <= self.technologies[self.player]

    def purchases(self):
        hand = self.hands[self.player]
        for name, row in ({} if self.has_bought else map_rules.technologies(self.board)).items():
            sold = sum(name in owned for owned in self.technologies)
            if sold == row["copies"] or name in self.technologies[self.player]:
                continue
            if name == RIGHT_OF_WAY:
                yield from self.rights_of_way()
                continue
            if hand[LOCOMOTIVE] >= row["cost"]:
                yield "buy", name
            if any(sets for _, sets, _ in self.ways_to_pay(name, None, hand)):
                yield "buy with sets", name

    def rights_of_way(self):
        hand, mine = self.hands[self.player], self.my_pairs()
        for i, route in enumerate(self.board.routes):
            is_theirs = self.owners[i] != FREE and self.pairs[i] not in mine
            may_try = is_theirs and not route.tunnel and self.may_build(route)
            if may_try and any(self.ways_to_pay(RIGHT_OF_WAY, route, hand)):
                yield "right of way", i

    def claims(self):
        doubles_open = self.players >= self.rules.double_routes_from
        closed = self.my_pairs() | {
            pair
            for pair, owner in zip(self.pairs, self.owners, strict=True)
            if owner != FREE and not doubles_open
        }
        hand = self.hands[self.player]
        for i, route in enumerate(self.board.routes):
            fits = route.length <= hand.total() and self.may_build(route)
            if self.owners[i] == FREE and fits and self.pairs[i] not in closed:
                yield from (("claim", i, *way) for way in payments(route, hand, self.rules))
                if ("claim with sets", i) in self.numbers and any(
                    sets for _, sets, _ in self.ways_to_pay(None, route, hand)
                ):
                    yield "claim with sets", i

    def station_price(self):
        return 1 + list(self.stations.values()).count(self.player)

    def station_moves(self):
        price = self.station_price()
        if price > self.rules.stations:
            return []
        ways = [(None, 0), *product(COLORS, range(1, price + 1))]
        ways = [(color, n) for color, n in ways if self.holds(color, n, price - n)]
        cities = [city for city in self.board.cities if city not in self.stations]
        return [("station", city, *way) for city in cities for way in ways]

    def tunnel_payments(self):
        route, color, laid, extra = self.tunnel
        cards = self.board.routes[route].length + extra
        tunnel = self.board.routes[route]
        most = extra if takes_wilds(tunnel, self.rules) or laid == tunnel.length else 0
        totals = {more: (cards - laid - more, laid + more) for more in range(most + 1)}
        return [("pay", more) for more, total in totals.items() if self.holds(color, *total)]

    def holds(self, color, cards, locomotives):
        hand = self.hands[self.player]
        return hand[color] >= cards and hand[LOCOMOTIVE] >= locomotives

    def spend(self, color, cards, locomotives):
        spent = [color] * cards + [LOCOMOTIVE] * locomotives
        self.hands[self.player].subtract(spent)
        self.discards += spent

    def step(self, action):
        name, *details = self.moves[action]
        getattr(self, "do_" + name.replace(" ", "_"))(*details)

    def do_take(self, place):
        card = self.row[place]
        self.row[place : place + 1] = self.draw(1)
        self.pick_up(card, ends_turn=self.takes_turn(card))

    def do_blind(self):
        self.pick_up(*self.draw(1), ends_turn=False)

    def pick_up(self, card, ends_turn):
        self.hands[self.player][card] += 1
        if ends_turn or self.phase == "second card" or not self.second_cards():
            self.end_turn("cards")
        else:
            self.replace_row()
            self.phase = "second card"

    def do_tickets(self):
        if self.rules.mixed_tickets:
            self.phase = "mix"
        else:
            self.offer(self.player, self.pile, self.rules.later_tickets)
            self.phase = "tickets"

    def do_mix(self, long):
        size = self.mix_size()
        self.offer(self.player, self.long_pile, long)
        self.offer(self.player, self.pile, size - long)
        if self.phase == "mix":
            self.phase = "tickets"
        else:
            self.player = (self.player + 1) % self.players
            self.phase = "opening mix" if self.player else "opening"

    def do_keep(self, bits):
        opening = self.phase == "opening"
        returns = self.rules.first_returns if opening else self.rules.later_returns
        sizes = len(self.long_pile), len(self.pile)
        for place, ticket in enumerate(self.offers[self.player]):
            if bits & 2**place:
                self.tickets[self.player].append(ticket)
            elif returns != "out" and not self.is_long(ticket):
                self.pile.append(ticket)
            elif returns != "out" and self.rules.mixed_tickets:
                self.long_pile.append(ticket)
        if returns == "face_up":
            self.face_up_tickets |= {*self.offers[self.player]} & {*self.pile, *self.long_pile}
        for pile, size in zip((self.long_pile, self.pile), sizes, strict=True):
            if returns == "shuffled" and len(pile) > size:
                pile[:] = self.chance.shuffled(pile[::-1])[::-1]
        self.offers[self.player] = []
        if not opening:
            self.end_turn("tickets")
        elif self.player == self.players - 1:
            self.player, self.phase = 0, "turn"
        else:
            self.player += 1

    def do_claim(self, route, color, locomotives):
        turned = self.draw(3) if self.board.routes[route].tunnel else []
        self.discards += turned
        extra = sum(card in (color, LOCOMOTIVE) for card in turned)
        if extra:
            self.phase, self.tunnel = "tunnel", (route, color, locomotives, extra)
        else:
            self.build(route, color, locomotives, 0)

    def do_pay(self, more):
        route, color, locomotives, extra = self.tunnel
        self.build(route, color, locomotives + more, extra)

    def build(self, route, color, locomotives, extra):
        length = self.board.routes[route].length
        self.spend(color, length + extra - locomotives, locomotives)
        self.place_trains(route)
        self.pick_up_passengers()

    def place_trains(self, route):
        self.route, self.claimed = route, self.board.routes[route]
        if self.owners[route] == FREE:
            self.owners[route] = self.player
        else:
            self.shared.add((route, self.player))
        self.trains[self.player] -= self.claimed.length + self.claimed.mountains
        country = {city: name for name, cities in self.board.countries.items() for city in cities}
        ends = (self.claimed.city_a, self.claimed.city_b)
        self.stops = [self.waiting.get(country.get(city, city), []) for city in ends]

    def do_claim_with_sets(self, route):
        self.place_trains(route)
        self.phase, self.laid = "paying", Counter()

    def do_lay(self, kind):
        self.spend(kind, 1, 0)
        self.laid[kind] += 1
        ways = self.ways_to_pay(self.buying, self.claimed, self.laid)
        if any(singles.total() + room == self.laid.total() for singles, _, room in ways):
            bought, self.buying = self.buying, None
            if bought in (None, RIGHT_OF_WAY):
                self.pick_up_passengers()
            else:
                self.install(bought)

    def do_buy(self, name):
        self.spend(None, 0, map_rules.technologies(self.board)[name]["cost"])
        self.install(name)

    def install(self, name):
        self.technologies[self.player].add(name)
        self.has_bought, self.phase = True, "turn"
        self.replace_row()

    def do_buy_with_sets(self, name):
        self.phase, self.laid, self.buying, self.claimed = "paying", Counter(), name, None

    def do_right_of_way(self, route):
        self.do_claim_with_sets(route)
        self.buying, self.has_bought = RIGHT_OF_WAY, True

    def pick_up_passengers(self):
        if not self.stops and self.shares_left():
            self.phase = "share"
        elif not self.stops:
            self.end_claim()
        elif len(set(self.stops[0])) > 1:
            self.phase = "passenger"
        elif self.stops[0]:
            self.do_passenger(self.stops[0][0])
        else:
            del self.stops[0]
            self.pick_up_passengers()

    def do_passenger(self, color):
        self.stops.pop(0).remove(color)
        self.passengers[self.player][color] += 1
        self.pick_up_passengers()

    def shares_left(self):
        supply = {row["company"]: row["shares"] for row in self.board.companies}
        on_route = (company for company in self.holders if company in self.claimed.shares)
        return [company for company in on_route if len(self.holders[company]) < supply[company]]

    def do_share(self, company):
        if company is not None:
            self.holders[company].append(self.player)
        if company is not None and self.players <= self.rules.dummy_up_to and self.shares_left():
            self.phase = "dummy share"
        else:
            self.end_claim()

    def do_dummy_share(self, company):
        self.holders[company].append("dummy")
        self.end_claim()

    def end_claim(self):
        me, toll = self.player, self.claimed.toll * map_rules.has_tolls(self.board)
        paid = toll if toll <= self.coins[me] else 0
        self.coins[me], self.bank = self.coins[me] - paid, self.bank + paid
        self.loans[me] += paid < toll
        # With three routes side by side, the next in the board's order is paid, round and round.
        order = [*range(self.route + 1, len(self.owners)), *range(self.route)]
        beside = (self.owners[i] for i in order if self.pairs[i] == self.pairs[self.route])
        payee = next((owner for owner in beside if owner not in (FREE, me)), None)
        if payee is not None:
            self.coins[payee], self.bank = self.coins[payee] + toll, self.bank - toll
        self.bonuses[me] += "Boiler Lagging" in self.technologies[me]
        if self.claimed.locomotives and "Steam Turbines" in self.technologies[me]:
            self.bonuses[me] += 2
        self.end_turn("claim")

    def draw_dummys_half(self):
        pile = [
            (c, i) for c, held in self.holders.items() for i, h in enumerate(held) if h == "dummy"
        ]
        wanted = -(-len(pile) // 2)
        for left, (company, i) in zip(range(len(pile), 0, -1), pile, strict=True):
            if self.chance.below(left) < wanted:
                wanted -= 1
            else:
                self.holders[company][i] = None

    def points_by_rules(self, seat, completed):
        points = map_rules.share_points(self.board, self.holders, seat)
        points += map_rules.toll_points(self.board, self.coins, self.loans, seat)
        points += self.bonuses[seat] + 2 * completed * ("Double Heading" in self.technologies[seat])
        return points + sum(self.rules.starting_points[seat : seat + 1])

    def passenger_counts(self):
        return [[taken[color] for color in PASSENGERS] for taken in self.passengers]

    def do_station(self, city, color, cards):
        self.spend(color, cards, self.station_price() - cards)
        self.stations[city] = self.player
        self.end_turn("station")

    def do_back_out(self):
        self.end_turn("back out")

    def do_pass(self):
        self.end_turn("pass")

    def end_turn(self, what):
        self.replace_row()
        self.turns.append(what)
        if self.last_turn is None and self.trains[self.player] <= self.rules.last_round_trains:
            self.last_turn = len(self.turns) + self.players
        stalled = self.rounds_of(1, {"pass"}) or self.rounds_of(IDLE_ROUNDS, {"pass", "back out"})
        self.phase = "over" if stalled or len(self.turns) == self.last_turn else "turn"
        self.player, self.has_bought = (self.player + 1) % self.players, False
        if self.phase == "over":
            self.draw_dummys_half()

    def rounds_of(self, rounds, kinds):
        turns = rounds * self.players
        return len(self.turns) >= turns and set(self.turns[-turns:]) <= kinds

    def result(self):
        """Each seat's score, and the winners."""
        hands = [[self.board.tickets[i] for i in held] for held in self.tickets]
        by_rules = self.passenger_counts(), self.points_by_rules, self.shared
        seats, winners = final_scores(self.board, self.owners, hands, self.stations, *by_rules)
        return [seat["final"] for seat in seats], winners
