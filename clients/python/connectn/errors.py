"""What can go wrong."""
from __future__ import annotations


class Error(Exception):
    """Play cannot go on. `code` is the protocol's, if the server refused a request."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class SettingsError(Error):
    """An argument or an environment variable is bad."""


class Trouble(Exception):
    """The connection is of no more use, but a later one may be."""

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


def printable(value: object) -> str:
    """The server's text may reach a terminal."""
    text = str(value)
    return text if text.isprintable() else repr(text)
