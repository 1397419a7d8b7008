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


@pytest.fixture(scope="session")
def usa():
    return ttr.load_board("usa")


@pytest.fixture(scope="session")
def europe():
    return ttr.load_board("europe")
