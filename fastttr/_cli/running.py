"""How many games a command plays, and where: on threads, or on a Dask cluster."""

import argparse
import contextlib
import logging
import re
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._cli.bots import running_bots
from fastttr._cli.options import add_number, add_seed, add_threads, add_value
from fastttr._cli.output import notice
from fastttr._cli.progress import progress_bar

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]{1,253}|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})")
_LAST_PORT = 65535
_CONNECT_SECONDS = 3


def add_run_options(parser: argparse.ArgumentParser, default: int, unit: str = "games") -> None:
    """Add --games, or whatever else `unit` says is counted, and how and where to play."""
    about = f"how many to play (default: {default})"
    add_number(parser, f"--{unit}", about, low=1, default=default)
    add_seed(parser, "fixes every game", default=0)
    add_threads(parser)
    add_value(parser, "--scheduler", "ADDRESS", "play on the Dask cluster at tcp://HOST:PORT")


@contextlib.contextmanager
def running(args: argparse.Namespace, unit: str = "games") -> Iterator[dict[str, Any]]:
    """The library's arguments that the flags of `add_run_options` stand for, with a bar."""
    flags = {name: getattr(args, name) for name in (unit, "seed", "threads")}
    with _cluster(args.scheduler) as executor, running_bots(), progress_bar(unit) as progress:
        yield flags | {"executor": executor, "progress": progress}


@contextlib.contextmanager
def _cluster(address: str | None) -> Iterator[Executor | None]:
    """The executor of the scheduler at `address`; None without an address."""
    if address is None:
        yield None
        return
    parts = _ADDRESS.fullmatch(address)
    if not parts or not 0 < int(parts[1]) <= _LAST_PORT:
        raise FastTTRError(f"--scheduler takes tcp://HOST:PORT, not {quoted(address)}")
    try:
        import distributed as dask
    except ImportError:
        raise FastTTRError(
            '--scheduler needs Dask: run pip install ".[dask]" in a clone of fastttr'
        ) from None
    with _quiet_logs(), _connect(dask, address) as client:
        if not client.nthreads():
            notice(f"waiting for a worker to join {address}")
        try:
            yield client.get_executor()
        except dask.KilledWorker:
            raise FastTTRError(f"workers of {address} keep dying in the same games") from None
        except Exception:
            if client.status != "running":
                raise FastTTRError(f"the scheduler at {address} dropped the run") from None
            raise


def _connect(dask: Any, address: str) -> Any:
    import asyncio

    async def ask_who() -> Any:
        security = dask.Security().get_connection_args("client")
        async with dask.rpc(address, connection_args=security) as server:
            return (await server.identity())["type"]

    try:
        # A client would wait for ever on a server that accepts the call and then says nothing.
        if asyncio.run(asyncio.wait_for(ask_who(), _CONNECT_SECONDS)) != "Scheduler":
            raise ValueError("it is part of a cluster, but not its scheduler")
        return dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise FastTTRError(
            f"no Dask scheduler answered at {address} within {_CONNECT_SECONDS} s"
        ) from None
    except Exception as error:  # Missing certificates, or a server that is not Dask.
        raise FastTTRError(f"cannot connect to {address}: {quoted(str(error), 200)}") from None


@contextlib.contextmanager
def _quiet_logs() -> Iterator[None]:
    """Dask logs a traceback for each failure that is about to be reported in one line."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(before)
