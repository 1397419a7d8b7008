"""See `_queries/view.py`."""

from fastttr._queries.view import View

Knowledge = View
