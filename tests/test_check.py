import dataclasses
import json
import re

import pytest

import fastttr as ttr
from fastttr._cli.main import main
from tests.test_maps import valley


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
        *("impossible_ticket", "impossible_ticket", "unscored_length"),
    ]
    assert "line 2: Boston–Denver is worth 3" in report["findings"][3]["message"]
    assert (report["counts"]["total_length"], report["counts"]["tickets"]) == (53, 4)
    assert main(command) == 0
    text = capsys.readouterr().out
    assert "Distance" in text
    assert all(finding["message"] in text for finding in report["findings"])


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
    assert len(report.to_dict()["findings"]) == 100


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
    assert [(finding.kind, finding.message) for finding in report.findings[1:]] == [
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
