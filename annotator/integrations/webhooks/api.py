from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.core.api import KeysetPagination, validated
from annotator.integrations.models import Delivery, Event, Webhook
from annotator.integrations.webhooks.managing import add_webhook, send_again, send_test
from annotator.projects.access import ProjectAPIView


class WebhookSerializer(serializers.ModelSerializer):
    events = serializers.ListField(
        child=serializers.ChoiceField(Event.values),
        required=False,
        allow_empty=False,
        max_length=100,
        help_text="All of them, unless you choose.",
    )

    class Meta:
        model = Webhook
        fields = ["id", "url", "events", "allow_private", "active", "created_at"]
        read_only_fields = ["active"]


class NewWebhookSerializer(WebhookSerializer):
    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]
        read_only_fields = ["active", "secret"]


class DeliverySerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="`waiting`, `delivered` or `failed`.")

    class Meta:
        model = Delivery
        fields = [
            *("id", "message_id", "event", "body", "state", "attempts", "status_code", "error"),
            *("created_at", "next_try_at", "delivered_at"),
        ]
        read_only_fields = fields


class LatestFirst(KeysetPagination):
    ordering = "-id"


class WebhooksView(ListModelMixin, ProjectAPIView):
    serializer_class = WebhookSerializer
    queryset = Webhook.objects.none()

    def get_queryset(self) -> QuerySet[Webhook]:
        return self.access.project.webhooks.all()

    def get(self, request: Request, slug: str) -> Response:
        """The project's webhooks, without their secrets."""
        return self.list(request)

    @extend_schema(responses={201: NewWebhookSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add one. Only this reply holds its secret."""
        webhook = add_webhook(self.access, **validated(WebhookSerializer, request.data))
        return Response(NewWebhookSerializer(webhook).data, status.HTTP_201_CREATED)


class OneWebhookView(ProjectAPIView):
    serializer_class = DeliverySerializer

    def webhook(self) -> Webhook:
        return get_object_or_404(self.access.project.webhooks, pk=self.kwargs["id"])


class WebhookView(OneWebhookView):
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Remove it, with its log and whatever has yet to be sent."""
        self.webhook().delete()
        return Response(status=status.HTTP_204_NO_CONTENT)


class WebhookTestView(OneWebhookView):
    @extend_schema(request=None, responses={202: DeliverySerializer})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Have a worker send a `webhook.test` message."""
        delivery = send_test(self.webhook())
        return Response(DeliverySerializer(delivery).data, status.HTTP_202_ACCEPTED)


class WebhookRetryView(OneWebhookView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Try again now every message that has not been delivered."""
        send_again(self.webhook())
        return Response(status=status.HTTP_204_NO_CONTENT)


class DeliveriesView(ListModelMixin, OneWebhookView):
    queryset = Delivery.objects.none()
    pagination_class = LatestFirst

    def get_queryset(self) -> QuerySet[Delivery]:
        return self.webhook().deliveries.all()

    def get(self, request: Request, slug: str, id: int) -> Response:
        """Its messages, newest first."""
        return self.list(request)
