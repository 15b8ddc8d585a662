"""Names and numbers as they appear in messages and labels."""

import difflib
import math
from collections.abc import Iterable

MAX_VALUE_LENGTH = 60  # characters


def format_value(value: object) -> str:
    """Format a value as a study file spells it, with text in quotation marks. A long value is cut short."""
    if isinstance(value, str):
        text = f'"{value}"'
    elif isinstance(value, bool):
        text = str(value).lower()
    else:
        text = repr(value)
    return text if len(text) <= MAX_VALUE_LENGTH else text[: MAX_VALUE_LENGTH - 3] + "..."


def format_names(names: Iterable[str]) -> str:
    """Join names with commas, each in quotation marks."""
    return ", ".join(f'"{name}"' for name in names)


def format_number(value: float) -> str:
    """Format a whole number in full, and any other to six significant digits."""
    return str(int(value)) if abs(value) < 1e15 and value == int(value) else f"{value:.6g}"


def format_measurement(value: float) -> str:
    """Format a measured value to about three significant digits, with a true minus sign."""
    if not math.isfinite(value):
        return "none"
    size = abs(value)
    if size < 0.01:
        text = f"{value:.2g}"
    elif size < 10:
        text = f"{value:.3f}"
    elif 1000 <= size < 1e13:
        rounded = float(f"{value:.4g}")
        text = f"{rounded:,.0f}"
    else:
        text = f"{value:.3g}"
    return text.replace("-", "−")


def describe_unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is not a known `what`, suggest the closest known name, and list them all."""
    names = list(known)
    close = difflib.get_close_matches(name, names, n=1)
    hint = f' Did you mean "{close[0]}"?' if close else ""
    return f"unknown {what} {format_value(name)}.{hint} Allowed: {format_names(names)}."
