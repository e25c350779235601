from pathlib import Path

import pytest

from annotator.core import backends


def test_options_in_the_database_url_win_over_ours():
    url = "postgresql://sam:p%40ss@db.test/kinds?sslmode=require&connect_timeout=3"
    database = backends.database({"DATABASE_URL": url}, Path())
    assert (database["PASSWORD"], database["CONN_HEALTH_CHECKS"]) == ("p@ss", True)
    assert (database["OPTIONS"]["sslmode"], database["OPTIONS"]["connect_timeout"]) == (
        "require",
        3,
    )


@pytest.mark.parametrize(
    "url", ["mysql://sam:secret@db.test/x", "secret", "postgres://s:secret/#@x"]
)
def test_a_wrong_database_url_is_explained_and_not_shown(url):
    with pytest.raises(SystemExit, match="must look like") as caught:
        backends.database({"DATABASE_URL": url}, Path())
    assert "secret" not in str(caught.value)


def test_half_a_bucket_does_not_fall_back_to_the_local_disk():
    with pytest.raises(SystemExit, match="SAMEKIND_S3_BUCKET is not"):
        backends.file_storage({"SAMEKIND_S3_PREFIX": "lab"})
