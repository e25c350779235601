"""A webhook and a company account. Neither leads anywhere once it is recorded."""

import threading
from base64 import b64encode
from contextlib import contextmanager

from django.contrib.auth.models import User

from annotator.accounts.models import CompanyIdentity
from annotator.integrations.models import SECRET_PREFIX
from annotator.integrations.webhooks.sending import GONE, send_what_is_due
from tests.receiver import Receiver
from tests.releases.story.acting import TOKEN, api, send


@contextmanager
def webhook(olive, project):
    """It is told what happens in the block. Then its receiver goes, which switches it off."""
    address = f"{api(project.slug)}webhooks/"
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.01], daemon=True).start()
        made = send(olive.post, address, {"url": receiver.url, "allow_private": True}, "json")
        yield
        send_what_is_due()
        assert {"import.done", "model.created", "certificate.issued"} <= set(receiver.events())
        receiver.status = GONE
        for _ in ("failed", "still waiting"):
            send(olive.post, f"{address}{made.data['id']}/test/")
        send_what_is_due()
        receiver.shutdown()
    secret = SECRET_PREFIX + b64encode(TOKEN.encode()).decode()
    assert project.webhooks.filter(active=False).update(url="https://hooks.invalid/", secret=secret)


def connect_company_account():
    rita = User.objects.get(username="rita")
    CompanyIdentity.objects.create(user=rita, issuer="https://login.invalid", subject="4711")
