"""A file's bytes, and those as text."""

import re
from pathlib import Path

from fastttr._base.errors import FastTTRError

MAX_FILE_BYTES = 64 << 20

_ENCODINGS = {
    "utf_8": "UTF-8",
    "cp1252": "Windows-1252",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16",
    "utf_16_be": "UTF-16",
    "utf_32": "UTF-32",
}
"""Those that we read, with the likeliest first: a short file can make sense in several."""
_MOST_MESS = 0.5  # A table has far more punctuation than the prose that the library expects.
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
_LINE_END = re.compile("\r{1,2}\n|[\r\x85\u2028]")
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # Left by pasting from Markdown.
_END_OF_FILE = "\x1a"  # DOS tools append it.


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return _within_limit(file.read(MAX_FILE_BYTES + 1))
    except (OSError, ValueError) as error:
        raise FastTTRError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read_text(path: Path) -> tuple[str, str]:
    return text_of(path, read_bytes(path))


def text_of(path: Path, data: bytes) -> tuple[str, str]:
    try:
        return decode(data)
    except (FastTTRError, UnicodeError) as error:
        raise FastTTRError(f"{path}: {error}") from None


def decode(data: bytes) -> tuple[str, str]:
    """The text with plain newlines, and the name of its encoding."""
    from charset_normalizer import from_bytes

    order = list(_ENCODINGS)
    readings = from_bytes(_within_limit(data), threshold=_MOST_MESS, cp_isolation=order)
    reading = min(readings, key=lambda found: order.index(found.encoding), default=None)
    text = str(reading).replace("\ufeff", "").rstrip(_END_OF_FILE)
    if reading is None or _CONTROL.search(text):
        known = "UTF-8, UTF-16 or Windows-1252"
        if _CONTROL.search(data.decode("latin_1").rstrip(_END_OF_FILE)):
            raise FastTTRError(f"this is a binary file, not text in {known}")
        raise FastTTRError(f"the text is not in {known}; save it as UTF-8")
    if not text.strip():
        raise FastTTRError("the file is empty")
    if reading.encoding == "cp1252":
        from ftfy import fix_encoding

        text = fix_encoding(text)  # A file that two editors touched has lines of UTF-8 too.
    return _CODE_FENCE.sub("", _LINE_END.sub("\n", text)), _ENCODINGS[reading.encoding]


def _within_limit(data: bytes) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise FastTTRError(f"the file is over the limit of {MAX_FILE_BYTES >> 20} MB")
    return data
