"""What test_processes.py shares with other tests."""

import os
import signal
import subprocess

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")
SETUP = """
import fastttr as ttr
usa = ttr.load_board("usa")
"""


def interrupt(command, stream, **env):
    """Press Ctrl-C after the first line on `stream`; return that line, the status and stderr."""
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | env,
        text=True,
        # A test run in the background would pass on its own deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            line = getattr(process, stream).readline()
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=20)[1]
        finally:
            process.kill()
    return line, process.returncode, errors
