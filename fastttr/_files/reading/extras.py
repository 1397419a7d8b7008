"""The optional libraries that parse some formats."""

import importlib
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError


def needs(module: str, path: Path) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise FastTTRError(
            f"{path}: reading this format needs the extra 'files': in a clone of fastttr, run "
            'pip install ".[files]"'
        ) from None
