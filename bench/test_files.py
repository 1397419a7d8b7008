"""Loading big files: the time must grow no faster than the file."""

from functools import partial

import pytest

import fastttr as ttr
from fastttr.pytest_plugin._rounds import Reference


def ring_file(path, routes):
    cities = max(routes // 10, 30)
    rows = (f"c{i % cities},c{(i + 1 + i // cities) % cities},3,red\n" for i in range(routes))
    path.write_text("".join(rows))
    return partial(ttr.load_board, path)


@pytest.mark.unguarded
def test_ten_times_the_routes(measure, size, tmp_path):
    routes = size(2000)
    tenth = Reference("× the rate", ring_file(tmp_path / "small", routes), routes)
    job = ring_file(tmp_path / "large", 10 * routes)
    title = "load_board, ten times the routes"
    board = measure.speed(title, job, 10 * routes, against=tenth, at_least=0.9)
    assert len(board.routes) == 10 * routes
