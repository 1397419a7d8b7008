"""What test_rules.py shares with other tests."""

import fastttr as ttr


def random_board(rng, cities=7, routes=13):
    def route():
        length = rng.randint(1, 5)
        color = rng.choice(["gray", "gray", "red", "blue", "green"])
        return (*rng.sample(range(cities), 2), length, color, rng.choice([0, 0, 0, 1]))

    rules = ttr.Rules(
        stations=3,
        trains=99,
        most_tickets_bonus=rng.choice([0, 15]),
        tie_breaks=rng.sample(
            ["most_tickets", "fewest_stations", "longest_path"], rng.randint(0, 3)
        ),
    )
    tickets = [(*rng.sample(range(cities), 2), rng.randint(0, 3)) for _ in range(9)]
    return ttr.Board([route() for _ in range(routes)], tickets, cities=range(cities), rules=rules)
