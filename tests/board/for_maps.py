"""What test_maps.py shares with other tests."""

import fastttr as ttr


def valley():
    """A little of everything, with plain tickets on both sides of those that name a country."""
    return ttr.Board(
        [
            ttr.Route("Ås", "Bø", 2, "red", mountains=1),
            ttr.Route("Bø", "Co", 3, any_cards=4),
            ("Co", "Dal", 2, "green", 1),
            ("Ås", "Nord 1", 1),
            ("Co", "Nord 2", 2),
            ("Dal", "Sud 1", 1),
        ],
        [
            ("Ås", "Co"),
            ttr.Ticket.one_of([("Bø", "Sud", 6), ("Bø", "Nord", 4)], long=True),
            ("Bø", "Dal"),
            ("Nord", "Sud", 5),
            ("Ås", "Dal", 9, True),
        ],
        name="Valley",
        countries={"Sud": ["Sud 1"], "Nord": ["Nord 2", "Nord 1"]},
        districts=[("Old, town", 3, ["Bø", "Ås"]), ("=2", 1, ["Co", "Dal"])],
        attractions={"Dal": 2, "Ås": 1},
        passengers={"Nord": 1, "Bø": 3},
        rules={"trains": 12, "mandala_points": [5, 10], "first_returns": "shuffled"},
    )
