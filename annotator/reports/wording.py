"""Figures as a person would say them."""

import math

from training.evaluation.intervals import Estimate

UNKNOWN = "unknown"
MINUTE, HOUR = 60, 3600
# Each unit serves until there is this much of it.
UNITS = (("second", 1, 90), ("minute", MINUTE, 90), ("hour", HOUR, math.inf))


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,g} {noun}" if count == 1 else f"{count:,.10g} {plural or noun + 's'}"


def percent(share: float | None) -> str:
    """Whole points, but never 100% or 0% for a share that is neither."""
    if share is None:
        return UNKNOWN
    if 0.995 <= share < 1 - 1e-9 or 0 < share <= 0.005:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    # Halves go up, as they do in the charts.
    return f"{math.floor(100 * share + 0.5)}%"


def at_least(share: float) -> str:
    """Rounded down, with as many digits as it takes to tell it from 100%."""
    digits = 1 if share < 0.999 else 2
    return f"{math.floor(share * 10 ** (digits + 2) + 1e-6) / 10**digits:g}%"


def span(estimate: Estimate) -> str:
    return f"{percent(estimate.low).removesuffix('%')} to {percent(estimate.high)}"


def with_range(estimate: Estimate) -> str:
    """Such as "84% (75 to 91%)"."""
    return f"{percent(estimate.value)} ({span(estimate)})"


def _unit(seconds: float) -> tuple[str, int]:
    return next((name, size) for name, size, limit in UNITS if seconds / size < limit)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    name, size = _unit(seconds)
    amount = seconds / size
    return counted(round(amount, int(amount < 10 and size != MINUTE)), name)


def roughly(amount: float) -> int:
    """A forecast deserves no more digits than this."""
    step = 1 if amount < 12 else 5 if amount < 100 else 10 ** int(math.log10(amount) - 1)
    return max(1, round(amount / step) * step)


def more_time(low: float, high: float | None = None) -> str:
    """Such as "1 to 3 more hours" or "20 minutes to 2 hours more"."""

    def rough(seconds: float) -> tuple[int, str]:
        name, size = ("hour", HOUR) if seconds >= 0.95 * HOUR else ("minute", MINUTE)
        return roughly(seconds / size), name

    (least, small_unit), (most, unit) = rough(low), rough(low if high is None else high)
    if small_unit != unit:
        return f"{counted(least, small_unit)} to {counted(most, unit)} more"
    upper = counted(most, f"more {unit}")
    if high is None:
        return upper
    return f"about {upper}" if least == most else f"{least:,} to {upper}"


def money(amount: float | None, currency: str, decimals: int = 2) -> str:
    if amount is None:
        return UNKNOWN
    gap = "\N{NO-BREAK SPACE}" if currency[-1:].isalpha() else ""
    return f"{currency}{gap}{amount:,.{decimals}f}"


def rough_money(amount: float | None, currency: str) -> str:
    """For a sentence: whole units from 10 up."""
    return money(amount, currency, 0 if amount and amount >= 10 else 2)


def price(amount: float | None, currency: str) -> str:
    """With enough decimals for one answer."""
    return money(amount, currency, 4 if amount and amount < 0.01 else 3)
