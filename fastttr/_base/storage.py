"""Storing things safely, and reading them back."""

import json
import os
import shutil
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fastttr._base.errors import FastTTRError, quoted

_MAX_JSON_BYTES = 64 << 20


def file_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise FastTTRError(f"expected the path of a file, not {quoted(path)}")
    return Path(os.path.expanduser(os.fsdecode(path)))


def write_atomically(path: str | os.PathLike[str], text: str | Iterable[str]) -> None:
    """Afterwards the file holds either all of `text` or just what it held before."""
    parts = [text] if isinstance(text, str) else text
    write_bytes_atomically(path, (part.encode() for part in parts))


def write_bytes_atomically(path: str | os.PathLike[str], parts: Iterable[bytes]) -> None:
    given = file_path(path)
    try:
        if given.exists() and not given.is_file():  # A device or a pipe must not be replaced.
            with given.open("wb") as file:
                file.writelines(parts)
            return
        target = Path(os.path.realpath(given))
        draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with draft.open("xb") as file:
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise FastTTRError(f"cannot write {given}: {reason}") from None


def read_json(path: str | os.PathLike[str]) -> Any:
    given = file_path(path)
    try:
        with given.open("rb") as file:
            return json.loads(file.read(_MAX_JSON_BYTES))
    except OSError as error:
        raise FastTTRError(f"cannot read {given}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise FastTTRError(f"{given} is damaged, or is not JSON: {error}") from None


def stored_fields(values: object, what: str, version: int, keys: Iterable[str]) -> dict[str, Any]:
    """The named fields of something that was stored in this format, or an earlier one."""
    if not isinstance(values, Mapping) or type(values.get("format")) is not int:
        raise FastTTRError(f"this is not a stored {what}: it has no format number")
    if not 1 <= values["format"] <= version:
        newer = "; a newer fastttr wrote it" if values["format"] > version else ""
        raise FastTTRError(
            f"this {what} has format {quoted(values['format'])}, and this release reads "
            f"{'format' if version == 1 else 'formats up to'} {version}{newer}"
        )
    try:
        return {key: values[key] for key in keys}
    except KeyError as error:
        raise FastTTRError(f"this {what} is damaged: {error} is missing") from None
