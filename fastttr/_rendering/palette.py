"""The colours and marks that both formats use."""

from fastttr._rendering.judging import CUT_OFF, DONE, FAILED, OPEN

INK = "#26211c"
PAPER = "#f6efdf"
PLAN = "#fff06a"
CLOSED = "#7d766a"
TICKET_COLORS = {OPEN: "#ffffff", DONE: "#1f9d4a", CUT_OFF: "#d92b2b", FAILED: "#d92b2b"}
NO_HEAT = "#ffffff"
ROUTE_COLORS = {
    "red": "#dc3b32",
    "orange": "#f28f24",
    "yellow": "#f7d633",
    "green": "#4aa648",
    "blue": "#3585d6",
    "pink": "#de7fc2",
    "white": "#ffffff",
    "black": "#33333a",
    "gray": "#b3b0aa",
}
# These are by owner: the five seats, then OTHER.
OWNER_COLORS = ("#1553b8", "#c4161c", "#0d7a3b", "#b87400", "#7a2fa8", "#5f5f66")
OWNER_MARKS = ("●", "▲", "■", "◆", "★", "×")
ATTRACTION = "#ffd84d"
# These are by country or by district, and start again after the last. Ink is legible on all.
_AREA_COLORS = (
    *("#8fc1f0", "#f5a3a0", "#9fd89a", "#f7d27a", "#cdb0ea"),
    *("#8fdcd6", "#f3b6dc", "#d3d98a", "#d9b99b", "#c9ccd4"),
)

# From light to dark, so that the order survives in grey.
_HEAT_RAMP = ((255, 240, 170), (253, 174, 72), (227, 74, 51), (150, 20, 90), (45, 10, 80))
# For values of both signs: blue below 0, grey at it, and red above.
_SIGNED_RAMP = ((20, 70, 150), (110, 170, 215), (220, 220, 220), (240, 140, 100), (165, 15, 35))


def area_color(index: int) -> str:
    return _AREA_COLORS[index % len(_AREA_COLORS)]


def heat_color(value: float | None, low: float, high: float) -> str:
    if value is None:
        return NO_HEAT
    spread = high / 2 - low / 2  # Halves cannot overflow.
    share = (value / 2 - low / 2) / spread if spread else 0.5
    ramp = _HEAT_RAMP
    if low < 0 < high:
        ramp, share = _SIGNED_RAMP, (1 + value / max(-low, high)) / 2
    place = min(max(share, 0), 1) * (len(ramp) - 1)
    stop = min(int(place), len(ramp) - 2)
    parts = zip(ramp[stop], ramp[stop + 1], strict=True)
    return "#" + bytes([round(a + (b - a) * (place - stop)) for a, b in parts]).hex()
