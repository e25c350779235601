import pytest
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client

from annotator.accounts.users import make_administrator
from annotator.knowledge.statements import in_force
from annotator.projects.access import role_of
from annotator.projects.creation import create_project
from annotator.projects.models import Role
from annotator.questions.models import QuestionState
from annotator.team.models import Invitation
from annotator.team.people.invitations import LIFETIME
from annotator.team.people.members import remove_member, set_role
from tests.factories import give_pair, make_images

MEMBERS = "/api/v1/projects/fruit/members/"
ACCOUNT = {"username": "nina", "password": "a long phrase", "again": "a long phrase"}


@pytest.fixture
def invite(browse, owner, url):
    def make(role="annotator"):
        return browse(owner).post(url("invite"), {"role": role}).context["link"]

    return make


@pytest.fixture
def nina(invite):
    Client().post(invite(), ACCOUNT)
    return User.objects.get(username="nina")


def test_members_are_added_changed_listed_and_removed(project, owner, outsider, as_user):
    client = as_user(owner)
    added = client.post(MEMBERS, {"username": "oscar", "role": "annotator"})
    assert (added.status_code, added.json()) == (201, {"username": "oscar", "role": "annotator"})
    assert client.post(MEMBERS, {"username": "oscar", "role": "reviewer"}).status_code == 200
    assert [each["role"] for each in client.get(MEMBERS).json()["results"]] == ["owner", "reviewer"]
    assert client.delete(f"{MEMBERS}oscar/").status_code == 204
    assert role_of(outsider, project) is None


@pytest.mark.parametrize(
    "body", [{}, [], {"username": "nobody", "role": "owner"}, {"username": "olive", "role": "king"}]
)
def test_bad_members_are_refused(project, owner, as_user, body):
    assert as_user(owner).post(MEMBERS, body).status_code == 400


def test_a_project_keeps_its_last_owner(project, owner, reviewer, as_user, browse, url):
    client = as_user(owner)
    assert client.post(MEMBERS, {"username": "olive", "role": "reviewer"}).status_code == 400
    assert client.delete(f"{MEMBERS}olive/").status_code == 400
    assert "only owner" in browse(owner).post(url("remove", owner.pk), follow=True).text
    set_role(project, reviewer, Role.OWNER)
    assert browse(owner).post(url("remove", owner.pk), follow=True).status_code == 200
    assert role_of(owner, project) is None


def test_removal_keeps_answers_and_frees_questions(project, owner, annotator, as_user, browse, url):
    give_pair(annotator, *make_images(project, 6)[:2], True)
    assert as_user(annotator).post("/api/v1/projects/fruit/questions/lease/", {"count": 1}).data
    page = browse(owner).post(url("remove", annotator.pk), follow=True)
    assert "Not a member" in page.text
    assert in_force(project).count() == 1
    assert not project.questions.filter(state=QuestionState.LEASED).exists()


def test_an_invitation_makes_one_account_and_signs_it_in(project, invite, client):
    link = invite("reviewer")
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))
    assert "Fruit" in client.get(link).text
    assert "is taken" in client.post(link, ACCOUNT | {"username": "OLIVE"}).text
    assert client.post(link, ACCOUNT, follow=True).status_code == 200
    assert role_of(User.objects.get(username="nina"), project) == Role.REVIEWER
    assert client.get(link).url == "/projects/fruit/annotate/"
    assert Client().post(link, ACCOUNT | {"username": "late"}).status_code == 410
    assert not User.objects.filter(username="late").exists()


def test_expired_and_withdrawn_invitations_are_dead(invite, client, browse, owner, url):
    expired = invite()
    Invitation.objects.update(expires_at=F("expires_at") - LIFETIME)
    withdrawn = invite()
    browse(owner).post(url("withdraw", Invitation.objects.latest("id").pk))
    assert [client.post(link, ACCOUNT).status_code for link in (expired, withdrawn)] == [410, 410]


def test_trying_your_own_invitation_changes_nothing(project, invite, owner, outsider, browse):
    link = invite()
    browse(owner).post(link)
    browse(outsider).post(link)
    assert [role_of(user, project) for user in (owner, outsider)] == [Role.OWNER, Role.ANNOTATOR]


def test_a_removed_owner_cannot_return_by_invitation(project, invite, owner, reviewer, browse):
    link = invite("owner")
    set_role(project, reviewer, Role.OWNER)
    remove_member(project, owner)
    assert browse(owner).post(link).status_code == 410


def test_the_page_says_when_links_will_not_travel(browse, owner, url, settings):
    assert "--host" in browse(owner).get(url("members")).text
    settings.SAMEKIND_LOCAL_ONLY = False
    assert "--host" not in browse(owner).get(url("members")).text


def reset_link(browse, url, by, person):
    reply = browse(by).post(url("reset", person.pk))
    return reply.context["link"] if reply.status_code == 200 else None


def test_an_owner_resets_an_account_that_their_project_made(browse, url, owner, nina, client):
    link = reset_link(browse, url, owner, nina)
    client.post(link, {"password": "quite another one", "again": "quite another one"})
    assert User.objects.get(pk=nina.pk).check_password("quite another one")


def test_an_owner_cannot_claim_an_account_by_adding_it(browse, url, owner, annotator, admin):
    assert reset_link(browse, url, owner, annotator) is None
    assert reset_link(browse, url, admin, annotator)


@pytest.mark.parametrize("promote", [make_administrator, lambda u: create_project("Own", owner=u)])
def test_rights_elsewhere_end_an_owners_power_to_reset(browse, url, owner, nina, client, promote):
    earlier = reset_link(browse, url, owner, nina)
    promote(nina)
    assert client.get(earlier).status_code == 410
    assert reset_link(browse, url, owner, nina) is None


def test_a_demoted_owners_reset_link_dies(project, browse, url, owner, reviewer, nina, client):
    link = reset_link(browse, url, owner, nina)
    set_role(project, reviewer, Role.OWNER)
    assert client.get(link).status_code == 200
    set_role(project, owner, Role.ANNOTATOR)
    assert client.get(link).status_code == 410


def test_progress_shows_a_persons_own_work_alone(project, annotator, reviewer, browse, url):
    assert "No answers yet" in browse(annotator).get(url("progress")).text
    a, b, c = make_images(project, 3)
    give_pair(annotator, a, b, True, seconds=3, cost=0.25)
    give_pair(annotator, a, c, True, seconds=5, cost=0.25)
    give_pair(reviewer, b, c, True, seconds=60, cost=9)
    page = browse(annotator).get(url("progress"))
    work = page.context["work"]
    assert (work.answer_count, work.seconds_each, work.money_spent) == (2, 4, 0.5)
    assert "$0.50" in page.text and "rita" not in page.text


def test_an_administrator_is_never_said_to_be_out(project, owner, admin, browse, url):
    client, member = browse(owner), {"username": "ada", "role": "annotator"}
    for address in (url("give-role"), url("remove", admin.pk)):
        page = client.post(address, member, follow=True).text
        assert "they can still do all that an owner can" in page
        assert "no longer a member" not in page


def test_a_form_that_is_sent_again_makes_nothing_more(project, owner, browse, url):
    client = browse(owner)
    for drawing in ("first", "first", "second"):
        form = {"csrfmiddlewaretoken": drawing, "role": "annotator", "name": "Birds"}
        for address in (url("invite"), "/account/tokens/", "/new-project/"):
            assert client.post(address, form, follow=True).status_code == 200
    made = project.invitations, owner.tokens, owner.memberships.exclude(project=project)
    assert [each.count() for each in made] == [2, 2, 2]
