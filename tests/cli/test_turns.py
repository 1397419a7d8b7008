"""Following a game's turns at the prompt of `advise`."""

from collections import Counter

import pytest

import fastttr as ttr
from fastttr._advice.guesses import start_from
from fastttr._cli import advise as prompt
from fastttr._cli.main import main
from fastttr._game.actions import DRAW_BLIND
from fastttr._game.names import kept_places

NAMES = ("Me", "Ann", "Bob")
ROW = "row 2 red blue pink loco"


@pytest.fixture
def table(capsys, monkeypatch, tmp_path):
    """Types some lines, or those of a generator that takes the advisor. Gives it and the output."""
    monkeypatch.chdir(tmp_path)
    advisors, make = [], prompt._new_advisor
    monkeypatch.setattr(prompt, "_new_advisor", lambda a: advisors.append(make(a)) or advisors[-1])

    def call(arguments, *lines, script=None):
        def typed():
            yield from ("skip", *lines)
            yield from script(advisors[-1]) if script else ()
            yield "quit"

        each = typed()
        monkeypatch.setattr("builtins.input", lambda question: print(question) or next(each))
        assert main(["advise", *arguments.split(), "--names", ",".join(NAMES)]) == 0
        return advisors[-1], capsys.readouterr().out

    monkeypatch.setattr(prompt, "_answer_draw", lambda shell: _skip(shell.advisor()))
    return call


def _skip(advisor):
    """In place of the advice on the opening draw, which is slow and not what is tested here."""
    assert input("Keep: ") == "skip"
    advisor.cancel_draw()


def words(cards):
    return " ".join(f"{count} {card}" for card, count in Counter(cards).items()) or "none"


def turn_lines(game, actions, with_payments):
    """Plays a turn, or an opening choice, and gives the lines that tell it."""
    seat, start = game.current_player, game.view(game.current_player)
    who, parts, lines, boarded = NAMES[seat].lower(), [], [], []
    for action in actions:
        before = game.view(seat)
        game.step(action)
        after = game.view(seat)
        if action == DRAW_BLIND:
            parts.append(
                f"draws {'' if seat else words(Counter(after.cards) - Counter(before.cards))}"
            )
        elif action < DRAW_BLIND:
            left = Counter(before.face_up) - Counter([before.face_up[action]])
            came = Counter(after.face_up) - left
            is_swept = came.total() > 1 or left - Counter(after.face_up)
            parts.append(f"takes {before.face_up[action]}")
            if is_swept:  # The second card comes from another row.
                lines += [f"{who} {' '.join(parts)}", f"row {words(after.face_up)}"]
                parts = []
            else:
                parts.append(f"new {words(came)}")
        elif before.phase in ("opening", "tickets") and seat:
            lines.append(f"{who} keeps {len(kept_places(action))}")
        elif before.tunnel and len(after.routes) == len(start.routes):
            lines.append(f"{who} shows {words(before.tunnel.cards)}")
        if action == DRAW_BLIND and after.face_up != before.face_up:
            lines += [f"{who} {' '.join(parts)}", f"row {words(after.face_up)}"]
            parts = []
        if game.turn != start.turn or start.phase.startswith("opening"):
            break
    paid = Counter(start.cards) - Counter(after.cards)
    pay = f" pay {words(paid)}" if with_payments or not seat else ""
    for place in start.waiting or ():
        now = next((p.passengers for p in after.waiting if p.place == place.place), {})
        boarded += [f"{place.place} {c}" for c in Counter(place.passengers) - Counter(now)]
    take = f" take {', '.join(boarded)}" if boarded else ""
    for route in set(after.routes) - set(start.routes):
        lines.append(f"{who} {route.city_a}:{route.city_b}:{route.id}{pay}{take}")
    for station in set(after.stations) - set(start.stations):
        lines.append(f"{who} station {station.city}{pay}")
    if paid and after.face_up != start.face_up:
        lines.append(f"row {words(after.face_up)}")
    return [*lines, *([f"{who} {' '.join(parts)}"] if parts else [])]


