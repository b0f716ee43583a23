"""A pytest plugin that reports in TAP, which is how meson counts single tests."""
import sys

reported = 0


def pytest_configure(config):
    # Failed assertions read this option, which the disabled terminal plugin would have defined.
    config.option.verbose = 0


def emit(verdict, name, note=""):
    global reported
    reported += 1
    print(f"{verdict} {reported} {name.replace('#', '')}{note}", flush=True)


def pytest_runtest_logreport(report):
    tell(report, is_result=report.when == "call")


def pytest_collectreport(report):
    tell(report, is_result=False)


def tell(outcome, is_result):
    if outcome.failed:
        emit("not ok", outcome.nodeid)
        print(outcome.longreprtext, outcome.capstdout, outcome.capstderr, file=sys.stderr)
    elif outcome.skipped:
        emit("ok", outcome.nodeid, f" # SKIP {outcome.longrepr[2]}")
    elif is_result:
        emit("ok", outcome.nodeid)


def pytest_sessionfinish():
    print(f"1..{reported}")
