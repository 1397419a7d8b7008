import signal

import pytest
from hypothesis import HealthCheck, settings

import fastttr as ttr

settings.register_profile(
    "seeded",
    max_examples=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A job that a shell starts in the background ignores Ctrl-C, and several tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _own_data_folder(tmp_path_factory):
    """No test, nor any process that one starts, leaves a spare save among the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FASTTTR_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def usa():
    return ttr.load_board("usa")


@pytest.fixture(scope="session")
def europe():
    return ttr.load_board("europe")