def whole_game(name, seed, with_payments):
    board = ttr.load_board(name)
    bots = ["hoarder", "random", "long-haul"]
    played = ttr.simulate(board, bots, games=1, seed=seed).replay(0)
    game, actions = ttr.Game(board, 3, played.seed), iter(played.history)

    def script(advisor):
        view = game.view(0)
        yield from (f"cards {words(view.cards)}", f"row {words(view.face_up)}")
        if view.waiting:
            yield f"waiting {', '.join(f'{p.place} {words(p.passengers)}' for p in view.waiting)}"
        while not game.is_over:
            yield from turn_lines(game, actions, with_payments)
            if game.turn:
                agree(advisor, game.view(0), with_payments)
        assert ttr.Advisor.load("game").to_dict() == advisor.to_dict()

    return script


def agree(advisor, real, is_exact):
    told = advisor.view()
    assert (told.cards, sorted(told.face_up)) == (real.cards, sorted(real.face_up))
    assert advisor.ticket_counts[1:] == list(real.ticket_counts[1:])
    assert (told.waiting, set(told.routes)) == (real.waiting, set(real.routes))
    assert list(map(advisor.passengers, range(3))) == list(real.passengers or [{}] * 3)
    for seen, really in zip(advisor.seen_cards, real.seen_cards, strict=True):
        assert seen == really if is_exact else Counter(seen) <= Counter(really)
    if is_exact or not real.board.rules.stations:  # Only the payment tells what a tunnel cost.
        assert advisor.position().card_counts.tolist()[1:] == list(real.card_counts[1:])


@pytest.mark.slow
@pytest.mark.parametrize("with_payments", [True, False])
@pytest.mark.parametrize(("name", "seed"), [("europe", 1), ("germany", 2), ("london", 3)])
def test_a_whole_game_is_followed(table, name, seed, with_payments):
    advisor, text = table(f"{name} --save game", script=whole_game(name, seed, with_payments))
    assert "Sorry" not in text and len(advisor.claimed_routes()) > 10


@pytest.mark.parametrize(
    ("lines", "count", "seen", "row"),
    [
        (["ann takes red"], 5, "red", "red blue pink locomotive ?"),
        (["ann takes red", "ann draws", "new k"], 6, "red", "red blue pink locomotive black"),
        (["ann draws 2"], 6, "", "red red blue pink locomotive"),
        (["a d", "a t p / g"], 6, "pink", "red red blue locomotive green"),
        (["a t 2 r n w y"], 6, "red red", "blue pink locomotive white yellow"),
        (["ann takes deck and red", "row +w"], 6, "red", "red blue pink locomotive white"),
        (["ann takes p w new w g"], 6, "pink white", "red red blue locomotive green"),
        (["ann takes p", "ann takes w"], 6, "pink white", "red red blue locomotive ?"),
        (["ann takes 2 red new 2 loco"], 6, "red red", "? ? ? ? ?"),
        (["ann takes red new none"], 5, "red", "red blue pink locomotive"),
        (["ann takes 2 red new 2 w", "ann den sal red"], 3, "", "blue pink locomotive white white"),
        (["ann takes red", "undo"], None, "", "red red blue pink locomotive"),
        (["ann den san fe", "ann draws"], 3, "", "red red blue pink locomotive"),
        (["ann sea hel", "ann draws"], None, "", "red red blue pink locomotive"),
        (["ann draws", "ann sea hel"], None, "", "red red blue pink locomotive"),
    ],
)
def test_what_some_lines_leave(table, lines, count, seen, row):
    advisor, text = table("usa", ROW, *lines)
    assert "Sorry" not in text
    assert (advisor.card_counts[1], advisor.seen_cards[1]) == (count, Counter(seen.split()))
    assert [card or "?" for card in advisor.face_up] == row.split()


