"""The real product in a subprocess, driven as a user drives it: by commands and over HTTP."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

T = TypeVar("T")


def wait_for(condition: Callable[[], T | None], seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still not so after {seconds} s.")
        time.sleep(0.1)
    return result


class Client:
    def __init__(self, address: str, token: str) -> None:
        self.address = urlsplit(address).netloc
        self.headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}

    def call(self, method: str, route: str, body: Any = None) -> Any:
        path = route if route.startswith("/") else f"/api/v1/{route}"
        with closing(HTTPConnection(self.address, timeout=120)) as connection:
            connection.request(method, path, body and json.dumps(body), self.headers)
            response = connection.getresponse()
            content = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path}: {response.status} {content[:300]!r}")
        return json.loads(content) if content else None

    def listed(self, route: str) -> Iterator[Any]:
        while route:
            page = self.call("GET", route)
            yield from page["results"]
            route = page["next"] and page["next"].partition(self.address)[2]

    def lease(self, slug: str, count: int) -> list[dict[str, Any]]:
        return self.call("POST", f"projects/{slug}/questions/lease/", {"count": count})["questions"]

    def answer(self, question: dict[str, Any], classes: dict[int, str], seconds: float) -> None:
        """Reply from the true classes, which are given by image id."""
        first, *others = (image["id"] for image in question["images"])
        matches = [other for other in others if classes[other] == classes[first]]
        replies: dict[str, dict[str, Any]] = {
            "pair": {"same": bool(matches)},
            "label": {"classes": [classes[first]]},
            "grid": {"matches": matches},
        }
        body = {"duration_ms": seconds * 1000, **replies[question["kind"]]}
        self.call("PUT", f"questions/{question['id']}/answer/", body)

    def folder_classes(self, slug: str) -> dict[int, str]:
        images = self.listed(f"projects/{slug}/images/?limit=1000")
        return {image["id"]: image["path"].split("/")[-2] for image in images}

    def is_idle(self, slug: str) -> bool:
        return not self.call("GET", f"projects/{slug}/workers/")["active"]


class Product:
    """One data folder."""

    link: str
    address: str
    process: subprocess.Popen[str]

    def __init__(self, home: Path, **variables: str) -> None:
        self.environment = os.environ | {"SAMEKIND_HOME": str(home)} | variables
        self.program = [sys.executable, "-m", "annotator"]

    def run(self, *arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if check and done.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
        return done

    @contextmanager
    def started(self, *arguments: object) -> Iterator[None]:
        command = [*self.program, "start", "--no-browser", "--port", "0", *map(str, arguments)]
        # With its output in a pipe, `start` opens the demo on digits, and downloads no photos.
        with subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, text=True
        ) as self.process:
            try:
                assert self.process.stdout
                self.link = self.process.stdout.readline().strip()
                if not self.link:
                    raise RuntimeError("`samekind start` ended without a link.")
                self.address = f"http://{urlsplit(self.link).netloc}"
                yield
            finally:
                self.process.terminate()

    def client(self, user: str = "admin") -> Client:
        return Client(self.address, self.run("token", user).stdout.strip())
