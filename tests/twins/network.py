"""The expert's networks in Python's own integers. `weights` holds each layer as lists, by name."""


def sums(rows, values):
    return [sum(w * v for w, v in zip(row, values, strict=True)) for row in rows]


def plus(*vectors):
    return [sum(parts) for parts in zip(*vectors, strict=True)]


def fired(totals):
    return [min(max(total // 1024, 0), 4095) for total in totals]


def layer(weights, name, values):
    return plus(sums(weights[name], values), weights[f"{name}_bias"])


def move_scores(weights, position, moves):
    context = layer(weights, "context", fired(layer(weights, "position", position)))
    scores = []
    for move in moves:
        wide = fired(plus(sums(weights["move"], move), context))
        narrow = fired(layer(weights, "hidden", wide))
        scores += plus(sums(weights["score"], narrow), sums(weights["direct"], move))
    return scores


def verdicts(weights, outlook):
    wide = fired(layer(weights, "outlook", outlook))
    narrow = fired(layer(weights, "verdict", wide))
    return [total / 2**18 for total in layer(weights, "value", narrow)]
