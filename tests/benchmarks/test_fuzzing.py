"""The readers' properties, on the first seeds of the longer run."""

from random import Random

import pytest

from benchmarks.fuzzing import archives, boxes, folders, tables
from tests.capped import capped

CHECKS = (*tables.CHECKS, *folders.CHECKS, *archives.CHECKS, *boxes.CHECKS)


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_a_property_holds(check, tmp_path):
    with capped(seconds=30):
        for seed in range(150):
            check(Random(seed), tmp_path)
