"""Checking a board with a huge deck, from its files."""

import random

import pytest

import fastttr as ttr

SIDE = 70


def write_files(folder, tickets, printed_share):
    """A grid of 4,900 cities, and tickets between any two of them."""
    chance, cities = random.Random(0), range(SIDE**2)
    links = [(city, city + 1) for city in cities if (city + 1) % SIDE]
    links += [(city, city + SIDE) for city in cities[:-SIDE]]
    routes = [f"Town {a},Town {b},{chance.randint(1, 6)}" for a, b in links]
    deck = [
        f"Town {a},Town {b},{9 if chance.random() < printed_share else ''}"
        for a, b in (chance.sample(cities, 2) for _ in range(tickets))
    ]
    (folder / "routes.csv").write_text("\n".join(["from,to,length", *routes]))
    (folder / "tickets.csv").write_text("\n".join(["from,to,points", *deck]))


@pytest.mark.unguarded
@pytest.mark.parametrize(
    ("case", "printed_share", "against"),
    [("with points", 1, None), ("without points", 0, None), ("half with, against USA", 0.5, "usa")],
)
def test_ten_thousand_tickets(measure, size, tmp_path, case, printed_share, against):
    tickets = size(10_000)
    write_files(tmp_path, tickets, printed_share)
    title = f"check_board, 10,000 tickets, {case}"
    report = measure.wait(
        title, lambda: ttr.check_board(tmp_path, against=against), under=5, rounds=3
    )
    assert report.counts["tickets"] == tickets
