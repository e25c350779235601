from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache

from annotator.core.errors import Refusal
from annotator.core.resending import acts_once
from annotator.integrations.models import Event
from annotator.integrations.webhooks.managing import add_webhook, send_again, send_test
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Role
from annotator.reports.wording import counted

NEW_SECRET = "new_webhook_secret"
DELIVERIES_SHOWN = 20


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address", max_length=2000, help_text="Messages are sent to it by POST."
    )
    events = forms.MultipleChoiceField(
        label="Send a message when",
        choices=Event.choices,
        initial=[event for event in Event.values if event != Event.MODEL],
        widget=forms.CheckboxSelectMultiple,
    )
    allow_private = forms.BooleanField(
        label="Allow a private address",
        required=False,
        help_text="For a receiver on this machine or its own network.",
    )

    def __init__(self, *args: Any, administrator: bool) -> None:
        super().__init__(*args)
        if not administrator:
            del self.fields["allow_private"]


@never_cache
@project_page(Role.OWNER)
@acts_once
def webhooks(request: HttpRequest, access: Access) -> HttpResponse:
    data = request.POST if request.method == "POST" else None
    form = WebhookForm(data, administrator=access.user.is_superuser)
    if form.is_valid():
        try:
            request.session[NEW_SECRET] = add_webhook(access, **form.cleaned_data).secret
            return redirect("integrations:webhooks", access.project.slug)
        except Refusal as refusal:
            form.add_error("url", str(refusal))
    listed = [
        (
            each,
            list(each.deliveries.order_by("-id")[:DELIVERIES_SHOWN]),
            each.deliveries.filter(delivered_at=None, attempts__gt=0).exists(),
        )
        for each in access.project.webhooks.order_by("id")
    ]
    context: dict[str, Any] = {
        "form": form,
        "webhooks": listed,
        "secret": request.session.pop(NEW_SECRET, None),
    }
    return render_page(request, access, "integrations/webhooks.html", **context)


@project_page(Role.OWNER)
def act(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    webhook, action = get_object_or_404(access.project.webhooks, pk=id), request.POST.get("action")
    if action == "test":
        send_test(webhook)
        messages.success(request, "A worker sends the test within a few seconds.")
    elif action == "retry":
        messages.success(request, f"Sending {counted(send_again(webhook), 'message')} again.")
    elif action == "remove":
        webhook.delete()
        messages.success(request, "The webhook is removed.")
    return redirect("integrations:webhooks", access.project.slug)
