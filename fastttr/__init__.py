"""Exact, very fast computation for Ticket to Ride. Unofficial.

Names are imported on first use, so that importing the package costs nothing.

PYTEST_DONT_REWRITE: pytest would warn, as the package has a plugin for it.
"""

import lazy_loader as _lazy_loader

__version__ = "0.1.0"
_find, __dir__, _names = _lazy_loader.attach_stub(__name__, __file__)
# rl needs an extra, so `import *` leaves it out.
__all__ = [name for name in _names if name != "rl"]


def __getattr__(name: str) -> object:
    """A name is kept once found, since finding it takes a fifth as long as a quick query."""
    globals()[name] = _find(name)
    return globals()[name]
