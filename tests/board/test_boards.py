import pickle
import shutil

import pytest

import fastttr as ttr
from tests.helpers import ROOT

DECKS = {
    ("usa", "base"): (30, 0, 349),
    ("usa", "1910"): (35, 0, 391),
    ("usa", "mega"): (69, 0, 754),
    ("usa", "big-cities"): (35, 0, 389),
    ("europe", "base"): (46, 6, 444),
    ("europe", "1912-mega"): (101, 12, 1087),
    ("europe", "1912-expanded"): (65, 6, 607),
    ("europe", "1912-big-cities"): (45, 0, 502),
    ("nordic", "base"): (46, 0, 460),
    # A card with several choices counts its lowest: 2 * (5 + 5 + 5 + 6) + 5 + 3 + 3 + 2.
    ("switzerland", "base"): (46, 0, 258 + 55),
    ("india", "base"): (58, 0, 473),
    ("asia", "base"): (36, 6, 339),
    ("germany", "base"): (89, 34, 941),
    ("newyork", "base"): (18, 0, 92),
    ("london", "base"): (20, 0, 108),
    ("pennsylvania", "base"): (50, 0, 508),
    ("netherlands", "base"): (44, 0, 823),
    ("uk", "base"): (57, 0, 382),
}


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("usa", (36, 100, 78, 309, 0, 0)),
        ("europe", (47, 101, 90, 300, 18, 13)),
        ("nordic", (39, 81, 67, 207, 10, 24)),
        ("switzerland", (34 + 17, 88, 76, 205, 42, 0)),
        ("india", (39, 108, 80, 238, 0, 8)),
        ("asia", (39, 100, 70, 268, 0, 15)),
        ("germany", (35 + 14, 110, 85, 313, 0, 0)),
        ("newyork", (15, 41, 30, 84, 0, 0)),
        ("london", (17, 44, 35, 95, 0, 0)),
    ],
)
def test_published_counts(name, counts):
    board = ttr.load_board(name)
    assert counts == (
        len(board.cities),
        len(board.routes),
        len({frozenset((r.city_a, r.city_b)) for r in board.routes}),
        sum(r.length for r in board.routes),
        sum(r.tunnel for r in board.routes),
        sum(r.locomotives > 0 for r in board.routes),
    )


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("pennsylvania", (34 + 2, 95, 322)),
        ("netherlands", (30, 97, 306)),
        ("uk", (47 + 2, 125, 274)),
    ],
)
def test_published_totals(name, counts):
    board = ttr.load_board(name)
    assert counts == (len(board.cities), len(board.routes), sum(r.length for r in board.routes))


def test_every_deck_is_listed_and_has_its_published_counts():
    found = {}
    for name, decks in ttr.list_boards().items():
        for deck in decks:
            tickets = ttr.load_board(name, tickets=deck).tickets
            long, points = sum(t.long for t in tickets), sum(t.points for t in tickets)
            found[name, deck] = (len(tickets), long, points)
    assert found == DECKS


def test_a_deck_brings_its_rules(usa):
    assert (usa.rules.first_tickets, ttr.load_board("usa", "mega").rules.first_tickets) == (3, 5)


def test_a_board_is_immutable_and_picklable(usa, europe):
    assert pickle.loads(pickle.dumps(usa)) == usa != europe
    with pytest.raises(AttributeError):
        usa.routes = ()


def test_names_match_as_people_write_them(usa, europe):
    assert usa.cities[usa.city_id("sault saint marie")] == "Sault St. Marie"
    assert europe.cities[europe.city_id("ATHINA")] == "Athína"
    assert usa.ticket_id("El Paso", "Denver") == usa.ticket_id("Denver", "El Paso")
    assert usa.routes[usa.route_id("Boston", "New York", "red")].color == "red"
    assert len(usa.route_ids("Boston", "New York")) == 2
    with pytest.raises(ttr.FastTTRError, match=r"red or yellow|yellow or red"):
        usa.route_id("Boston", "New York")


def test_a_folder_and_bare_files_load_like_the_built_in_board(usa, tmp_path):
    folder = shutil.copytree(ROOT / "boards" / "usa", tmp_path / "copy")
    assert ttr.load_board(folder) == usa
    bare = ttr.load_board(folder / "routes.csv", tickets=folder / "tickets.csv")
    assert (bare.routes, bare.tickets, bare.rules) == (usa.routes, usa.tickets, usa.rules)


@pytest.mark.parametrize(
    ("settings", "message"),
    [("format = 99", "99"), ("", "format"), ("format = 1\n[rules]\ntrain = 3", "trains")],
)
def test_bad_settings_are_refused(tmp_path, settings, message):
    folder = shutil.copytree(ROOT / "boards" / "usa", tmp_path / "copy")
    (folder / "board.toml").write_text(settings)
    with pytest.raises(ttr.FastTTRError, match=rf"board\.toml.*{message}"):
        ttr.load_board(folder)


@pytest.mark.parametrize(
    ("routes", "tickets", "message"),
    [
        ([], [], "at least one route"),
        ([("a", "b", 1), ("a", "a", 1)], [], r"routes\[1\].*itself"),
        ([("a", "b", 0)], [], "zero"),
        ([("a", "b", 1, "mauve")], [], "mauve"),
        ([("a", "b", 1)], [("a", "c", 1)], r"tickets\[0\].*'c'"),
        ([("a", "b", 600_000), ("b", "c", 600_000)], [], "too long"),
    ],
)
def test_bad_rows_are_named(routes, tickets, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.Board(routes, tickets)
