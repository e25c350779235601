"""Writes tests/releases/VERSION/: what this release stores, says and promises.

It brings docs/openapi.yaml up to date too, as the promises are read from it.
"""

import json
import os
import re
import shutil
import socket
import sqlite3
import sys
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path
from unittest.mock import patch
from zipfile import ZipFile, is_zipfile

import django
import django.test.utils
import yaml

from tests.releases import checksums, openapi, surface, terms

ROOT = surface.DOCS.parent
MOST_BYTES = 6_000_000


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    refuse_if_recorded(version)
    release = checksums.HERE / version
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        of_this_machine = [re.escape(str(path)) for path in (scratch, ROOT, sys.prefix)]
        # With a process's id, as a short name alone turns up by chance in compressed files.
        of_this_machine.append(re.escape(socket.gethostname()) + r":\d\d")
        _start_django(scratch / "home")
        _record(scratch, scratch / version, version)
        _refuse_traces(scratch / version, of_this_machine)
        files = [file for file in (scratch / version).rglob("*") if file.is_file()]
        if (size := sum(file.stat().st_size for file in files)) > MOST_BYTES:
            sys.exit(f"The record has {size:,} bytes, and git would keep them for good.")
        shutil.copytree(scratch / version, release, copy_function=shutil.copyfile)
    checksums.add(version)
    print(f"Wrote {release}: {len(files)} files, {size:,} bytes.")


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
    os.environ.update(DJANGO_SETTINGS_MODULE="annotator.settings", HF_HUB_OFFLINE="1")
    socket.gethostname = lambda: "made-up-host"
    django.setup()
    django.test.utils.setup_test_environment()


def _record(scratch, release, version):
    from tests.releases import exports, replies
    from tests.releases.story import whole
    from tests.releases.story.acting import NOWHERE, command

    whole.live(scratch)
    _replace_in_rows(str(scratch), NOWHERE)

    release.mkdir()
    _copy_data_folder(scratch / "home", release / "data")
    shutil.copytree(scratch / "sources", release / "sources")
    # The installed package may have been built before the version was raised.
    with patch("annotator.backups.saving.version", return_value=version):
        command("backup", release / "backup.zip")
    _write(release / "replies.json", json.dumps(replies.read(), indent=1, ensure_ascii=False))
    for name in exports.ALL:
        exports.write(name, release / "exports" / name)
    for name, (verb, file) in exports.PRINTED.items():
        printed = command(verb, exports.ALL[name][0], scratch / "photos" / "later", "--top", 2)
        _write(release / file, printed.strip())
    openapi.write()
    promises = surface.promises(yaml.safe_load(openapi.SPEC.read_bytes()))
    _write(release / "promises.json", json.dumps(promises, indent=0, default=sorted))
    _record_terms_and_defaults(release)


def _replace_in_rows(old, new):
    from django.db import connection

    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            for column in connection.introspection.get_table_description(cursor, table):
                name = connection.ops.quote_name(column.name)
                cursor.execute(
                    f"UPDATE {table} SET {name} = replace({name}, %s, %s) "
                    f"WHERE typeof({name}) = 'text' AND instr({name}, %s)",
                    [old, new, old],
                )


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
        for trace in traces:
            assert not re.search(trace.encode(), b"".join(contents)), f"{file} holds {trace}."


if __name__ == "__main__":
    main()
