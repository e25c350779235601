"""What every API route shares: the shape of lists and of errors."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import status, views
from rest_framework.exceptions import (
    ErrorDetail,
    NotAuthenticated,
    PermissionDenied,
    ValidationError,
)
from rest_framework.pagination import CursorPagination
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from annotator.core.errors import Refusal

SHOWN = 20  # complaints about one field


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
    return dict(_shared(serializer).run_validation(data))


@cache
def _shared(serializer: type[Serializer]) -> Serializer:
    """Making one copies all its fields, which costs more than validating with them."""
    return serializer()


def exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response({"detail": str(error)}, status=status.HTTP_400_BAD_REQUEST)
    if isinstance(error, NotAuthenticated):
        error.detail = ErrorDetail("You are not signed in, and sent no token.")
    if isinstance(error, PermissionDenied) and str(error.detail).startswith("CSRF"):
        error.detail = ErrorDetail("This page has expired, or cookies are off. Reload it.")
    if isinstance(error, Http404) and str(error).endswith("matches the given query."):
        error = Http404("There is no such thing here. It may have been removed.")
    if isinstance(error, ValidationError):
        error.detail = _flat(error.detail)
    return views.exception_handler(error, context)


def _flat(detail: Any) -> dict[str, Any]:
    """`{"detail": "…"}` or `{field: ["…"]}`, however deep in a list the fault lay."""
    if isinstance(detail, dict):
        return {
            str(field): list(islice(_messages(faults), SHOWN)) for field, faults in detail.items()
        }
    return {"detail": " ".join(islice(_messages(detail), SHOWN))}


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


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    too_large = isinstance(exception, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent)
    detail = "The request is too large." if too_large else "The request could not be understood."
    return _in_json(request, 400, detail) or defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "There is no such route."
    return _in_json(request, 404, detail) or defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    detail = "The server failed. Its log says why."
    return _in_json(request, 500, detail) or defaults.server_error(request)


def _in_json(request: HttpRequest, code: int, detail: str) -> HttpResponse | None:
    is_api = request.path.startswith("/api/")
    return JsonResponse({"detail": detail}, status=code) if is_api else None
