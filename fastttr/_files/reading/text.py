"""A file's bytes as text."""

import codecs
import re
from pathlib import Path

from fastttr._base.errors import FastTTRError

MAX_FILE_BYTES = 64 << 20

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = (b"xl/", b"opendocument.spreadsheet", b"Index/Document.iwa")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
_LINE_END = re.compile("\r{1,2}\n|[\r\x85\u2028]")
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # Left by pasting from Markdown.
_SAMPLE = 4096
_END_OF_FILE = "\x1a"  # DOS tools append it.


def read_text(path: Path) -> tuple[str, str]:
    """A file's text with plain newlines, and the name of its encoding."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise FastTTRError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    try:
        return decode(data)
    except FastTTRError as error:
        raise FastTTRError(f"{path}: {error}") from None


def decode(data: bytes) -> tuple[str, str]:
    if len(data) > MAX_FILE_BYTES:
        raise FastTTRError(f"the file is over the limit of {MAX_FILE_BYTES >> 20} MB")
    if data.startswith(_OLD_EXCEL) or (data.startswith(_ZIP) and _holds_sheets(data)):
        raise FastTTRError("this is a spreadsheet workbook; save the sheet as CSV")
    if data.startswith(_ZIP):
        raise FastTTRError("this is a zip archive or a workbook; unpack it, or save it as CSV")
    try:
        text, encoding = _decode(data)
    except UnicodeDecodeError:
        text, encoding = "\x00", ""
    text = text.replace("\ufeff", "").rstrip(_END_OF_FILE)
    if _CONTROL.search(text):
        raise FastTTRError("this is a binary file, not text in UTF-8, UTF-16 or Windows-1252")
    if not text.strip():
        raise FastTTRError("the file is empty")
    return _CODE_FENCE.sub("", _LINE_END.sub("\n", text)), encoding


def _holds_sheets(data: bytes) -> bool:
    return any(part in data for part in _WORKBOOK_PARTS)


def _decode(data: bytes) -> tuple[str, str]:
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return data.decode(codec), codec.upper()
    # Without a mark, UTF-16 shows by the zero half of every separator and digit.
    even, odd = data[:_SAMPLE:2].count(0), data[1:_SAMPLE:2].count(0)
    if max(even, odd) > max(4 * min(even, odd), min(len(data), _SAMPLE) // 20):
        return data.decode("utf-16-be" if even > odd else "utf-16-le"), "UTF-16"
    try:
        return data.decode("utf-8"), "UTF-8"
    except UnicodeDecodeError:
        # Line by line, since a file that two editors touched can hold both.
        return "".join(map(_decode_line, data.splitlines(keepends=True))), "Windows-1252"


def _decode_line(line: bytes) -> str:
    try:
        return line.decode("utf-8")
    except UnicodeDecodeError:
        return line.decode("cp1252")
