from django.urls import reverse

from annotator.projects.models import Project


def test_a_project_is_of_classes_unless_it_says_otherwise(as_user, owner):
    client = as_user(owner)
    usual = client.post("/api/v1/projects/", {"name": "Fruit"}, format="json").json()
    lions = {"name": "Lions", "purpose": "individuals"}
    made = client.post("/api/v1/projects/", lions, format="json").json()
    assert (usual["purpose"], usual["question_kinds"]) == ("classes", ["pair", "label"])
    assert (made["purpose"], made["question_kinds"]) == ("individuals", ["pair"])
    refused = client.post("/api/v1/projects/", lions | {"purpose": "lions"}, format="json")
    assert "purpose" in refused.json()


def test_the_form_offers_individuals(browse, owner):
    hidden = {"label_goal": 95, "classes": "lion"}
    browse(owner).post(reverse("guide:new"), {"name": "Lions", "purpose": "individuals"} | hidden)
    made = Project.objects.get(slug="lions")
    assert (made.of_individuals, made.label_goal, made.classes.count()) == (True, None, 0)


def test_individuals_take_no_goal_for_the_labels(as_user, owner, project):
    asked = {"name": "Lions", "purpose": "individuals"}
    replies = [
        as_user(owner).post("/api/v1/projects/", asked | {"label_goal": 0.9}, "json"),
        as_user(owner).patch("/api/v1/projects/fruit/", {"label_goal": 0.9}, "json"),
    ]
    assert all(b"takes no goal" in reply.content for reply in replies)
    assert Project.objects.get().label_goal is None


def test_names_are_asked_for_only_while_the_purpose_is_classes(as_user, owner, project):
    for purpose, kinds in [("classes", ["pair", "label"]), ("individuals", ["pair"])]:
        changed = as_user(owner).patch("/api/v1/projects/fruit/", {"purpose": purpose}, "json")
        assert changed.json()["question_kinds"] == kinds
