"""Counts single tests in meson's testlog.json files. Meson's own summary counts test programs."""
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TAP_TEST = re.compile(r"^(not )?ok\b *\d* *(?:- )?(.*)$", re.MULTILINE)
TAP_PLAN = re.compile(r"^1\.\.\d+", re.MULTILINE)
TAP_SKIP = re.compile(r"#\s*skip", re.IGNORECASE)


def outcomes(program: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The verdict and the name of each test that one program ran."""
    output, result = program.get("stdout", ""), program["result"]
    tests = TAP_TEST.findall(output)
    is_planned = TAP_PLAN.search(output) is not None
    for failed, name in tests:
        yield "failed" if failed else "skipped" if TAP_SKIP.search(name) else "passed", name

    if result in ("OK", "SKIP"):
        if not tests and not is_planned:
            yield "passed" if result == "OK" else "skipped", "the whole program"
    elif not is_planned or not any(failed for failed, _ in tests):
        # It crashed, hung or leaked, and no test of its own says so.
        yield "failed", f"the whole program ({result}, exit status {program['returncode']})"


def main(logs: list[str]) -> int:
    counts = {"passed": 0, "failed": 0, "skipped": 0}
    for log in logs:
        for program in map(json.loads, Path(log).read_text(errors="replace").splitlines()):
            for verdict, name in outcomes(program):
                counts[verdict] += 1
                if verdict != "passed":
                    print(f"{verdict}: {program['name']}: {name}")
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 0 if counts["passed"] and not counts["failed"] else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
