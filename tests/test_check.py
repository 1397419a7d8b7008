import dataclasses
import json

import pytest

import fastttr as ttr
from fastttr._cli.main import main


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
