"""Holds what today's code gives against what a release gave."""

import csv

import pytest


def read_csv(text):
    def value(cell):
        try:
            return float(cell) if len(cell) < 20 else cell
        except ValueError:
            return cell

    rows = csv.DictReader(text.splitlines())
    return [{name: value(cell) for name, cell in row.items()} for row in rows]


def assert_holds(found, recorded, place="", tolerance=2e-3):
    """Today's may have more fields, and another machine may round the last digits otherwise."""
    if isinstance(recorded, dict):
        assert isinstance(found, dict), f"{place} is now {found!r}"
        for name, value in recorded.items():
            assert name in found, f"{place}.{name} is gone"
            assert_holds(found[name], value, f"{place}.{name}", tolerance)
    elif isinstance(recorded, list):
        assert isinstance(found, list), f"{place} is now {found!r}"
        assert len(found) == len(recorded), f"{place} had {len(recorded)} items, not {len(found)}"
        for number, pair in enumerate(zip(found, recorded, strict=True)):
            assert_holds(*pair, f"{place}[{number}]", tolerance)
    else:
        expected = pytest.approx(recorded, abs=tolerance) if type(recorded) is float else recorded
        assert found == expected, f"{place} was {recorded!r}, and is now {found!r}"
