import csv
import io
import json
import math
import os
import time
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, Literal, cast
from zipfile import ZipFile

import requests

from samekind_client.errors import JobFailed, Refused, StillWaiting, Unreachable
from samekind_client.files import Source, files_in, requests_for
from samekind_client.http import POLL_SECONDS, Http, Json
from samekind_client.rows import Certificate, GroupRow, LabelRow, PairRow, PredictionRow

PREDICTED_AT_ONCE = 20
LABEL_KEYS = ("class", "source", "confidence", "subject", "sha256", "disputed")
PREDICTION_KEYS = ("class", "confidence", "top", "uncertain", "unfamiliar", "error")
LEARNING = ("embedding", "quick_round", "read_names")


class Project:
    """Get one from `Client.project`. A call that starts work returns when it is done."""

    def __init__(self, http: Http, slug: str) -> None:
        self.slug, self._http, self._route = slug, http, f"projects/{slug}/"

    def settings(self, **changes: Any) -> Json:
        """The project's settings, after any changes."""
        method = "PATCH" if changes else "GET"
        return self._http.call(method, self._route, json=changes or None, repeatable=True)

    def add_images(self, source: Source, **options: Any) -> Json:
        """Upload a folder, an archive or a list of files, and return the import's counts.

        Options are the API's, such as `labels="folders"`. Images that are there already are passed
        over, so after a failure it is safe to call this again.
        """
        http, files = self._http, files_in(source)
        name = Path(source).name if isinstance(source, str | os.PathLike) else "Python client"
        made = http.call("POST", f"{self._route}image-imports/", json={"name": name, **options})
        route, total = (
            f"{self._route}image-imports/{made['id']}/",
            sum(f.stat().st_size for _, f in files),
        )
        with http.bar("Uploading", total=total, unit="B", unit_scale=True) as bar:
            for pieces in requests_for(files):
                places = [{"path": p.path, "size": p.size, "offset": p.offset} for p in pieces]
                parts = [("file", ("piece", piece.data)) for piece in pieces]
                form = {"places": json.dumps(places)}
                http.send("POST", f"{route}files/", data=form, files=parts, repeatable=True)
                bar.update(sum(len(piece.data) for piece in pieces))
        return http.finish(http.call("POST", f"{route}start/", repeatable=True))

    def add_answers(
        self, table: str | os.PathLike[str] | Iterable[Mapping[str, Any]], **options: Any
    ) -> Json:
        """Import a file, a DataFrame or rows such as `{"path": …, "class": …}`, all or nothing.

        Options are the API's, such as `noise_rate` and `dry_run`. Returns the import's report.
        """
        if not isinstance(table, str | os.PathLike):
            file = "answers.csv", _as_csv(table)
        elif (path := Path(table).expanduser()).is_file():
            file = path.name, path.read_bytes()
        else:
            raise Refused(f"There is no file {path}.")
        route = f"{self._route}answer-imports/"
        report = self._http.finish(
            self._http.call("POST", route, data=options, files={"file": file})
        )
        if "errors" in report:
            raise JobFailed("\n".join(report["errors"]))
        return report

    def labels(self) -> list[LabelRow]:
        """A row for each path, as in `labels.csv`."""
        images = self._http.listed(f"{self._route}images/?limit=1000", "Reading labels")
        rows = [
            {"path": path} | {key: image[key] for key in LABEL_KEYS}
            for image in images
            if not image["excluded"]
            for path in image["paths"]
        ]
        return cast(list[LabelRow], sorted(rows, key=lambda row: row["path"]))

    def pairs(self, **options: Any) -> list[PairRow]:
        """The answered pairs. Options are those of an export, such as `inferred=True`."""
        with TemporaryDirectory() as scratch:
            table = self.export(scratch, "jsonl", **options) / "pairs.jsonl"
            with table.open(encoding="utf-8") as lines:
                return [json.loads(line) for line in lines]

    def groups(self) -> list[GroupRow]:
        """Each image's group, in a project of individuals or one with no class list."""
        rows = self._http.listed(f"{self._route}image-groups/?limit=1000", "Reading groups")
        return sorted(rows, key=lambda row: row["path"])

    def certificate(self) -> Certificate:
        """How near the labels are to the project's goal, and the proof once there is one."""
        return self._http.call("GET", f"{self._route}certificate/")

    def predict(self, source: Source, top: int = 3) -> list[PredictionRow]:
        """Classify images, which are not kept. A file that cannot be read gets an `error`."""
        http, files, rows, cautions = self._http, files_in(source), [], set()
        with http.bar("Predicting", total=len(files), unit=" images") as bar:
            for start in range(0, len(files), PREDICTED_AT_ONCE):
                batch = files[start : start + PREDICTED_AT_ONCE]
                parts = [("image", (file.name, file.read_bytes())) for _, file in batch]
                route, form = f"{self._route}predict/", {"top": top}
                result = http.finish(
                    http.call("POST", route, data=form, files=parts, repeatable=True)
                )
                for (name, _), found in zip(batch, result["predictions"], strict=True):
                    rows.append({"path": name} | {key: found.get(key) for key in PREDICTION_KEYS})
                cautions.add(result.get("warning"))
                bar.update(len(batch))
        if caution := next(filter(None, cautions), None):
            warnings.warn(caution, stacklevel=2)
        return cast(list[PredictionRow], rows)

    def export(
        self, folder: str | os.PathLike[str], format: str = "labels", **options: Any
    ) -> Path:
        """Make an export, and unpack it into a new or empty folder, which is returned."""
        http, folder = self._http, Path(folder).expanduser()
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise Refused(f"{folder} exists and is not an empty folder. Give another place.")
        job = http.call("POST", f"{self._route}exports/", json={"format": format, **options})
        if not (result := http.finish(job))["ready"]:
            told = " ".join(result["exposure"]["sentences"])
            raise Refused(
                f"The project is private. {told} Pass accept_exposure=True or disjoint=True."
            )
        with (
            TemporaryFile() as archive,
            http.send("GET", f"{self._route}exports/{job['id']}/zip/", stream=True) as reply,
            http.bar("Downloading", total=result["bytes"], unit="B", unit_scale=True) as bar,
        ):
            try:
                for chunk in reply.iter_content(2**20):
                    bar.update(archive.write(chunk))
            except requests.RequestException as error:
                raise Unreachable("The download was cut short. Export again.") from error
            ZipFile(archive).extractall(folder)
        return folder

    def wait(self, until: Literal["idle", "certified"] = "idle", timeout: float = math.inf) -> None:
        """Until the server has no work left for this project, or until its labels are certified."""
        if until not in ("idle", "certified"):
            raise Refused(f"Wait until 'idle' or 'certified', not {until!r}.")
        deadline = time.monotonic() + timeout
        with self._http.bar("Waiting", bar_format="{desc} {elapsed}{postfix}") as bar:
            while news := self._unfinished() if until == "idle" else self._uncertified():
                if time.monotonic() > deadline:
                    raise StillWaiting(f"After {timeout:g} s the project is not {until}. {news}")
                bar.set_postfix_str(news)
                time.sleep(POLL_SECONDS if until == "idle" else 4 * POLL_SECONDS)

    def _unfinished(self) -> str:
        work = self._http.call("GET", f"{self._route}workers/")
        if work["active"] and not work["online"]:
            return "No worker is running. Start one with `samekind start` or `samekind worker`."
        if not work["active"]:
            for job in work["failures"]:
                if job["kind"] in LEARNING:
                    raise JobFailed(f"{job['title']} failed. {job['error']}")
        return ", ".join(dict.fromkeys(job["title"] for job in work["active"]))

    def _uncertified(self) -> str:
        record = self.certificate()
        if record["goal"] is None:
            raise Refused("The project has no goal. Set one with settings(label_goal=0.98).")
        if record["stalled"]:
            raise JobFailed(f"{record['sentence']} The dashboard says what to do.")
        return "" if record["state"] == "certified" else record["sentence"] or record["state"]


def _as_csv(table: Any) -> bytes:
    if hasattr(table, "to_csv"):
        return table.to_csv(index=False).encode()
    if not (rows := list(table)):
        raise Refused("There are no rows to import.")
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
