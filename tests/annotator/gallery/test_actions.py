import pytest

from annotator.gallery import views
from annotator.projects.creation import create_project
from annotator.projects.models import Project
from annotator.questions.models import Answer, Statement
from tests.factories import give_label, give_pair, make_images

GALLERY = "/projects/fruit/gallery/"


@pytest.fixture
def act(client):
    def post(action, images=(), **fields):
        data = {"action": action, "images": [getattr(each, "pk", each) for each in images]}
        response = client.post(f"{GALLERY}act/", data | fields, format="multipart", follow=True)
        (message,) = response.context["messages"]
        return str(message)

    return post


def test_a_label_overrules_an_earlier_one_and_deletes_nothing(
    project, annotator, act, shown, classes
):
    images = make_images(project, 3)
    earlier = give_label(annotator, images[0], "apple")
    assert act("label", images[:2], name="LIME") == "Labelled 2 images as “lime”."
    assert set(shown(label=classes["lime"])) == set(images[:2])
    assert earlier.statements.get().overruled_by is not None


def test_a_new_name_makes_a_class_only_where_allowed_and_confirmed(project, client, act):
    images = make_images(project, 1)
    Project.objects.update(allow_new_classes=True)
    form = {"action": "label", "images": [images[0].pk], "name": "fig"}
    assert "Make the class “fig”" in client.post(f"{GALLERY}act/", form, format="multipart").text
    assert (Answer.objects.count(), project.classes.count()) == (0, 3)
    assert "a new class" in act("name", images, name="fig")
    Project.objects.update(allow_new_classes=False)
    assert "There is no class called “date”" in act("label", images, name="date")
    assert project.classes.count() == 4


def test_exclude_and_bring_back(project, act, shown):
    first, second = make_images(project, 2)
    act("exclude", [first])
    assert shown() == [second]
    act("restore", [first])
    assert len(shown()) == 2


def test_everything_means_what_the_page_showed(project, publish, act, shown, classes):
    images = make_images(project, 3)
    apple, lime = [(name, 0.9) for name in ("apple", "lime")]
    seen = publish(dict(zip(images, [apple, apple, lime], strict=True)))
    publish(dict.fromkeys(images, apple))
    asked = {"everything": "on", "query": f"label={classes['apple']}", "version": seen.pk}
    act("exclude", **asked)
    assert shown() == [images[2]]

    project.versions.filter(pk=seen.pk).update(folder="")
    assert "Select the images again" in act("exclude", **asked)


def test_bad_requests_change_nothing(project, act, monkeypatch):
    monkeypatch.setattr(views, "MOST_AT_ONCE", 2)
    images, foreign = make_images(project, 3), make_images(create_project("Other"), 1)
    assert "Select at least one" in act("label", [], name="fig")
    assert "Select at least one" in act("label", foreign, name="fig")
    assert "needs a name" in act("label", images[:1], name=" ")
    assert "At most 2" in act("label", images, name="fig")
    assert "not understood" in act("label", ["x"], name="fig")
    assert "not understood" in act("burn", images[:1])
    assert (Answer.objects.count(), project.classes.count()) == (0, 3)


def test_it_returns_only_to_this_site(project, client):
    def destination(back):
        return client.post(f"{GALLERY}act/", {"next": back}, format="multipart").url

    assert destination(f"{GALLERY}?order=doubt") == f"{GALLERY}?order=doubt"
    assert destination("//example.com/") == destination("projects:list") == GALLERY


def test_a_group_is_named_once(project, annotator, publish, client, act):
    images = make_images(project, 14)
    for hub, *others in (images[:11], images[11:13]):
        for other in others:
            give_pair(annotator, hub, other, True)
    give_label(annotator, images[13], "lime")
    publish(dict.fromkeys(images, (None, 0.9)))

    def waiting():
        return client.get(f"{GALLERY}groups/").context["groups"]

    (size, tiles), (smaller, _) = waiting()
    assert (size, smaller) == (11, 2)
    act("name", [tile.image for tile in tiles], name="fig")
    assert [size for size, _ in waiting()] == [2]
    # Only the images that the person saw are ruled on; the others follow by their own answers.
    assert Statement.objects.filter(answer__reason="ruling").count() == len(tiles) < 11
