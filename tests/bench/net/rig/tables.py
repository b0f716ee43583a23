"""Markdown output."""
from collections.abc import Iterable, Sequence


def number(value: float) -> str:
    """Three significant digits, or all of the whole ones."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def print_row(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_head(title: str, headings: Sequence[str], text_columns: int = 1) -> None:
    """The first columns hold text, and the rest figures."""
    print(f"\n### {title}\n")
    print_row(headings)
    print("|" + "---|" * text_columns + "--:|" * (len(headings) - text_columns))
