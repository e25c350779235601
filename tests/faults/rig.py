"""A running product to break, with a project in it and a way to look into its database."""

import csv
import itertools
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

import psutil
import requests

from annotator.server.web import is_up
from benchmarks import product
from benchmarks.product import Product
from tests.factories import write_photos
from tests.servers import HOST, free_port

# Enough for two workers to share its embedding.
LARGE_IMPORT = 900
# Apart from the slow worker's look for a GPU, which waits for an idle machine.
UNFINISHED = "SELECT id FROM jobs_job WHERE finished_at IS NULL AND kind != 'gpu_check'"


def wait_for(condition):
    return product.wait_for(condition, seconds=400)


def http(address, token, method, route, **options):
    url = address + (route if route.startswith("/") else f"/api/v1/{route}")
    with requests.Session() as session:
        session.trust_env = False
        headers = {"Authorization": f"Token {token}"}
        return session.request(method, url, headers=headers, timeout=300, **options)


class Installation:
    """One database and storage. Given servers, each part has a data folder of its own."""

    def __init__(self, folder, servers=()):
        self.folder = folder
        self.servers = {type(server): server for server in servers}
        self.variables = {k: v for server in servers for k, v in server.variables().items()}
        self.commands = self.machine("commands")

    def machine(self, name):
        return Product(self.folder / (name if self.servers else "home"), **self.variables)

    def query(self, sql):
        if self.servers:
            import psycopg

            database = psycopg.connect(self.variables["DATABASE_URL"])
        else:
            database = sqlite3.connect(self.folder / "home" / "samekind.sqlite3", timeout=300)
        with closing(database):
            return database.execute(sql).fetchall()

    def python(self, code):
        """Run code with this installation's settings, and return what it prints."""
        environment = self.commands.environment | {"DJANGO_SETTINGS_MODULE": "annotator.settings"}
        command = [sys.executable, "-c", f"import django; django.setup()\n{code}"]
        return subprocess.check_output(command, env=environment, text=True)


class Rig(Installation):
    @contextmanager
    def running(self):
        self._fill()
        self.main = self.machine("main")
        with self.main.started():
            self.token = self.commands.run("token", "admin").stdout.strip()
            self.classes = self.main.client().folder_classes("fruit")
            self.tokens = {name: self._add_annotator(name) for name in ("ann", "bob")}
            self.archive = shutil.make_archive(
                self.folder / "more", "zip", write_photos(self.folder / "more", LARGE_IMPORT // 3)
            )
            self.settle()
            yield self

    def _fill(self):
        """Three hundred images, a few labels, and a list of pairs that outlasts the tests."""
        photos = write_photos(self.folder / "fruit", per_class=100)
        paths = sorted(file.relative_to(photos).as_posix() for file in photos.rglob("*.png"))
        labels = [("image", "label"), *((path, path.split("/")[0]) for path in paths[::10])]
        pairs = random.Random(0).sample(list(itertools.combinations(paths, 2)), 10_000)
        self.commands.run("import-images", "fruit", photos)
        for use, rows in {"answers": labels, "questions": [("image1", "image2"), *pairs]}.items():
            with (self.folder / "table.csv").open("w", newline="") as file:
                csv.writer(file).writerows(rows)
            self.commands.run("import-answers", "fruit", file.name, "--use", use)

    def _add_annotator(self, name):
        self.commands.run("add-user", name)
        self.call("POST", "projects/fruit/members/", json={"username": name, "role": "annotator"})
        return self.commands.run("token", name).stdout.strip()

    def request(self, method, route, address=None, **options):
        return http(address or self.main.address, self.token, method, route, **options)

    def call(self, method, route, **options):
        response = self.request(method, route, **options)
        assert response.ok, response.text
        return response.json() if response.content else None

    @contextmanager
    def also_running(self, *arguments):
        """Another command, as if on another machine."""
        machine = self.machine(arguments[0])
        command = [*machine.program, *map(str, arguments)]
        with subprocess.Popen(command, env=machine.environment) as process:
            try:
                yield
            finally:
                process.terminate()

    @contextmanager
    def second_web_server(self):
        port = free_port()
        with self.also_running("serve", "--port", port):
            wait_for(lambda: is_up(HOST, port))
            yield f"http://{HOST}:{port}"

    def children(self):
        return psutil.Process(self.main.process.pid).children()

    def kill(self, word):
        """Kill the child whose command holds this word: `serve`, or a queue's name."""

        def killed():
            for child in self.children():
                with suppress(psutil.NoSuchProcess):  # A dead child is listed until it is reaped.
                    if word in child.cmdline():
                        child.kill()
                        return True
            return False

        wait_for(killed)

    def new_import(self, address=None):
        """Upload a large archive to a new project. Returns its slug and the job's id."""
        slug = f"more-{len(self.query('SELECT id FROM projects_project'))}"
        self.call("POST", "projects/", json={"name": slug, "slug": slug, "image_size": 32})
        route = f"projects/{slug}/image-imports/"
        route += f"{self.call('POST', route, json={})['id']}/"
        with open(self.archive, "rb") as file:  # noqa: PTH123
            self.call("POST", f"{route}files/", address=address, files={"file": file})
        return slug, self.call("POST", f"{route}start/")["id"]

    def new_export(self, format):
        return self.call("POST", "projects/fruit/exports/", json={"format": format})["id"]

    def ended(self, job_id):
        def ended():
            job = self.call("GET", f"jobs/{job_id}/")
            return job["finished_at"] and job

        return wait_for(ended)

    def newest_model(self):
        return next(iter(self.call("GET", "projects/fruit/models/")["results"]), {})

    def settle(self):
        """Wait until the model has learnt from every answer, and no work is left."""
        answer_count = self.call("GET", "projects/fruit/")["answer_count"]
        wait_for(lambda: self.newest_model().get("answer_count") == answer_count)
        wait_for(lambda: not self.query(UNFINISHED))

    def embedded(self, slug):
        """How many rows of features the project's present body has."""
        [(count,)] = self.query(f"""
            SELECT sum(s.image_count) FROM rounds_featureshard s
            JOIN rounds_body b ON b.id = s.body_id JOIN projects_project p ON p.id = b.project_id
            WHERE b.active AND p.slug = '{slug}'
        """)
        return count
