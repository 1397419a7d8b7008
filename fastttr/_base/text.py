"""Small pieces of wording that results and commands share."""

import re

# Control characters, line separators, overrides of the text's direction, and what is no character.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if abs(number) == 1 else plural or noun + 's'}"


def plain(value: object) -> str:
    """`value` as one line that cannot steer a terminal: such codes are spelt out as escapes."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(value))
