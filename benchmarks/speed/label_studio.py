"""A throwaway Label Studio on loopback, in its default set-up, with a same-or-different project."""

import json
import os
import secrets
import socket
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import requests

from benchmarks.product import wait_for

HOST = "127.0.0.1"
# It then calls nobody.
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
INTERFACE = (
    '<View><Image name="a" value="$a"/><Image name="b" value="$b"/>'
    '<Choices name="verdict" toName="a"><Choice value="same"/><Choice value="different"/></Choices>'
    "</View>"
)
VERDICT = {"from_name": "verdict", "to_name": "a", "type": "choices"}
TASKS_A_REQUEST = 10_000


class Person:
    """Signs up through the form, and then uses the routes that the labelling screen uses."""

    def __init__(self, port: int) -> None:
        self.port = port
        form = f"http://{HOST}:{port}/user/signup/"
        with requests.Session() as browser:
            browser.trust_env = False
            browser.get(form)
            fields = {
                "email": f"{secrets.token_hex(4)}@example.com",
                "password": secrets.token_hex(10),
                "how_find_us": "Search engine",
                "csrfmiddlewaretoken": browser.cookies["csrftoken"],
            }
            browser.post(form, fields, allow_redirects=False)
            cookie = f"sessionid={browser.cookies['sessionid']}"
        self.headers = {"Cookie": cookie, "Content-Type": "application/json"}

    def call(self, method: str, route: str, body: Any = None) -> Any:
        with closing(HTTPConnection(HOST, self.port, timeout=600)) as connection:
            connection.request(method, f"/api/{route}", body and json.dumps(body), self.headers)
            response = connection.getresponse()
            content = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{method} {route}: {response.status}")
        return json.loads(content)

    def project_with(self, tasks: int) -> int:
        """Its id. One that an earlier run has filled is used again."""
        for project in self.call("GET", "projects/")["results"]:
            if project["task_number"] == tasks:
                return project["id"]
        made = self.call("POST", "projects/", {"title": "Pairs", "label_config": INTERFACE})["id"]
        for start in range(0, tasks, TASKS_A_REQUEST):
            numbers = range(start, min(tasks, start + TASKS_A_REQUEST))
            rows = [{"a": f"/images/{n}.jpg", "b": f"/images/{n + 1}.jpg"} for n in numbers]
            self.call("POST", f"projects/{made}/import", rows)
        return made

    def answer_next(self, project: int) -> int:
        task = self.call("GET", f"projects/{project}/next/")["id"]
        result = [VERDICT | {"value": {"choices": ["different"]}}]
        self.call("POST", f"tasks/{task}/annotations/", {"result": result, "lead_time": 2.7})
        return task


@contextmanager
def started(program: Path, folder: Path) -> Iterator[tuple[int, int]]:
    """Gives the server's port and its process id."""
    with socket.create_server((HOST, 0)) as spare:
        port = spare.getsockname()[1]
    folder.mkdir(parents=True, exist_ok=True)
    command = [str(program), "start", "--no-browser", "--internal-host", HOST, "--port", str(port)]
    foreign = ("DJANGO_", "PYTHONPATH")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(foreign)} | OFFLINE
    environment["LABEL_STUDIO_BASE_DATA_DIR"] = str(folder)
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            wait_for(lambda: server.poll() is not None or _listens(port), 900)
            if server.poll() is not None:
                raise RuntimeError(f"Label Studio did not start. See {log.name}.")
            yield port, server.pid
        finally:
            server.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
