"""Each clue's weight with no cars laid, and with all. Written by bench/fit_guess.py."""

WEIGHTS = (
    (3.96, 1.45),  # share laid
    (-2.71, -4.89),  # share laid, squared
    (-1.41, 3.24),  # done
    (3.13, 0.68),  # directness
    (3.28, 0.46),  # out of reach
    (-4.55, -5.40),  # cars left
    (0.38, 2.95),  # ends reached
    (-0.14, -1.85),  # both ends reached
    (0.74, 0.04),  # dead ends
    (0.11, 1.89),  # dead ends explained
    (-2.35, -3.13),  # far end
    (1.13, 6.51),  # routes on the way
    (-3.80, -0.07),  # way covered
    (-0.26, 0.05),  # stations on the way
    (5.33, 0.43),  # points
    (0.64, 1.32),  # long
)
