from ipaddress import ip_address

import pytest
from django.core.management import call_command
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from annotator.image_imports.job_kinds import IMPORT
from annotator.image_imports.starting import start_import
from annotator.integrations.models import Delivery, Webhook
from annotator.integrations.webhooks.addresses import is_public
from annotator.integrations.webhooks.sending import WAITS, send_what_is_due
from annotator.projects.changes import change_settings
from tests.annotator.goal.studio import Studio
from tests.factories import make_images, run_jobs, write_photos

URL = "/api/v1/projects/fruit/webhooks/"


@pytest.fixture
def api(project, admin, as_user):
    return as_user(admin)


@pytest.fixture
def webhook(api, receiver):
    return api.post(URL, {"url": receiver.url, "allow_private": True}).json()


def log(api, webhook):
    return api.get(f"{URL}{webhook['id']}/deliveries/").json()["results"]


def later():
    Delivery.objects.exclude(next_try_at=None).update(next_try_at=timezone.now())
    send_what_is_due()


def test_a_test_message_passes_the_specifications_own_check(api, webhook, receiver):
    assert "secret" not in api.get(URL).json()["results"][0]
    api.post(f"{URL}{webhook['id']}/test/")
    assert not receiver.received
    send_what_is_due()
    ((path, headers, body),) = receiver.received
    message = Verifier(webhook["secret"]).verify(body, headers)
    assert (path, message["type"], message["data"]) == (
        "/in?key=1",
        "webhook.test",
        {"project": "fruit"},
    )
    assert [(each["state"], each["status_code"]) for each in log(api, webhook)] == [
        ("delivered", 204)
    ]


def test_each_event_is_told_once(project, api, webhook, receiver, tmp_path):
    studio = Studio(project, api, tmp_path, count=60, hourly_rate=10, label_goal=0.8)
    studio.work()
    send_what_is_due()
    events = receiver.events()
    assert set(events) == {"model.created", "goal.met", "certificate.issued", "project.finished"}
    assert events["certificate.issued"]["accuracy_low"] == studio.certificate()["accuracy_low"]
    assert events["model.created"]["number"] == project.versions.latest("number").number

    change_settings(project, {"budget": 0.01})
    for _ in range(2):
        send_what_is_due()
    assert len(receiver.received) == 1
    assert receiver.events()["budget.spent"]["budget"] == 0.01


def test_an_import_is_told_but_not_one_from_before(project, api, receiver, tmp_path):
    def import_photos(count):
        start_import(project, write_photos(tmp_path / str(count), count, seed=count))
        run_jobs(IMPORT)

    import_photos(1)
    api.post(URL, {"url": receiver.url, "allow_private": True, "events": ["import.done"]})
    import_photos(2)
    send_what_is_due()
    send_what_is_due()
    assert len(receiver.received) == 1
    assert receiver.events()["import.done"]["added"] == 6


def test_the_command_that_imports_answers_is_told_too(project, api, receiver, tmp_path):
    api.post(URL, {"url": receiver.url, "allow_private": True, "events": ["import.done"]})
    (table := tmp_path / "labels.csv").write_text(
        f"path,class\n{make_images(project, 1)[0].path},lime"
    )
    for flags in (["--dry-run"], []):
        call_command("import_answers", project.slug, table, *flags)
    send_what_is_due()
    assert len(receiver.received) == 1
    told = receiver.events()["import.done"]
    assert (told["of"], told["state"], told["added"]) == ("answers", "done", 1)


@pytest.mark.parametrize("status", [500, 302])
def test_nothing_is_lost_while_the_receiver_fails(api, webhook, receiver, status):
    receiver.status = status
    api.post(f"{URL}{webhook['id']}/test/")
    send_what_is_due()
    send_what_is_due()
    assert len(receiver.received) == 1
    for _ in range(len(WAITS) + 1):
        later()
    (entry,) = log(api, webhook)
    assert (entry["state"], entry["attempts"], str(status) in entry["error"]) == (
        "failed",
        11,
        True,
    )

    receiver.status = 200
    api.post(f"{URL}{webhook['id']}/retry/")
    send_what_is_due()
    assert log(api, webhook)[0]["state"] == "delivered"
    assert {headers["webhook-id"] for _, headers, _ in receiver.received} == {entry["message_id"]}


def test_a_receiver_that_is_gone_switches_it_off(api, webhook, receiver):
    receiver.status = 410
    api.post(f"{URL}{webhook['id']}/test/")
    send_what_is_due()
    assert api.get(URL).json()["results"][0]["active"] is False


def test_a_receiver_that_is_down_is_named_as_such(api, webhook, receiver):
    receiver.shutdown()
    receiver.server_close()
    api.post(f"{URL}{webhook['id']}/test/")
    send_what_is_due()
    (entry,) = log(api, webhook)
    assert (entry["state"], entry["error"]) == ("waiting", "Nothing is listening at that address.")


def test_only_an_administrator_allows_a_private_address(project, owner, as_user, receiver):
    client = as_user(owner)
    refused = client.post(URL, {"url": receiver.url})
    assert (refused.status_code, "only an administrator" in refused.text) == (400, True)
    assert client.post(URL, {"url": receiver.url, "allow_private": True}).status_code == 403

    # As if its name had pointed to a public address when it was added.
    webhook = Webhook.objects.create(project=project, url=receiver.url)
    client.post(f"{URL}{webhook.pk}/test/")
    send_what_is_due()
    assert not receiver.received
    assert "private address" in webhook.deliveries.get().error


def test_private_addresses_are_known_in_every_spelling():
    private = ["10.1.2.3", "169.254.0.9", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1", "fd00::1"]
    wrapped = ["::ffff:127.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::a00:1"]
    assert not any(is_public(ip_address(each)) for each in private + wrapped)
    assert all(is_public(ip_address(each)) for each in ["11.0.0.1", "2a00::1", "64:ff9b::b00:1"])


@pytest.mark.parametrize(
    "url",
    [
        "hooks",
        "ftp://127.0.0.1/",
        "http://",
        "http://127.0.0.1:99999",
        "http://a b",
        "http://u:p@127.0.0.1/",
    ],
)
def test_a_wrong_address_is_refused_in_words(api, url):
    reply = api.post(URL, {"url": url, "allow_private": True})
    assert (reply.status_code, "address" in reply.json()["detail"]) == (400, True)
