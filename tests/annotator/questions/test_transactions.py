import pytest
from django.db import transaction

from annotator.asking import transactions


def test_the_turn_passes_on_before_a_worker_is_woken(transactional_db):
    locked = []
    with transactions.atomic_in_turn():
        transaction.on_commit(lambda: locked.append(transactions._writing.locked()))
    assert locked == [False]


def test_the_turn_passes_on_after_a_failure(transactional_db):
    with pytest.raises(ZeroDivisionError), transactions.atomic_in_turn():
        _ = 1 / 0
    assert not transactions._writing.locked()
