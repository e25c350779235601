"""What every API route shares: the shape of lists and of errors."""

from typing import Any

from rest_framework import status, views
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
    return views.exception_handler(error, context)
