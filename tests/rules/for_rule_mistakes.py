"""What test_rule_mistakes.py shares with other tests."""

from itertools import pairwise

import numpy as np

import fastttr as ttr
from fastttr._game import entries, layout, setup
from fastttr._map_rules import PHASE_NAMES
from fastttr._rules.worth import SCORE
from fastttr._runtime.records import new_words, record_of
from tests.twins.referee import KINDS, numbered_moves

BLIND, TICKETS, PASS = ("blind",), ("tickets",), ("pass",)
PLAIN_ROW = ("red", "orange", "yellow", "green", "blue")
LINE = [(a, b, 1, "red") for a, b in pairwise("ABCDEFGH")]


def counts(cards):
    return [list(cards).count(kind) for kind in KINDS]


class Position:
    """A game without opening tickets, in which every seat starts with ten red cards."""

    def __init__(self, routes=LINE, tickets=(), players=2, seed=0, places=None, **rules):
        rules = ttr.Rules(first_tickets=0, first_keep=0, **rules)
        self.board, self.players = ttr.Board(routes, tickets, rules=rules, **places or {}), players
        self.moves, self.numbers = numbered_moves(self.board)
        self.words = setup.board_words(self.board, players), new_words(layout.STATE)
        self.actions = np.empty(len(self.moves) + 1, np.int32)
        entries.start(*self.words, np.uint64(seed))
        self.state = record_of(self.words[1], layout.STATE)
        self.table = self.state["table"]
        for seat in range(players):
            self.set_hand(seat, ["red"] * 10)
        self.set_cards(deck=["white"] * 40)

    def set_hand(self, seat, cards):
        self.state["secrets"][seat]["hand"] = counts(cards)
        self.table["card_counts"][seat] = len(cards)

    def set_cards(self, deck=(), discards=(), row=PLAIN_ROW):
        self.state["deck"], self.table["deck_size"] = counts(deck), len(deck)
        self.table["discards"], self.table["discard_size"] = counts(discards), len(discards)
        self.table["face_up"] = [KINDS.index(card) for card in row]

    def play(self, *moves):
        for move in moves:
            assert entries.step(*self.words, self.numbers[move], self.actions) >= 0, move

    def allows(self, move):
        """Whether a move is listed. The check that `step` makes must say the same."""
        number = self.numbers[move]
        listed = number in self.actions[: entries.legal_now(*self.words, self.actions)]
        taken = entries.step(self.words[0], self.words[1].copy(), number, self.actions) >= 0
        assert listed == taken
        return listed

    def scores(self, owners=(), tickets=(), stations=()):
        """The scores, after handing the first routes, tickets and cities to these seats."""
        self.table["owners"][: len(owners)] = owners
        self.state["ticket_owners"][: len(tickets)] = tickets
        self.table["station_owners"][: len(stations)] = stations
        scores = np.zeros(self.players, SCORE)
        entries.score(*self.words, scores, np.zeros(1, np.uint8))
        return scores

    def view(self, seat):
        view = new_words(layout.VIEW)
        entries.fill_view(self.words[1], seat, view)
        return view.tobytes()

    def hand(self, seat):
        return self.state["secrets"][seat]["hand"].tolist()

    def offer(self):
        seat = self.table["player"]
        return self.state["secrets"][seat]["offer"][: self.table["offer_sizes"][seat]].tolist()

    @property
    def row(self):
        return [KINDS[kind] for kind in self.table["face_up"] if kind != layout.NO_CARD]

    @property
    def turn(self):
        return int(self.table["player"]), PHASE_NAMES[self.table["phase"]]

    @property
    def is_over(self):
        return self.table["phase"] == layout.OVER


def claim(route):
    return ("claim", route, "red", 0)
