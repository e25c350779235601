import pytest

from annotator.knowledge.statements import in_force
from tests.factories import give_label, give_pair, make_images

CLASSES = "/projects/fruit/classes/"


@pytest.fixture
def post(client, classes):
    def send(name=None, /, **data):
        url = f"{CLASSES}{classes[name]}/" if name else CLASSES
        return client.post(url, data, format="multipart", follow=True)

    return send


def counts(response):
    rows = response.context["rows"]
    return {row.image_class.name: (row.answered, row.inferred, row.predicted) for row in rows}


def test_images_are_counted_by_how_they_got_their_label(project, owner, publish, client):
    images = make_images(project, 4) + make_images(project, 1, excluded=True)
    give_label(owner, images[0], "lime")
    for other in images[1:3]:
        give_pair(owner, images[0], other, True)
    publish(dict.fromkeys(images, ("lime", 1)))
    assert counts(client.get(CLASSES)) == {"apple": (0, 0, 0), "lime": (1, 2, 1), "plum": (0, 0, 0)}


def test_adding_skips_blank_lines_and_known_names(post):
    response = post(names="fig\r\n\r\n lime \r\nfig")
    assert "Added 1 class." in response.text
    assert list(counts(response)) == ["apple", "fig", "lime", "plum"]


def test_no_change_to_a_class_loses_an_answer(project, annotator, post, classes):
    for image, name in zip(make_images(project, 3), classes, strict=True):
        give_label(annotator, image, name)
    post("apple", action="rename", name="pome")
    post("lime", action="merge", into=classes["apple"])
    response = post("plum", action="remove")
    assert counts(response) == {"pome": (2, 0, 0)}
    assert "lime: merged into pome" in response.text
    assert in_force(project).count() == 3


def test_bad_changes_are_explained_and_keep_what_was_typed(post, classes):
    for response, words in [
        (post("apple", action="rename", name="lime"), "Merge the two instead"),
        (post("apple", action="merge", into=classes["apple"]), "two different classes"),
        (post("apple", action="merge", into="x"), "Choose the class"),
        (post(names="fig\n" + "x" * 201), "fig\nxxx"),
    ]:
        assert response.status_code == 400
        assert words in response.text
    assert list(counts(post(names="lime"))) == list(classes)


def test_a_name_that_differs_only_in_case_is_refused_or_pointed_out(project, client):
    def post(address, **form):
        return client.post(address, form, format="multipart", follow=True).text

    page = "/projects/fruit/classes/"
    apple, lime = (f"{page}{each.pk}/" for each in project.classes.current()[:2])
    assert "Renamed" in post(lime, action="rename", name="Lime")
    assert "Merge the two instead" in post(apple, action="rename", name="lime")
    assert "“plum” and “PLUM” differ only in letter case" in post(page, names="fig\nPLUM")
