"""What every API route shares: the shape of lists and of errors."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.defaults import page_not_found
from rest_framework import status, views
from rest_framework.exceptions import ValidationError
from rest_framework.pagination import CursorPagination
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from annotator.errors import Refusal


class KeysetPagination(CursorPagination):
    """`{"next": …, "results": […]}`, at the same cost on every page. Subclass for an order."""

    ordering = "id"
    page_size = 200
    page_size_query_param = "limit"
    max_page_size = 1000

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.get_next_link(), "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        return {
            "type": "object",
            "required": ["next", "results"],
            "properties": {"next": link, "results": schema},
        }


def validated(serializer: type[Serializer], data: Any) -> dict[str, Any]:
    """The cleaned data, or else a 400 that names each bad field."""
    given = serializer(data=data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response({"detail": str(error)}, status=status.HTTP_400_BAD_REQUEST)
    if isinstance(error, ValidationError):
        error.detail = _flat(error.detail)
    return views.exception_handler(error, context)


def _flat(detail: Any) -> dict[str, Any]:
    """`{"detail": "…"}` or `{field: ["…"]}`, however deep in a list the fault lay."""
    if isinstance(detail, dict):
        return {str(field): list(_messages(faults)) for field, faults in detail.items()}
    return {"detail": " ".join(_messages(detail))}


def _messages(faults: Any, place: tuple[str, ...] = ()) -> Iterator[str]:
    if isinstance(faults, dict):
        for key, inner in faults.items():
            yield from _messages(inner, place if key == "non_field_errors" else (*place, str(key)))
    elif isinstance(faults, list):
        for position, inner in enumerate(faults):
            yield from _messages(
                inner, place if isinstance(inner, str) else (*place, str(position))
            )
    else:
        yield f"{'.'.join(place)}: {faults}" if place else str(faults)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such route."}, status=404)
    return page_not_found(request, exception)