@pytest.mark.parametrize(
    ("lines", "refusal"),
    [
        (["ann takes green"], "the row has no green"),
        (["ann takes 2 blue new red red"], "room for 1 new card"),
        (["ann takes red loco"], "only card of its turn"),
        (["ann draws", "ann takes loco"], "one card of this turn already"),
        (["ann draws", "ann draws 2"], "one card of this turn already"),
        (["ann takes red blue deck"], "only 2"),
        (["ann takes 99999999 red"], "only 2"),
        (["ann takes"], "name the cards"),
        (["ann takes b"], "blue or black"),
        (["ann takes red +blue"], "new"),
        (["ann draws 3"], "for tickets"),
        (["ann draws red"], "takes red"),
        (["ann keeps 1"], "opening deal"),
        (["ann keeps 2", "ann keeps 4"], "of a draw"),
        (["ann draws", "ann keeps 9"], "opening deal"),
        (["ann sea hel", "ann keeps 1"], "how many tickets Ann held"),
        (["ann t p"], "a route or takes p"),
        (["someone draws"], "which opponent"),
        (["me draws"], "For tickets, type: draw"),
        (["me keeps 2"], "your own tickets"),
        (["cards red", "me takes red deck"], "name the cards that you drew"),
        (["cards 10 red", "me draws red"], "has 12 red cards"),
        (["new red"], "room for 0"),
        (["row red", "ann draws"], "the deck is empty"),
        (["ann shows 5 red"], "Ann holds 4 cards"),
        (["waiting den red"], "no passengers"),
    ],
)
def test_a_refused_line_changes_nothing(table, lines, refusal):
    def script(advisor):
        before = advisor.to_dict()
        yield lines[-1]
        assert advisor.to_dict() == before

    _, text = table("usa", ROW, *lines[:-1], script=script)
    assert text.count("Sorry") == 1 and refusal in " ".join(text.split("Sorry")[1].split())


@pytest.mark.parametrize("draw", ["ann draws", "ann draws tickets", "ann draws 3 tickets", ""])
def test_a_draw_before_a_keep_was_of_tickets(table, draw):
    advisor, text = table("usa", "ann keeps 3", draw, "ann keeps 2", "bob draws")
    assert (advisor.card_counts[1], advisor.ticket_counts[1]) == (4, 5)
    assert "Sorry" not in text and "only one card" not in text


def test_short_claims_are_still_claims(table):
    advisor, text = table("usa", "a d oma", "a t mont", "a k om", "take bob sea por", "b d pho")
    assert "Denver–Omaha or Duluth–Omaha" in text and len(advisor.claimed_routes()) == 4


def test_a_round_in_thirty_keystrokes_says_as_much_as_retyping(table):
    start = ROW, "cards none", "counts ann 4", "counts bob 4"
    followed = "a t r p/g w", "b d 2", "m t r d y/k"
    retyped = "ro -r p +g w", "co a +2", "co b +2", "+r y", "ro -r +bla"
    new, old = (table("usa", *start, *lines)[0] for lines in (followed, retyped))
    assert (new.cards, new.card_counts) == (old.cards, old.card_counts)
    assert sorted(new.face_up) == sorted(old.face_up)


def test_someone_is_the_only_opponent_who_ends_their_turn(table, monkeypatch):
    monkeypatch.setattr(f"{__name__}.NAMES", NAMES[:2])
    advisor, text = table("usa", ROW, "ann takes red", "someone takes blue")
    assert advisor.card_counts[1] == 6 and "only one card" not in text


def test_my_own_turn(table):
    advisor, text = table("usa", ROW, "cards none", "take red draws k new g", "me draws w", "a d")
    assert advisor.cards == {"red": 1, "white": 1, "black": 1}
    assert advisor.seen_cards[0] == {"red": 1} and "only one card for the turn of Me" in text


def test_a_payment_that_is_not_told_leaves_only_cards_that_it_cannot_have_had(table):
    taken = "counts ann 9", "ann shows 3 red 2 blue green loco"
    assert table("usa", *taken, "ann bos new y red")[0].seen_cards[1] == Counter(
        red=1, blue=2, green=1
    )
    assert table("usa", *taken, "ann den san fe")[0].seen_cards[1] == {"red": 1}
    assert table("europe", *taken, "ann station wien pay g")[0].seen_cards[1] == Counter(
        red=3, blue=2, locomotive=1
    )


