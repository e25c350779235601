import pytest

from annotator.asking.kinds import KINDS
from tests.factories import make_images


class Desk:
    """One person at the API."""

    def __init__(self, client, project):
        self.client, self.project = client, project

    def lease_reply(self, count=1):
        url = f"/api/v1/projects/{self.project.slug}/questions/lease/"
        response = self.client.post(url, {"count": count})
        assert response.status_code == 200, response.content
        return response.json()

    def lease(self, count=1):
        return self.lease_reply(count)["questions"]

    def put(self, question, **body):
        url = f"/api/v1/questions/{question['id']}/answer/"
        return self.client.put(url, {"duration_ms": 1500} | body)

    def undo(self, question, **body):
        return self.client.delete(f"/api/v1/questions/{question['id']}/answer/", body)

    def work(self, count, name="apple"):
        """Answer that many questions, or until there are none, and return them."""
        done = []
        while len(done) < count and (questions := self.lease(min(10, count - len(done)))):
            for question in questions:
                reply = dict([KINDS[question["kind"]].reply(name, matches=[])])
                assert self.put(question, **reply).status_code == 200
            done += questions
        return done


@pytest.fixture
def desk_of(as_user, project):
    return lambda user: Desk(as_user(user), project)


@pytest.fixture
def desk(desk_of, owner):
    return desk_of(owner)


@pytest.fixture
def pool(project):
    return make_images(project, 60)


@pytest.fixture
def configure(project):
    def change(**fields):
        type(project).objects.filter(pk=project.pk).update(**fields)
        project.refresh_from_db()

    return change
