"""The expert's networks in Python's own integers, straight from the weights file."""

import json
from importlib.resources import files

WEIGHTS = json.loads((files("fastttr") / "_bots/expert/weights.json").read_text("utf-8"))


def sums(layer, values):
    return [sum(w * v for w, v in zip(row, values, strict=True)) for row in WEIGHTS[layer]]


def plus(*vectors):
    return [sum(parts) for parts in zip(*vectors, strict=True)]


def fired(totals):
    return [min(max(total // 1024, 0), 4095) for total in totals]


def layer(name, values):
    return plus(sums(name, values), WEIGHTS[f"{name}_bias"])


def move_scores(position, moves):
    context = layer("context", fired(layer("position", position)))
    scores = []
    for move in moves:
        narrow = fired(layer("hidden", fired(plus(sums("move", move), context))))
        scores += plus(sums("score", narrow), sums("direct", move))
    return scores


def verdicts(outlook):
    totals = layer("value", fired(layer("verdict", fired(layer("outlook", outlook)))))
    return [total / 2**18 for total in totals]
