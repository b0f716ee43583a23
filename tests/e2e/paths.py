"""Where the tests find the source, the built programs and the outside reference data."""
import os
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CONNECTN_BUILD", SOURCE / "build")).resolve()
DATA = SOURCE.parent / "shared" / "data"

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")


def program(name):
    """The path of connectn-NAME in the build."""
    folder = "server" if name == "server" else f"clients/{name}"
    return str(BUILD / folder / f"connectn-{name}")
