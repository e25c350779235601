"""What the server does around every request: it explains outages, and keeps a log."""

import logging
import time

from django.http import HttpRequest, HttpResponse, JsonResponse

from annotator.core.outages import outage_behind
from annotator.server.policy import Handler

logger = logging.getLogger("annotator.requests")

SLOW_SECONDS = 2


class ExplainOutages:
    """A 503 with its reason. The annotation screen keeps its answers, and sends them again."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        outage = outage_behind(error)
        if outage is None:
            return None
        logger.warning("%s (%s)", outage, str(error).partition("\n")[0])
        detail = f"{outage} Saved answers are safe. Try again in a moment."
        if request.path.startswith("/api/"):
            response: HttpResponse = JsonResponse({"detail": detail})
        else:  # Plain, as the pages' template needs the database to know who is signed in.
            response = HttpResponse(detail, "text/plain; charset=utf-8")
        response.status_code, response["Retry-After"] = 503, "5"
        return response


def log_requests(get_response: Handler) -> Handler:
    """Slow ones at INFO and all at DEBUG. By route, as some paths hold a secret link."""

    def middleware(request: HttpRequest) -> HttpResponse:
        began = time.monotonic()
        response = get_response(request)
        seconds = time.monotonic() - began
        level = logging.INFO if seconds >= SLOW_SECONDS else logging.DEBUG
        route = request.resolver_match.route if request.resolver_match else "?"
        logger.log(
            level, "%s /%s: %s in %.3f s", request.method, route, response.status_code, seconds
        )
        return response

    return middleware
