import pytest

from annotator.tables.votes import read_votes


def test_votes_are_matched_by_path_and_by_class_name(tmp_path):
    table = tmp_path / "votes.csv"
    table.write_text("file,dog,cat\ntest/cat/1.png,9,9\ntrain/cat/1.png,1,4\ntrain/dog/1.png,5,0\n")
    votes = read_votes(table, ["cat/1.png", "dog/1.png", "dog/2.png"], ["cat", "dog"])
    assert votes.tolist() == [[4, 1], [0, 5], [0, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "file,cat\ncat/1.png,x",
        "file,cow\ncat/1.png,1",
        "file,cat\ncat/1.png,-1",
        "file,cat\n2.png,1",
        "file,cat,CAT\ncat/1.png,1,2",
    ],
)
def test_a_bad_table_of_votes_is_named_in_the_error(tmp_path, text):
    (tmp_path / "votes.csv").write_text(text)
    with pytest.raises(ValueError, match=r"votes\.csv"):
        read_votes(tmp_path / "votes.csv", ["cat/1.png"], ["cat"])


@pytest.mark.parametrize(
    "text",
    [
        "file,cat,dog\ncat/cafe\u0301.png,4,0\n",
        "Votes of May\n\nDOG;Cat;File;Note\n;4;cat\\café.png;checked\n",
    ],
)
def test_votes_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "votes.csv").write_text(text, encoding="utf-8")
    assert read_votes(tmp_path / "votes.csv", ["cat/café.png"], ["cat", "dog"]).tolist() == [[4, 0]]
