"""The folders of compiled kernels: the user's cache, and the one that a wheel ships.

Each entry is one file, named by a hash of all that went into it. So entries never go stale, and
many processes and versions can share a folder. Each starts with a checksum, because damaged machine
code would crash.
"""

import contextlib
import functools
import hashlib
import os
import time
from pathlib import Path

SHIPPED = Path(__file__).parents[1] / "_compiled"
"""It exists only in a wheel that was built with its kernels."""
ENTRIES = f"*-{'[0-9a-f]' * 20}/*.kernel"
"""It must match no file of the user's own, since the cache can be any folder."""

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_DAY = 24 * 3600
_BYTES_KEPT = 300_000_000


def cache_root() -> Path:
    """The folder in which compiled kernels are saved."""
    chosen = os.environ.get("FASTTTR_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    if chosen:
        return Path(chosen).absolute()
    import platformdirs

    try:
        return platformdirs.user_cache_path("fastttr", appauthor=False, opinion=False)
    except RuntimeError:  # A user without a home is like one whose home is read-only.
        return Path(os.devnull, "no-home")


def read_entry(name: str) -> tuple[Path, bytes] | None:
    """Where an entry lies, and what it holds. None if it is missing or damaged."""
    if found := _read(SHIPPED / name):
        return found
    if found := _read(cache_root() / name):
        with contextlib.suppress(OSError):
            if found[0].stat().st_mtime < time.time() - _DAY:
                os.utime(found[0])  # It is in use, so it must not be cleared away.
    return found


def write_entry(name: str, payload: bytes) -> Path:
    """Raises OSError if the folder does not allow it."""
    path = cache_root() / name
    _clear_away_unused(cache_root())
    # The draft is named like an entry, so that it is cleared away if this process is killed.
    draft = path.with_name(f"draft-{os.urandom(8).hex()}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(hashlib.sha256(payload).digest() + payload)
        return draft.replace(path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _read(path: Path) -> tuple[Path, bytes] | None:
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    checksum, payload = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
    return (path, payload) if checksum == hashlib.sha256(payload).digest() else None


@functools.cache
def _clear_away_unused(root: Path) -> None:
    """Once in each process that saves: drop the least recently used entries past the limit.

    Age alone is no reason: a server's image keeps the dates of the day that it was warmed up.
    """
    entries = []
    for path in root.glob(ENTRIES):
        with contextlib.suppress(OSError):  # Another process may be doing the same.
            entries.append((path.stat().st_mtime, path.stat().st_size, path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > _BYTES_KEPT:
            with contextlib.suppress(OSError):
                path.unlink()
                path.parent.rmdir()  # Only if it is empty now.
