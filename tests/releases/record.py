"""Writes tests/releases/VERSION/: what this release stores, says and promises.

It brings docs/openapi.yaml up to date too, as the promises are read from it.
"""

import json
import os
import shutil
import socket
import sqlite3
import sys
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import django
import django.test.utils
import yaml

from tests.releases import checksums, openapi, surface, terms

ROOT = surface.DOCS.parent
ROUTES = ("", "classes/", "images/", "members/", "models/", "curve/")


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    refuse_if_recorded(version)
    release = checksums.HERE / version
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        of_this_machine = [str(scratch), str(ROOT), sys.prefix, f"{socket.gethostname()}:"]
        _start_django(scratch / "home")
        _record(scratch, scratch / version)
        _refuse_traces(scratch / version, of_this_machine)
        shutil.copytree(scratch / version, release, copy_function=shutil.copyfile)
    checksums.add(version)
    files = [file for file in release.rglob("*") if file.is_file()]
    print(f"Wrote {release}: {len(files)} files, {sum(f.stat().st_size for f in files):,} bytes.")


def refuse_if_recorded(version, root=checksums.HERE):
    """The list remembers a release whose folder was deleted."""
    if (root / version).exists() or checksums.is_listed(version, root):
        sys.exit(
            f"{version} is already recorded, and a release is never recorded again. "
            "Raise `version` in pyproject.toml to make a new one."
        )


def _start_django(home):
    """With the product's own settings, and none of this machine's."""
    for name in [
        name for name in os.environ if name.startswith(("SAMEKIND_", "DATABASE_", "REDIS_"))
    ]:
        del os.environ[name]
    os.environ.update(SAMEKIND_HOME=str(home), SAMEKIND_BODY="tiny", CUDA_VISIBLE_DEVICES="")
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    socket.gethostname = lambda: "made-up-host"
    django.setup()
    django.test.utils.setup_test_environment()


def _record(scratch, release):
    from django.db import connection
    from rest_framework.test import APIClient

    from tests.releases import exports, story

    story.live(scratch / "photos")
    with connection.cursor() as cursor:
        for table, column in (("images_imageimport", "source"), ("jobs_job", "params")):
            cursor.execute(
                f"UPDATE {table} SET {column} = replace({column}, %s, '')", [str(scratch)]
            )

    release.mkdir()
    _copy_data_folder(scratch / "home", release / "data")
    story.command("backup", release / "backup.zip")
    client = APIClient(headers={"Authorization": f"Token {story.TOKEN}"})
    replies = {
        story.API + route: story.send(client.get, story.API + route).json() for route in ROUTES
    }
    _write(release / "replies.json", json.dumps(replies, indent=1, ensure_ascii=False))
    for format in exports.FLAGS:
        exports.write(format, release / "exports" / format)
    predictions = story.command("predict", "fruit", scratch / "photos" / "later", "--top", 2)
    _write(release / "predictions.csv", predictions.strip())
    openapi.write()
    promises = surface.promises(yaml.safe_load(openapi.SPEC.read_bytes()))
    _write(release / "promises.json", json.dumps(promises, indent=0, default=sorted))
    _record_terms_and_defaults(release)


def _record_terms_and_defaults(release):
    from tests.releases import defaults

    spec, usual = yaml.safe_load(openapi.SPEC.read_bytes()), defaults.read()
    if unread := set(surface.variables()) - set(usual["variables"]):
        sys.exit(f"Add {sorted(unread)} to `variables` in tests/releases/defaults.py.")
    _write(release / "terms.json", json.dumps(terms.read(spec), indent=0))
    _write(release / "defaults.json", json.dumps(usual, indent=1, ensure_ascii=False))


def _write(file, text):
    file.write_text(text + "\n", encoding="utf-8", newline="")


def _copy_data_folder(home, copy):
    """Without the session key, locks and the broker's messages, which are all made again."""
    shutil.copytree(home / "files", copy / "files")
    shutil.copy(home / "samekind-data.json", copy)
    with closing(sqlite3.connect(home / "samekind.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(copy / "samekind.sqlite3")])
    with closing(sqlite3.connect(copy / "samekind.sqlite3")) as database:
        # Each table and index takes a page at least.
        database.executescript("PRAGMA journal_mode=DELETE; PRAGMA page_size=512; VACUUM")


def _refuse_traces(release, traces):
    for file in filter(Path.is_file, release.rglob("*")):
        contents = [file.read_bytes()]
        if is_zipfile(file):
            with ZipFile(file) as archive:
                contents += map(archive.read, archive.namelist())
        found = [trace for trace in traces if any(trace.encode() in each for each in contents)]
        assert not found, f"{file} holds {found}."


if __name__ == "__main__":
    main()
