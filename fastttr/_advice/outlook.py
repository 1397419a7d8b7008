"""See `reach.py`."""

from fastttr._advice.reach import Reach

Outlook = Reach
