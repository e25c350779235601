from annotator.projects.creation import create_project
from annotator.questions.recording import retract
from tests.factories import give_label, give_pair, make_images


def page_of(client, image):
    return client.get(f"/projects/fruit/gallery/{image.pk}/")


def test_the_chain_of_trusted_answers_explains_a_label(project, annotator, publish, client):
    named, middle, end = make_images(project, 3)
    give_label(annotator, named, "apple")
    give_pair(annotator, middle, named, True)
    give_pair(annotator, middle, end, True)
    shortcut = give_pair(annotator, end, named, True)
    retract(give_pair(annotator, named, end, True))
    follows = ("apple", 0.95)
    publish({named: ("apple", 1), middle: follows, end: follows}, [shortcut])

    response = page_of(client, end)
    assert [tile.image for tile in response.context["chain"]] == [end, middle, named]
    assert "Two “same” answers join it to an image named as “apple”" in response.text
    assert [(said.other_id, said.caveat) for said in response.context["history"]] == [
        (named.pk, "Undone"),
        (named.pk, "Disputed"),
        (middle.pk, ""),
    ]


def test_a_prediction_is_called_one(project, publish, client):
    (image,) = make_images(project, 1)
    publish({image: ("plum", 0.62)})
    text = " ".join(page_of(client, image).text.split())
    assert "the model’s prediction, 62% sure" in text


def test_only_owners_are_offered_erasing_and_names_stay_text(project, client, as_user, owner):
    (image,) = make_images(project, 1, path="<i>a</i>.png", subject="p&1")
    as_owner = page_of(as_user(owner), image).text
    assert "Erase this image" in as_owner
    assert "?subject=p%261" in as_owner
    assert "<i>" not in as_owner
    assert "Erase" not in page_of(client, image).text


def test_another_projects_image_is_not_found(project, client):
    (foreign,) = make_images(create_project("Other"), 1)
    assert page_of(client, foreign).status_code == 404
