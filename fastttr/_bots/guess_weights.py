"""Each clue's weight with no cars laid, and with all. Written by bench/fit_guess.py."""

WEIGHTS = (
    (3.75, 2.82),  # share laid
    (-2.88, -4.05),  # share laid, squared
    (-1.40, 2.12),  # done
    (3.14, 1.46),  # directness
    (2.50, 0.58),  # out of reach
    (-3.47, -4.56),  # cars left
    (0.24, 2.74),  # ends reached
    (-0.17, -1.34),  # both ends reached
    (0.73, 0.03),  # dead ends
    (0.45, 1.44),  # dead ends explained
    (-1.77, -1.99),  # far end
    (1.14, 4.33),  # routes on the way
    (-2.76, -0.10),  # way covered
    (0.01, 0.30),  # stations on the way
    (3.74, 1.95),  # points
    (0.10, 1.15),  # long
)
