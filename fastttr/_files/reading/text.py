"""A file's bytes, those as text, and the libraries that parse them."""

import importlib
import re
import tomllib
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, errors_in, quoted

MAX_FILE_BYTES = 64 << 20

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SAY_WHICH = (
    "save it as UTF-8, or name a board's encoding with encoding= (--encoding), as in cp1250"
)
_ACCENTED_WORD = re.compile(r"[A-Za-z]{0,40}[^\x00-\x7f][^\x00-@|]{0,40}")
_LINE_END = re.compile("\r{1,2}\n|[\r\x85\u2028]")
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # Left by pasting from Markdown.
_END_OF_FILE = "\x1a"  # DOS tools append it.
# The parser's time and memory grow with the square of a key's parts. No setting has over 4.
_LONG_KEY = re.compile(
    r"""(?:^|[\[{,])(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){8}""",
    re.MULTILINE,
)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            return _within_limit(file.read(limit + 1), limit)
    except (OSError, ValueError) as error:
        raise FastTTRError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read_text(path: Path, encoding: str | None = None) -> tuple[str, str]:
    data = read_bytes(path)
    with errors_in(path):
        return decode(data, encoding)


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text with plain newlines, and the name of its encoding."""
    import chardet

    size = len(_within_limit(data, MAX_FILE_BYTES)) + 1
    name = (
        encoding or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=size)["encoding"]
    )
    if name is None:
        raise FastTTRError(f"this looks like a binary file. If it is text, {_SAY_WHICH}")
    try:
        text = data.decode(name).replace("\ufeff", "").rstrip(_END_OF_FILE)
    except UnicodeError:
        raise FastTTRError(f"the text is not in {name}; {_SAY_WHICH}") from None
    if not text.strip():
        raise FastTTRError("the file is empty")
    return _CODE_FENCE.sub("", _LINE_END.sub("\n", text)), name.replace("utf", "UTF")


def encoding_doubts(path: Path, text: str, found: str, given: str | None) -> list[str]:
    """The bytes of one 8-bit encoding make sense in the others too."""
    word = None if given or found.startswith("UTF") else _ACCENTED_WORD.search(text)
    if word is None:
        return []
    guess = f"the encoding is ambiguous, and was read as {found}, which gives {quoted(word[0])}"
    return [f"{path}: {guess}. To settle it, {_SAY_WHICH}"]


def _within_limit(data: bytes, limit: int) -> bytes:
    if len(data) > limit:
        raise FastTTRError(f"the file is over the limit of {limit >> 20} MB")
    return data


def toml_values(text: str) -> dict[str, Any]:
    if key := _LONG_KEY.search(text):
        line = text.count("\n", 0, key.end()) + 1
        raise FastTTRError(f"the key on line {line} has too many dots to be a setting")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FastTTRError(f"the TOML is damaged: {error}") from None


def needs(module: str, path: Path) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise FastTTRError(
            f"{path}: reading this format needs the extra 'files': in a clone of fastttr, run "
            'pip install ".[files]"'
        ) from None
