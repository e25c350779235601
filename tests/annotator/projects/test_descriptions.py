from annotator.projects.models import Project, Tally

API = "/api/v1/projects/"


def described(client, slug="fruit"):
    classes = client.get(f"{API}{slug}/classes/").json()["results"]
    return {each["name"]: each["description"] for each in classes if each["description"]}


def test_descriptions_are_set_cleaned_and_removed_by_api(owner, as_user):
    client = as_user(owner)
    new = {"name": "Nuts", "classes": ["pecan"], "class_descriptions": {"pecan": " long\n nut "}}
    assert client.post(API, new, "json").status_code == 201
    assert described(client, "nuts") == {"pecan": "long nut"}

    def revisions_after(descriptions, **others):
        before = Tally.objects.get().evidence_revision
        reply = client.patch(f"{API}nuts/", {"class_descriptions": descriptions} | others, "json")
        assert reply.status_code == 200
        return Tally.objects.get().evidence_revision - before

    assert revisions_after({"cob": "round"}, classes=["pecan", "cob"])
    assert described(client, "nuts") == {"pecan": "long nut", "cob": "round"}
    assert not revisions_after({"cob": "round"})
    assert revisions_after({"pecan": ""})
    assert described(client, "nuts") == {"cob": "round"}


def test_a_bad_description_changes_nothing(project, owner, as_user):
    client = as_user(owner)
    for bad in ({"yam": "x"}, {"lime": "x" * 301}, {"lime": "a\x07"}, {"lime": None}, {"\0": "x"}):
        sent = {"name": "Other", "classes": ["apple", "lime", "plum"]}
        sent["class_descriptions"] = {"plum": "dark"} | bad
        assert client.patch(f"{API}fruit/", sent, "json").status_code == 400
        assert client.post(API, sent, "json").status_code == 400
    assert Project.objects.get().name == "Fruit" and described(client) == {}


def test_the_pages_edit_and_show_it_but_not_to_a_private_projects_annotators(
    project, reviewer, annotator, as_user
):
    Project.objects.update(private=True)
    page = f"/projects/fruit/classes/{project.classes.get(name='lime').pk}/"
    sent = {"action": "describe", "description": "<b>zesty</b>"}
    assert "&lt;b&gt;zesty" in as_user(reviewer).post(page, sent, "multipart", follow=True).text
    assert 'value="&lt;b&gt;zesty' in as_user(reviewer).get(page).text
    client = as_user(annotator)
    for url in (API, f"{API}fruit/", f"{API}fruit/classes/", page, "/projects/fruit/annotate/"):
        assert "zesty" not in client.get(url).text
