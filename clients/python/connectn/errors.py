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


def describe(error: Exception) -> str:
    """The traceback, from where it enters the bot's own code."""
    import traceback  # Here, to keep it from slowing every start.
    entry = error.__traceback__
    while entry and entry.tb_frame.f_globals.get("__package__") == __package__:
        entry = entry.tb_next
    return "".join(traceback.format_exception(type(error), error, entry)).rstrip()


def printable(value: object) -> str:
    """The server's text may reach a terminal."""
    text = str(value)
    return text if text.isprintable() else repr(text)
