"""Server time for the dashboard, the models, the gallery and their API in a large project.

python -m benchmarks.reports.pages [--images 100000] [--answers 20000] [--versions 2000]
                                   [--imported-labels]

Every image has ground truth, or else an imported label, which makes the audit as large as it can
be. The models and the map are made up, as only what they store is read. Times are CPU time, and
the median of five requests, so they leave out a server's first.
"""

import argparse
import gc
import os
import statistics
import tempfile
import time

import django

REPEATS = 5
GALLERY_FILTERS = ("", "?state=predicted&order=doubt", "?path=1", "?path=1&confidence=low")


def measure(options: argparse.Namespace) -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    from annotator.core.commands import prepare_data_folder
    from benchmarks.reports.large_project import answer_once, build_project, import_labels

    prepare_data_folder()
    owner = User.objects.create_user("owner")
    project = build_project(owner, options.images, options.answers, options.versions)
    if options.imported_labels:
        import_labels(project)
    client = Client(HTTP_HOST="127.0.0.1")
    client.force_login(owner)
    # As the web server does, once it has imported the views.
    client.get("/healthz")
    gc.freeze()

    def milliseconds(path: str, after_an_answer: bool) -> float:
        if after_an_answer:
            answer_once(project, owner)
        started = time.process_time()
        assert client.get(path).status_code == 200
        return 1000 * (time.process_time() - started)

    page = f"/projects/{project.slug}/"
    paths = [page, f"{page}models/", f"{page}models/{options.versions}/"]
    paths += [f"{page}gallery/{query}" for query in GALLERY_FILTERS]
    paths += [f"{page}gallery/?truth={project.classes.earliest('id').pk}", f"{page}classes/"]
    image_id = project.statements.earliest("id").image_id
    paths += [f"{page}gallery/{part}/" for part in (image_id, "groups", "map")]
    paths += [f"/api/v1{page}{route}/" for route in ("curve", "models", "report", "map")]
    print("| Address | After a new answer (ms) | Unchanged (ms) |\n|---|---|---|")
    for path in paths:
        times = [
            statistics.median(milliseconds(path, changed) for _ in range(REPEATS))
            for changed in (True, False)
        ]
        print(f"| {path} | {times[0]:.0f} | {times[1]:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=100_000)
    parser.add_argument("--answers", type=int, default=20_000)
    parser.add_argument("--versions", type=int, default=2_000)
    parser.add_argument("--imported-labels", action="store_true", help="one for every image")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        # Its own data folder, database and broker, whatever the shell has set.
        os.environ.update(SAMEKIND_HOME=home, DATABASE_URL="", REDIS_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
        django.setup()
        measure(options)


if __name__ == "__main__":
    main()
