"""A number as it appears in a sentence or a table."""

import math


def number(value: float | None) -> str:
    """Three digits, or all that come before the point; empty if there is no value."""
    if value is None or math.isnan(value):
        return ""
    return f"{value:,.0f}" if 99.95 <= abs(value) < 1e9 or value == 0 else f"{value:#.3g}"
