import pytest

from annotator.tables import PathMatcher, TableError

PATHS = ["cats/1.jpg", "dogs/1.jpg", "cats/café (2).JPG", "a.png", "A.png", "twice.png"]


@pytest.fixture
def matcher():
    return PathMatcher([*zip(PATHS, range(6), strict=True), ("twice.png", 6)])


@pytest.mark.parametrize(
    ("written", "image"),
    [
        ("./dogs/1.jpg", 1),
        (" DOGS\\1.JPG ", 1),
        ('"C:\\Users\\me\\photos\\dogs\\1.jpg"', 1),
        ("cafe\u0301 (2).jpg", 2),
        ("dogs/1", 1),
        ("A.png", 4),
        ("s3://bucket/cats/caf%C3%A9%20(2).JPG?signature=x", 2),
        ("/data/local-files/?d=images/cats/1.jpg", 0),
        ("/data/upload/4/07eddf33-café_2.JPG", 2),
    ],
)
def test_a_path_is_found_however_it_is_written(matcher, written, image):
    assert matcher.image(written) == image


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("1.jpg", "could be any of “cats/1.jpg”, “dogs/1.jpg”"),
        ("/data/upload/4/07eddf33-1.jpg", "could be any of"),
        ("a.PNG", "could be any of"),
        ("birds/café (2).JPG", "has no image"),
        ("twice.png", "several different images"),
        (" ", "missing"),
    ],
)
def test_a_path_is_never_guessed(matcher, written, message):
    with pytest.raises(TableError, match=message):
        matcher.image(written)


def test_files_in_different_folders_cannot_both_be_one_image(matcher):
    assert matcher.image("train/cats/1.jpg") == matcher.image("/data/train/cats/1.jpg") == 0
    with pytest.raises(TableError, match="in different folders"):
        matcher.image("test/cats/1.jpg")
