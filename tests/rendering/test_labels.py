"""No label collides on any built-in map. The boxes are read back from the SVG."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

import fastttr as ttr

SVG = "{http://www.w3.org/2000/svg}"
LARGEST_MARKER = 16.9
HALF_HEIGHT = 8


def moved_by(group):
    return [float(x) for x in group.get("transform").removeprefix("translate(")[:-1].split()]


def label_boxes(root):
    """[cities, 4]: left, top, right and bottom, with any badges."""
    boxes = []
    for part in root.find("*[@class='labels']"):
        if part.tag == f"{SVG}g":
            last = part.findall(f"{SVG}rect")[-1]
            boxes[-1][2] = moved_by(part)[0] + float(last.get("x")) + float(last.get("width"))
        elif not part.get("aria-hidden"):
            width, middle = float(part.get("textLength")), float(part.get("y")) - 4.9
            left = float(part.get("x")) - width * {"middle": 0.5, "end": 1}[part.get("text-anchor")]
            boxes.append([left, middle - HALF_HEIGHT, left + width, middle + HALF_HEIGHT])
    return np.array(boxes)


def gaps(boxes, points):
    """[boxes, points]: how far each point lies outside each box."""
    outside = np.maximum(boxes[:, None, :2] - points, points - boxes[:, None, 2:])
    return np.linalg.norm(outside.clip(min=0), axis=2)


def pictures(board):
    """The bare board, and then hands of every size up to 12, with plans."""
    rng = np.random.default_rng(0)
    yield ttr.render(board)
    for size in range(1, 13):
        tickets = rng.choice(len(board.tickets), size, replace=False)
        yield ttr.render(board, tickets=tickets, plan=rng.choice(len(board.routes), 15))


@pytest.mark.slow
@pytest.mark.parametrize("name", ttr.list_boards())
def test_labels_keep_clear_of_each_other_of_cities_and_of_the_edge(name):
    board = ttr.load_board(name)
    for picture in pictures(board):
        root = ElementTree.fromstring(picture.svg)
        boxes = label_boxes(root)
        cities = np.array([moved_by(city[0]) for city in root.findall("*[@class='city']")])
        assert len(boxes) == len(cities) == len(board.cities)
        for a, b in combinations(boxes.tolist(), 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
        away = gaps(boxes, cities)
        assert away.min() > LARGEST_MARKER - 0.5
        own = away.diagonal().copy()
        np.fill_diagonal(away, np.inf)
        assert (1.3 * own < away.min(axis=1)).all()
        left, top, width, _ = map(float, root.get("viewBox").split())
        legend = moved_by(root.find("*[@class='legend']")[0])
        assert (boxes[:, :2] > (left, top)).all()
        assert (boxes[:, 2:] < (left + width, legend[1] - LARGEST_MARKER)).all()
        notes = root.findall(f".//*[@class='route']/{SVG}text")
        for note in notes:
            point = np.array([[float(note.get("x")), float(note.get("y")) - 4.2]])
            assert gaps(boxes, point).min() > 12
