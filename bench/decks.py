"""How far tuning narrows the spread of the tickets' win rates: `python -m bench.decks`."""

import fastttr as ttr

CASES = (
    ("usa", "printed", 2),
    ("usa", "generated", 2),
    ("europe", "generated", 2),
    ("switzerland", "generated", 2),
    ("london", "generated", 4),
)


def main():
    for name, deck, players in CASES:
        board = ttr.load_board(name)
        if deck == "generated":
            board = ttr.generate_tickets(board, len(board.tickets))
        tuning = ttr.tune_tickets(board, ["planner"] * players)
        cells = [
            f"{spread.deviation:.1%} ({spread.lowest:.0%} to {spread.highest:.0%})"
            for spread in (tuning.before, tuning.after)
        ]
        noise = f"{tuning.after.noise:.1%}"
        print(f"| {name}, {deck} | {players} | {' | '.join(cells)} | {noise} |", flush=True)


if __name__ == "__main__":
    main()