def test_seen_cards_are_in_the_deals_and_give_way_to_later_facts():
    advisor = ttr.Advisor(ttr.load_board("usa"), names=NAMES)
    advisor.set_cards({})
    advisor.take_cards(["red", "red"], player="Ann")
    game = start_from(advisor.view()).game
    assert all(game.redeal(0, seed).view(1).cards["red"] >= 2 for seed in range(9))
    assert start_from(advisor.view(), card_counts=[None, 1, 4]).view.seen_cards[1] == {"red": 1}
    advisor.set_cards({"red": 12})
    assert "Ann has spent 2 seen cards" in " ".join(start_from(advisor.view()).assumed)


@pytest.mark.slow
def test_a_hint_after_my_first_card_is_for_the_second(tmp_path):
    advisor = ttr.Advisor(ttr.load_board("usa"), names=NAMES)
    advisor.set_cards({"red": 4})
    advisor.set_face_up(["red", "red", "blue", "pink", "loco"])
    advisor.take_cards(["red"])
    advisor.save(tmp_path / "game")
    advisor = ttr.Advisor.load(tmp_path / "game")
    assert [rated.action for rated in advisor.hint(deals=2, count=99).actions] == [DRAW_BLIND]
    advisor.refill_row(["green"])
    assert {rated.action for rated in advisor.hint(deals=2, count=99).actions} == {0, 1, 2, 4, 5}


BERLIN_AND_LEIPZIG = "waiting berlin 3 red 2 blue, leip red 2 blu"


@pytest.mark.parametrize(
    ("lines", "taken", "left"),
    [
        (["ann ber lei take 2 red"], "red red", "Berlin (2 red + 2 blue) Leipzig (2 blue)"),
        (["ann ber lei", "blu", "r"], "red blue", "Berlin (3 red + 1 blue) Leipzig (2 blue)"),
        (
            ["ann ber lei take r blu", "r"],
            "red blue",
            "Berlin (2 red + 2 blue) Leipzig (1 red + 1 blue)",
        ),
        (["ann ber lei", "", ""], "", "Berlin (2 red + 1 blue) Leipzig (1 blue)"),
        (["someone berlin lei"], "", "Berlin (2 red + 1 blue) Leipzig (1 blue)"),
        (["waiting forget", "waiting all", "w", "stop", "ann ulm aug"], "white", ""),
    ],
)
def test_claims_take_the_waiting_passengers(table, lines, taken, left):
    advisor, text = table("germany", BERLIN_AND_LEIPZIG, *lines)
    assert "Sorry" not in text and advisor.passengers("Ann") == Counter(taken.split())
    assert " ".join(map(str, advisor.view().waiting)) == left


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        ("ann berlin lei take green", "cannot take 1 green"),
        ("ann berlin lei take ulm red", "no passenger in Ulm"),
        ("waiting ulm 2 red", "Ulm has 1 passenger left"),
        ("waiting hamburg 4 red, köln 3 red", "11 red passengers"),
        ("waiting ulm 99999999 red", "does not have"),
        ("waiting ulm", "a place and colours"),
        ("passengers ann 7 red", "11 red passengers"),
    ],
)
def test_passengers_that_cannot_be_are_refused(table, line, refusal):
    advisor, text = table("germany", BERLIN_AND_LEIPZIG, line)
    assert refusal in text and len(advisor.view().waiting) == 2 and not advisor.claimed_routes()


def test_the_waiting_passengers_reach_the_deals(table):
    advisor, _ = table("germany", BERLIN_AND_LEIPZIG, "cards none", "me berlin lei take 2 blue")
    dealt = start_from(advisor.view()).game.view().waiting
    assert all(there in dealt for there in advisor.view().waiting)
