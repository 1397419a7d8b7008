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

# From cold, most of a run is compiling. Each of these groups goes to one of the two workers, so
# that no kernel is compiled twice. The other tests come after them, and find the cache warm.
COMPILING_GROUPS = {
    "queries": """paths tickets twins draws networks choice_queries scores jit
        best_network best_play_search solver_rules crew_solver""",
    "games": """engine map_rules rule_mistakes rules guess jit_games act bots bot_choices
        bot_helpers expert hints rl simulate start own_bots study_styles draw_advice review""",
}

# These start processes or play long games. `make test-slow` runs them.
SLOW = """servers processes clusters runtime prompt stopping docs signature reading large_hands
    simulate_command crew_conditions crew_missions"""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # The servers' warm-up starts from nothing in any case, and shares what it compiles.
    items.sort(key=lambda item: item.path.stem != "test_servers")
    for item in items:
        module = item.path.stem.removeprefix("test_")
        if module in SLOW.split():
            item.add_marker(pytest.mark.slow)
        for group, modules in COMPILING_GROUPS.items():
            if module in modules.split():
                item.add_marker(pytest.mark.xdist_group(group))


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
