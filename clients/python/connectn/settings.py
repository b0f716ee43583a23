"""Settings, made whole from the environment and the defaults."""
from __future__ import annotations

import os
from typing import NamedTuple

from .errors import SettingsError

_FLAGS = {"0": False, "false": False, "no": False, "off": False,
          "1": True, "true": True, "yes": True, "on": True}


class Address(NamedTuple):
    host: str
    port: int
    tls: bool
    ca_file: str | None


def setting(given: str | None, variable: str) -> str | None:
    """Empty text counts as none, so that `CONNECTN_ROOM= ./bot` does what it seems to."""
    return (os.environ.get(f"CONNECTN_{variable}") if given is None else given) or None


def find_address(host: str | None, port: int | None, tls: bool, ca_file: str | None) -> Address:
    ca_file = setting(ca_file, "CA_FILE")
    flag = setting(None, "TLS") or "0"
    if flag.lower() not in _FLAGS:
        raise SettingsError(f"CONNECTN_TLS must be 1 or 0, not {flag!r}")
    tls = tls or _FLAGS[flag.lower()] or ca_file is not None

    source = "CONNECTN_PORT" if port is None else "the port"
    digits = setting(None if port is None else str(port), "PORT") or ("4005" if tls else "4004")
    if not digits.isdecimal() or not 1 <= int(digits) <= 65535:
        raise SettingsError(f"{source} must be a number from 1 to 65535, not {digits!r}")
    return Address(setting(host, "HOST") or "localhost", int(digits), tls, ca_file)
