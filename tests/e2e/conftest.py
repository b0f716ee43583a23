"""Fixtures. $CONNECTN_TEST_STORE (sqlite, memory or redis) picks the store that `server` uses."""
import contextlib
import resource

import pytest

from harness import STORE, Cluster, Redis, Server

STORES = ("sqlite", "memory", "redis")
DESELECTED = pytest.StashKey()


def pytest_configure(config):
    if STORE not in STORES:
        raise pytest.UsageError(f"CONNECTN_TEST_STORE must be one of {STORES}, not {STORE!r}")
    config.addinivalue_line("markers", "stores(*names): the test makes sense only on these stores")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))


def pytest_collection_modifyitems(config, items):
    def applies(item):
        if STORE != "sqlite" and "start_server" not in item.fixturenames:
            return False  # It does not depend on the store, so once is enough.
        return all(STORE in marker.args for marker in item.iter_markers("stores"))

    config.stash[DESELECTED] = [item for item in items if not applies(item)]
    config.hook.pytest_deselected(items=config.stash[DESELECTED])
    items[:] = filter(applies, items)


def pytest_sessionfinish(session, exitstatus):
    # A file whose tests are all for other stores has not failed.
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and session.config.stash.get(DESELECTED, 0):
        session.exitstatus = pytest.ExitCode.OK


@pytest.fixture
def running():
    """running(Server(...)) or running(Redis(...)) starts it, and stops it after the test."""
    with contextlib.ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def start_server(running):
    """start_server(*flags) is a server on the chosen store: with Redis, two nodes of a Cluster."""

    def start(*flags):
        if STORE == "redis":
            redis = running(Redis())
            return Cluster(redis, [running(Server("--redis", redis.url, *flags)) for _ in range(2)])
        return running(Server(*flags, *(["--no-store"] if STORE == "memory" else [])))

    return start


@pytest.fixture
def server(start_server):
    return start_server()
