"""What an owner does with webhooks, from the page and the API alike."""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from annotator.core.errors import Refusal
from annotator.integrations.models import TEST_EVENT, Delivery, Event, Webhook
from annotator.integrations.webhooks.addresses import parse, resolve
from annotator.integrations.webhooks.events import look, queue
from annotator.projects.access import Access

MOST_WEBHOOKS = 10


def add_webhook(
    access: Access, url: str, events: Sequence[str] = Event.values, allow_private: bool = False
) -> Webhook:
    if allow_private and not access.user.is_superuser:
        raise PermissionDenied("Only an administrator can allow a private address.")
    if access.project.webhooks.count() >= MOST_WEBHOOKS:
        raise Refusal(f"A project has at most {MOST_WEBHOOKS} webhooks. Remove one first.")
    resolve(parse(url), allow_private)
    chosen = [event for event in Event.values if event in events]
    webhook = Webhook(project=access.project, url=url, events=chosen, allow_private=allow_private)
    webhook.marks = look(webhook)[0]  # What happened before today is no news.
    webhook.save()
    return webhook


@transaction.atomic
def send_test(webhook: Webhook) -> Delivery:
    Webhook.objects.filter(pk=webhook.pk).update(active=True)
    return queue(webhook, TEST_EVENT, {})


@transaction.atomic
def send_again(webhook: Webhook) -> int:
    """Try at once all that has not been delivered, and return how many that is."""
    Webhook.objects.filter(pk=webhook.pk).update(active=True)
    undelivered = webhook.deliveries.filter(delivered_at=None)
    return undelivered.update(next_try_at=timezone.now(), attempts=0)
