"""The processor time of one lease and its answer, as projects grow.

    python -m benchmarks.speed.leasing HOME [HOME ...]

Each HOME is a project's folder that `benchmarks.speed.quick_round --folder` has kept. Requests go
through all of Django but no socket, and no worker runs, so the plan runs out part of the way.
"""

import argparse
import json
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.product import Client
from benchmarks.speed.large_project import SLUG, open_data_folder
from benchmarks.speed.quick_round import TRUTH

WARM_UP, TIMED = 20, 300


class DirectClient(Client):
    def __init__(self) -> None:
        from rest_framework.test import APIClient

        from annotator.server.welcome import first_administrator

        self.api = APIClient(SERVER_NAME="localhost")
        self.api.force_authenticate(first_administrator())

    def call(self, method: str, route: str, body: Any = None) -> Any:
        path = f"/api/v1/{route}"
        response = self.api.generic(method, path, json.dumps(body), "application/json")
        if response.status_code >= 300:
            raise RuntimeError(f"{method} {path}: {response.status_code}")
        return json.loads(response.content) if response.content else None


def milliseconds(home: Path) -> list[float]:
    open_data_folder(home)
    from annotator.core.commands import prepare_data_folder

    prepare_data_folder()
    classes = {int(pk): name for pk, name in json.loads((home / TRUTH).read_text()).items()}
    client, times = DirectClient(), []
    for _ in range(WARM_UP + TIMED):
        began = time.process_time()
        client.answer(client.lease(SLUG, 1)[0], classes, seconds=2.7)
        times.append(1000 * (time.process_time() - began))
    return times[WARM_UP:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", type=Path, nargs="+", metavar="HOME")
    print("| Project | Median | Mean | 95th percentile |\n" + "|---" * 4 + "|")
    for home in parser.parse_args().homes:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            times = process.submit(milliseconds, home.resolve()).result()
        figures = np.median(times), np.mean(times), np.percentile(times, 95)
        print(f"| {home.name} |", *(f"{each:.1f} ms |" for each in figures), flush=True)


if __name__ == "__main__":
    main()
