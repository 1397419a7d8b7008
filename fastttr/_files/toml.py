"""Parsing TOML, within a time that suits its size."""

import re
import tomllib
from typing import Any

from fastttr._base.errors import FastTTRError

# The parser's time and memory grow with the square of a key's parts. No setting has over 4.
_LONG_KEY = re.compile(
    r"""(?:^|[\[{,])(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){8}""",
    re.MULTILINE,
)


def parse_toml(text: str) -> dict[str, Any]:
    if key := _LONG_KEY.search(text):
        line = text.count("\n", 0, key.end()) + 1
        raise FastTTRError(f"the key on line {line} has too many dots to be a setting")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FastTTRError(f"the TOML is damaged: {error}") from None
