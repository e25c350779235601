import pytest
from django.core.files.storage import default_storage

from annotator.gallery import selection
from annotator.images.models import Image, ImageRole
from annotator.knowledge.predictions import PREDICTIONS_FILE
from annotator.projects.access import Access
from annotator.projects.models import Role
from annotator.questions.decisions import merge_classes, remove_class
from tests.factories import give_label, give_pair, make_images

GALLERY = "/projects/fruit/gallery/"


@pytest.fixture
def images(project, owner, publish):
    images = make_images(project, 6)
    give_label(owner, images[0], "apple")
    give_pair(owner, images[0], images[1], True)
    give_pair(owner, images[4], images[5], True)
    verdicts = [
        ("apple", 1.0),
        ("apple", 0.97),
        ("apple", 0.6),
        ("lime", 0.4),
        (None, 0.8),
        (None, 0.7),
    ]
    publish(dict(zip(images, verdicts, strict=True)))
    return images


def test_each_filter_and_their_combination(images, shown, classes):
    def found(**query):
        return sorted(map(images.index, shown(**query)))

    assert found() == [0, 1, 2, 3, 4, 5]
    assert found(label=classes["apple"]) == [0, 1, 2]
    assert found(label="none") == [4, 5]
    assert found(state="inferred") == [1]
    assert found(state="predicted") == [2, 3]
    assert [found(confidence=band) for band in ("low", "medium", "high")] == [[3], [2], [0, 1]]
    assert found(group=images[4].pk) == [4, 5]
    assert found(group=images[3].pk) == [3]
    assert found(path="PHOTO-3") == [3]
    assert found(path="%") == []
    assert found(label=classes["apple"], path="photo-2") == [2]
    assert list(map(images.index, shown(order="doubt"))) == [3, 2, 5, 4, 1, 0]


def test_excluded_images_show_only_on_request(images, shown, classes):
    Image.objects.filter(pk=images[0].pk).update(excluded=True)
    assert images[0] not in shown() + shown(label=classes["apple"])
    assert shown(state="excluded") == shown(state="excluded", order="doubt") == [images[0]]


@pytest.mark.parametrize("query", [{}, {"state": "predicted"}, {"order": "doubt"}])
def test_pages_cover_every_image_once(project, publish, client, monkeypatch, query):
    monkeypatch.setattr(selection, "PAGE_SIZE", 4)
    images = make_images(project, 12)
    publish({each: ("lime", n % 2 / 2) for n, each in enumerate(images)})
    pages, after = [], ""
    while after is not None:
        page = client.get(GALLERY, query | {"after": after}).context["page"]
        pages.append(page)
        after = page.after
    assert [(len(page.images), page.total) for page in pages] == [(4, 12)] * 3
    assert {image for page in pages for image in page.images} == set(images)


def test_a_label_shows_before_the_next_round(images, project, annotator, shown, classes):
    (unseen,) = make_images(project, 1)
    give_label(annotator, images[3], "plum")
    give_label(annotator, unseen, "plum")
    assert set(shown(label=classes["plum"], state="answered")) == {images[3], unseen}
    assert shown(label=classes["lime"]) == []


def test_labels_follow_merges_and_removals_at_once(images, project, owner, shown, classes):
    access, (apple, lime, plum) = Access(project, owner, Role.OWNER), project.classes.current()
    merge_classes(access, apple, plum)
    remove_class(access, lime)
    assert set(shown(label=classes["plum"])) == set(images[:3])
    assert set(shown(label="none")) == set(images[3:])


def test_a_confusion_cell_is_judged_by_its_own_version(project, publish, annotator, shown, classes):
    right, wrong, unlabelled = make_images(project, 3, ImageRole.AUDIT)
    give_label(annotator, right, "apple")
    give_label(annotator, wrong, "apple")
    apple, lime = [(name, 0.9) for name in ("apple", "lime")]
    old = publish({right: apple, wrong: lime, unlabelled: lime})
    publish({right: apple, wrong: apple, unlabelled: apple})
    cell = {"truth": classes["apple"], "predicted": classes["lime"]}
    assert shown(**cell, version=old.pk) == [wrong]
    assert shown(**cell) == []
    assert set(shown(truth=classes["apple"])) == {right, wrong}


def test_a_damaged_version_gives_way_to_the_one_before(images, publish, shown, classes):
    newest = publish({images[0]: ("plum", 1)})
    default_storage.delete(f"{newest.folder}/{PREDICTIONS_FILE}")
    assert set(shown(label=classes["apple"])) == set(images[:3])


@pytest.mark.parametrize(
    "query",
    ["label=999", "state=x", "after=x", f"group={10**30}", "path=%00", "predicted=none&version=99"],
)
def test_a_bad_filter_is_explained(images, client, query):
    response = client.get(f"{GALLERY}?{query}")
    assert response.status_code == 400
    assert "This filter cannot be used" in response.text
