"""Keeping the cost of a request's JSON, and of refusing it, small."""

from typing import Any

from rest_framework import parsers, serializers
from rest_framework.exceptions import ParseError, ValidationError

MAX_DEPTH = 32
MAX_VALUES = 100_000
TOO_DEEP = f"The JSON is nested more than {MAX_DEPTH} deep."


class JSONParser(parsers.JSONParser):
    def parse(self, *arguments: Any, **options: Any) -> Any:
        try:
            data = super().parse(*arguments, **options)
        except RecursionError:
            raise ParseError(TOO_DEEP) from None
        level, count = [data], 0
        for _ in range(MAX_DEPTH + 1):
            holders = (each for each in level if isinstance(each, dict | list))
            level = [v for h in holders for v in (h.values() if isinstance(h, dict) else h)]
            if (count := count + len(level)) > MAX_VALUES:
                raise ParseError(f"The JSON holds over {MAX_VALUES:,} values. Send it in parts.")
            if not level:
                return data
        raise ParseError(TOO_DEEP)


class ListField(serializers.ListField):
    """It stops at the first bad entry, as each complaint costs far more than a good entry."""

    def run_child_validation(self, data: Any) -> list[Any]:
        values = []
        for place, entry in enumerate(data):
            try:
                values.append(self.child.run_validation(entry))
            except ValidationError as error:
                raise ValidationError({str(place): error.detail}) from None
        return values
