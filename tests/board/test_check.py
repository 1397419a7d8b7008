import dataclasses
import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._check.comparison import choice_costs
from fastttr._cli.main import main
from tests.board.for_maps import valley
from tests.twins import paths as twin


def test_each_kind_of_mistake_is_found(tmp_path, capsys):
    routes, tickets = tmp_path / "routes.csv", tmp_path / "tickets.csv"
    routes.write_text("From,To,Distance\nBoston,Denver,2\nDenver,Miami,50\nBostton,Omaha,1\n")
    tickets.write_text(
        "From,To,Points\nBoston,Denver,3\nDenver,Boston,2\nBoston,Miami,52\n"
        "Omaha,Miami,4\nDenvre,Miami,5\n"
    )
    command = ["check", str(routes), "--tickets", str(tickets)]
    assert main([*command, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [finding["kind"] for finding in report["findings"]] == [
        *("misspelt", "near_duplicate", "cut_off", "points", "repeated_ticket"),
        *("impossible_ticket", "impossible_ticket", "unscored_length", "too_small", "short_deal"),
    ]
    assert "line 2: Boston–Denver is worth 3" in report["findings"][3]["message"]
    assert (report["counts"]["total_length"], report["counts"]["tickets"]) == (53, 4)
    assert main(command) == 0
    text = capsys.readouterr().out
    assert "Distance" in text
    assert max(map(len, text.splitlines())) <= 80
    letters = "".join(text.split())
    assert all("".join(finding["message"].split()) in letters for finding in report["findings"])


@pytest.mark.parametrize("name", ["usa", "europe"])
def test_each_built_in_deck_is_recognised(name):
    for deck in ttr.list_boards()[name]:
        report = ttr.check_board(name, deck, against=name)
        assert (report.comparison.deck, report.comparison.differences) == (deck, ())
        assert {finding.kind for finding in report.findings} <= {"points"}


def test_differences_are_listed(usa):
    longer = dataclasses.replace(usa.routes[0], length=9)
    first, *rest = usa.tickets
    board = usa.replace(routes=[longer, *usa.routes[1:], ("Miami", "Seattle", 1)], tickets=rest)
    differences = ttr.check_board(board, against="usa").comparison.differences
    assert [(d.kind, d.city_a, bool(d.found), bool(d.expected)) for d in differences] == [
        ("route", longer.city_a, True, True),
        ("route", "Miami", True, False),
        ("ticket", first.city_a, False, True),
    ]


def test_only_what_is_recorded_is_compared(usa):
    spelt = {"Santa Fe": "Sante Fe", "New York": "New York City"}
    pairs = {frozenset((r.city_a, r.city_b)): r.length for r in usa.routes}
    board = ttr.Board([(*(spelt.get(c, c) for c in sorted(p)), n) for p, n in pairs.items()])
    report = ttr.check_board(board, against="usa")
    assert report.comparison.differences == ()
    assert report.comparison.renamed == {wrong: right for right, wrong in spelt.items()}
    assert "no double routes are recorded" in str(report)


def test_long_lists_are_shortened_only_in_print():
    report = ttr.check_board(ttr.Board([(0, 1, 1)], cities=range(102)))
    assert "and 80 more" in str(report)
    assert [f["kind"] for f in report.to_dict()["findings"]].count("cut_off") == 100


@pytest.mark.parametrize("against", ["ussa", "usa:huge", 3])
def test_unknown_boards_to_compare_against(usa, against):
    with pytest.raises(ttr.FastTTRError, match=r"built-in|no deck"):
        ttr.check_board(usa, against=against)


ODD_POINTS = {
    "switzerland": {
        *("France–Italia 11 10", "Italia–France 11 10", "Chur–France 12 13"),
        *("Deutschland–Italia 13 11", "Italia–Deutschland 13 11"),
    },
    "germany": {"Kiel–Stuttgart 17 16"},
    "pennsylvania": {"Baltimore–Pittsburgh 13 12"},
}


@pytest.mark.parametrize("name", sorted(set(ttr.list_boards()) - {"usa", "europe"}))
def test_a_published_map_has_only_its_known_oddities(name):
    """Asia has none, as long as its mountains count as trains."""
    report = ttr.check_board(name, against=name)
    figures = re.compile(r".*: (.*) is worth (\d+); its shortest path is (\d+)")
    found = {figures.sub(r"\1 \2 \3", finding.message) for finding in report.findings}
    assert found == ODD_POINTS.get(name, set())
    assert report.notes == report.comparison.notes == report.comparison.differences == ()


def test_a_colour_without_cards_and_a_choice_without_a_path():
    ticket = ttr.Ticket.one_of([("A", "B", 2), ("A", "Far", 5)])
    board = ttr.Board(
        [("A", "B", 2, "white"), ("C", "Gate", 1)],
        [ticket],
        countries={"Far": ["Gate"]},
        rules={"card_colors": ["red"]},
    )
    report = ttr.check_board(board)
    assert [(finding.kind, finding.message) for finding in report.findings[1:3]] == [
        ("impossible_ticket", "A–Far has no path"),
        ("missing_color", "white, the colour of 1 route, is not in the rule card_colors"),
    ]
    assert "It has 1 border point." in str(report)


def test_mountains_choices_and_places_are_compared():
    printed = valley()
    steeper = dataclasses.replace(printed.routes[0], mountains=2)
    dearer = ttr.Ticket.one_of([("Bø", "Sud", 7), ("Bø", "Nord", 4)], long=True)
    board = printed.replace(
        routes=[steeper, *printed.routes[1:]],
        tickets=[dearer, ("Ås", "Co", 6), *printed.tickets[2:]],
        districts=[],
        attractions={"Dal": 2},
        passengers={"Nord": 2, "Bø": 3},
    )
    comparison = ttr.check_board(board, against=printed).comparison
    assert list(map(str, comparison.differences)) == [
        "route Ås–Bø: length 2 red with 2 mountains, expected length 2 red with 1 mountain",
        "attraction Ås: missing, expected 1 point",
        "passengers Nord: 2, expected 1",
        "ticket Bø–Sud: 7 points among 2 choices (long), expected 6 points among 2 choices (long)",
    ]
    assert comparison.notes == ("no districts are recorded, so they are not compared",)


def test_a_country_typed_as_one_city_is_compared_with_its_border_points():
    swiss = ttr.load_board("switzerland")
    country = {point: name for name, points in swiss.countries.items() for point in points}
    routes = [
        (country.get(r.city_a, r.city_a), country.get(r.city_b, r.city_b), r.length, r.color)
        for r in swiss.routes
    ]
    comparison = ttr.check_board(ttr.Board(routes), against=swiss).comparison
    assert (comparison.differences, comparison.renamed) == ((), {})
    assert any("crossing a country" in note for note in comparison.notes)


def messages(board, kind):
    return [f.message for f in ttr.check_board(board).findings if f.kind == kind]


def test_every_built_in_deck_has_room_for_its_players():
    for name, decks in ttr.list_boards().items():
        for deck in decks:
            report = ttr.check_board(name, deck)
            assert not {f.kind for f in report.findings} & {"too_small", "short_deal"}
            assert max(map(len, str(report).splitlines())) <= 80


def test_a_map_that_is_too_small_is_told_how_many_trains_fit(usa):
    assert messages(usa.replace(rules={"trains": 60}), "too_small") == [
        "5 players have 300 trains, and can claim only 309 cars of track; add routes, or set the "
        "rule trains to 55 or fewer"
    ]
    assert messages(usa.replace(rules={"trains": 55}), "too_small") == []
    assert len(messages(usa.replace(rules={"trains": 56}), "too_small")) == 1


def test_closed_double_routes_can_crowd_three_players_but_not_four():
    doubled = [(city, city + 1, 5) for city in range(10)] * 2
    board = ttr.Board(doubled, rules={"trains": 20, "max_players": 4})
    [message] = messages(board, "too_small")
    assert message.startswith("3 players have 60 trains, and can claim only 50 cars of track while")
    assert messages(board.replace(rules={"double_routes_from": 3}), "too_small") == []


@pytest.mark.parametrize(
    ("name", "tickets", "rules", "expected"),
    [
        ("usa", 11, {}, "the deal for 4 players takes 12 tickets"),
        ("usa", 30, {"first_long_tickets": 1}, "the deal for 2 players takes 2 long tickets"),
        ("usa", 30, {"starting_cards": 22}, "the deal for 5 players takes 115 train cards"),
        ("germany", 15, {}, "the deal for 4 players takes 16 tickets"),
    ],
)
def test_a_short_deal_is_the_one_that_a_game_refuses(name, tickets, rules, expected):
    board = ttr.load_board(name)
    board = board.replace(tickets=board.tickets[:tickets], rules=rules)
    [message] = messages(board, "short_deal")
    assert message.startswith(expected)
    with pytest.raises(ttr.FastTTRError, match=expected):
        ttr.Game(board, players=int(expected.split()[3]))


@pytest.mark.slow
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.integers(2, 90), st.sampled_from([1, 6, 500]))
def test_distances_agree_with_the_twin(seed, cities, longest):
    chance = random.Random(seed)
    routes = [
        (*chance.sample(range(cities), 2), chance.randint(1, longest))
        for _ in range(chance.randint(1, 3 * cities))
    ]
    tickets = [chance.sample(range(cities), 2) for _ in range(30)]
    board = ttr.Board(routes, tickets, cities=range(cities))
    lengths = twin.open_routes(board)
    assert choice_costs(board) == [[twin.distance(lengths, a, b)] for a, b in tickets]


def test_unprinted_points_are_compared_as_shortest_paths():
    routes = [("A", "B", 2), ("B", "C", 3)]
    mine = ttr.Board(routes, [("A", "B", 2), ("A", "C"), ("B", "C")])
    other = ttr.Board(routes, [("A", "B"), ("A", "C", 5), ("B", "C", 4)])
    [difference] = ttr.check_board(mine, against=other).comparison.differences
    assert str(difference) == "ticket B–C: 3 points, expected 4 points"
