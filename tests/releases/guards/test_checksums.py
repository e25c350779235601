"""A recorded release cannot be altered unnoticed, or recorded again."""

import shutil

import pytest

from tests.releases import checksums, record


def add_release(root, version):
    (root / version / "data").mkdir(parents=True)
    for name in ("one", "data/two"):
        (root / version / name).write_text(name)
    checksums.add(version, root)


@pytest.fixture
def root(tmp_path):
    (tmp_path / checksums.LIST).touch()
    add_release(tmp_path, "1.0")
    return tmp_path


def test_each_difference_is_named(root):
    assert checksums.differences(root) == []
    (root / "1.0/one").write_text("other")
    (root / "1.0/data/two").rename(root / "1.0/data/.three")
    assert checksums.differences(root) == [
        "1.0/data/.three was added",
        "1.0/data/two was removed",
        "1.0/one was changed",
    ]


def test_a_later_release_does_not_bless_a_change(root):
    (root / "1.0/one").write_text("other")
    add_release(root, "1.0.1")
    with pytest.raises(ValueError, match="already has"):
        checksums.add("1.0", root)
    assert checksums.differences(root) == ["1.0/one was changed"]


def test_the_recorder_refuses_a_release_that_exists_or_once_did(root):
    record.refuse_if_recorded("1.1", root)
    (root / "1.1").mkdir()
    shutil.rmtree(root / "1.0")
    for version in ("1.0", "1.1"):
        with pytest.raises(SystemExit, match="already recorded"):
            record.refuse_if_recorded(version, root)


def test_the_recorder_refuses_before_it_does_anything(monkeypatch):
    monkeypatch.setattr(record.tomllib, "loads", lambda text: {"project": {"version": "0.1.0"}})
    monkeypatch.setattr(record, "_start_django", lambda home: pytest.fail("It began to record."))
    with pytest.raises(SystemExit, match="already recorded"):
        record.main()
