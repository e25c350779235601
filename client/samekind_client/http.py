"""Requests to the server: retries, paging, jobs, and failures put into words."""

import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from tqdm.auto import tqdm
from urllib3.util import Retry

from samekind_client.errors import JobFailed, NotAllowed, NotFound, Refused, Unreachable

Json = dict[str, Any]
TIMEOUT_SECONDS = (10, 300)  # to connect, and between bytes
PASSING = (429, 502, 503, 504)
POLL_SECONDS = 0.5


class Http:
    def __init__(self, url: str, token: str, progress: bool, retries: int) -> None:
        parts, token = urlsplit(url.strip()), token.strip()
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise Refused(f"{url!r} is no address. Give one such as http://127.0.0.1:8000.")
        if not (token and token.isascii() and token.isprintable()):
            raise NotAllowed("That is no token. Make one on your Account page.")
        self.url, self.progress = f"{parts.scheme}://{parts.netloc}", progress
        self._sessions = {}
        # Whatever never reached the server is tried again. The rest only where twice does no harm.
        for repeatable in (True, False):
            retry = Retry(
                retries,
                allowed_methods=None if repeatable else ["GET"],
                other=0,
                status_forcelist=PASSING,
                backoff_factor=0.5,
                raise_on_status=False,
            )
            session = self._sessions[repeatable] = requests.Session()
            session.mount(f"{parts.scheme}://", HTTPAdapter(max_retries=retry))
            # As `auth`, or a .netrc file would take the token's place.
            session.auth = lambda sent: _signed(sent, token)

    def send(
        self, method: str, route: str, *, repeatable: bool = False, **given: Any
    ) -> requests.Response:
        address = self.url + (route if route.startswith("/") else f"/api/v1/{route}")
        try:
            reply = self._sessions[repeatable].request(
                method, address, timeout=TIMEOUT_SECONDS, allow_redirects=False, **given
            )
        except requests.exceptions.SSLError as error:
            raise Unreachable(
                f"No secure connection to {self.url} could be made. If it has a certificate of "
                "your own, name that file in REQUESTS_CA_BUNDLE."
            ) from error
        except requests.RequestException as error:
            raise Unreachable(
                f"{self.url} does not answer. Is the server running there?"
            ) from error
        if reply.status_code >= 300:
            raise self._error(reply)
        return reply

    def call(self, method: str, route: str, **given: Any) -> Any:
        reply = self.send(method, route, **given)
        try:
            return reply.json() if reply.content else None
        except ValueError:
            raise Unreachable(
                f"What answers at {self.url} is not SameKind. Check the address."
            ) from None

    def _error(self, reply: requests.Response) -> Exception:
        status = reply.status_code
        if reply.is_redirect:
            return Unreachable(
                f"{self.url} redirects to {reply.headers['Location']}. Use that server's address."
            )
        try:
            said = " ".join(
                text if field == "detail" else f"{field}: {' '.join(map(str, text))}"
                for field, text in reply.json().items()
            )
        except (ValueError, AttributeError, TypeError):
            return Unreachable(
                f"{self.url} replied {status}, and not as SameKind does. "
                "Check the address, and any proxy."
            )
        if status == 401:
            return NotAllowed(f"{said} Make a new token on your Account page.")
        if status >= 500:
            return Unreachable(f"The server failed ({status}). {said}")
        return {403: NotAllowed, 404: NotFound}.get(status, Refused)(said)

    def listed(self, route: str, doing: str) -> Iterator[Any]:
        with self.bar(doing, unit=" rows") as bar:
            while route:
                page = self.call("GET", route)
                yield from page["results"]
                bar.update(len(page["results"]))
                # Behind a proxy the link may name another host, which must not get the token.
                route = (
                    page["next"] and urlsplit(page["next"])._replace(scheme="", netloc="").geturl()
                )

    def finish(self, job: Json) -> Json:
        """Wait for a job, and return its result."""
        with self.bar(job["title"]) as bar:
            while job["state"] in ("queued", "running"):
                time.sleep(POLL_SECONDS)
                job = self.call("GET", f"jobs/{job['id']}/")
                bar.total, bar.n = job["total"], job["done"]
                bar.set_postfix_str(job["message"] or job["state"])
        if job["state"] != "done":
            raise JobFailed(job["error"] or f"{job['title']} was cancelled.")
        return job["result"]

    def bar(self, doing: str, **options: Any) -> tqdm:
        return tqdm(desc=doing, leave=False, delay=1, disable=not self.progress, **options)


def _signed(request: requests.PreparedRequest, token: str) -> requests.PreparedRequest:
    request.headers["Authorization"] = f"Token {token}"
    return request
