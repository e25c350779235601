import csv
from io import StringIO

import pytest
from django.core.management import call_command

from annotator.projects.creation import create_project
from tests.factories import run_jobs

API = "/api/v1/projects/fruit"


def command(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


class Team:
    """The API, as the project's owner uses it."""

    def __init__(self, client, project):
        self.client, self.project = client, project

    def listed(self, route):
        found, url = [], f"{API}/{route}"
        while url:
            page = self.client.get(url).json()
            found, url = found + page["results"], page["next"]
        return found

    def groups(self):
        return {each["id"]: each["group"] for each in self.listed("image-groups/?limit=40")}

    def names(self):
        return {each["number"]: each["name"] for each in self.listed("groups/?limit=2")}

    def fruit(self):
        return {image.pk: image.path.split("/")[0] for image in self.project.images.all()}

    def of(self, name):
        return sorted(pk for pk, fruit in self.fruit().items() if fruit == name)

    def edit(self, action, status=201, **given):
        reply = self.client.post(f"{API}/group-edits/", {"action": action, **given}, "json")
        assert reply.status_code == status, reply.json()
        return reply.json()

    def lease(self, count=20):
        return self.client.post(f"{API}/questions/lease/", {"count": count}, "json").json()

    def work(self):
        """Answers truly until nothing is left to ask, and returns the questions."""
        fruit, asked = self.fruit(), []
        while questions := self.lease()["questions"]:
            for question in questions:
                first, *others = (image["id"] for image in question["images"])
                matches = [other for other in others if fruit[other] == fruit[first]]
                replies = {"pair": {"same": bool(matches)}, "grid": {"matches": matches}}
                reply = replies.get(question["kind"], {"classes": [fruit[first]]})
                url = f"/api/v1/questions/{question['id']}/answer/"
                assert self.client.put(url, reply | {"duration_ms": 1}, "json").status_code == 200
            asked += questions
            assert len(asked) < 200
            run_jobs()
        return asked

    def is_right(self):
        groups, fruit = self.groups(), self.fruit()
        return len({(groups[pk], fruit[pk]) for pk in groups}) == len(set(groups.values())) == 3


@pytest.fixture
def project(owner):
    return create_project("Fruit", owner=owner, purpose="individuals", seed=1, image_size=32)


@pytest.fixture
def team(project, owner, as_user, photos):
    command("import_images", project.slug, photos)
    run_jobs()
    return Team(as_user(owner), project)


@pytest.fixture
def sorted_team(team):
    """With one group for each fruit."""
    groups = team.groups()
    for name in ("apple", "lime", "plum"):
        if len(numbers := {groups[pk] for pk in team.of(name)}) > 1:
            team.edit("merge", groups=list(numbers))
    run_jobs()
    assert team.is_right()
    return team
