"""Passengers are in `_board/passengers.py`."""

from fastttr._board.passengers import Visit as Visit
from fastttr._board.passengers import boardings as boardings
from fastttr._board.passengers import check_supply as check_supply
from fastttr._board.passengers import checked_passengers as checked_passengers
from fastttr._board.passengers import most_taken as most_taken
from fastttr._board.passengers import named_passengers as named_passengers
from fastttr._board.passengers import passenger_color as passenger_color
from fastttr._board.passengers import passenger_colors as passenger_colors
from fastttr._board.passengers import passengers_text as passengers_text
from fastttr._board.passengers import place_of as place_of
from fastttr._board.passengers import require_passengers as require_passengers
from fastttr._board.passengers import unnamed_passengers as unnamed_passengers
from fastttr._board.passengers import visits as visits
