"""The deep round's job: train in a subprocess, judge the result, and switch if it wins."""

import shutil
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from django.db import transaction

from annotator.core.errors import Refusal
from annotator.images.faults import require_sources
from annotator.images.models import Image
from annotator.images.pixels import model_pixels
from annotator.jobs.running import Run
from annotator.projects.models import Project
from annotator.rounds.backbones import open_backbone, store_backbone
from annotator.rounds.deep.checkpoints import checkpoint_folder
from annotator.rounds.deep.triggers import request_deep_round
from annotator.rounds.features import active_body, add_features
from annotator.rounds.models import Body, ModelVersion
from annotator.rounds.on_demand import embed_now
from annotator.rounds.order import first_images
from annotator.rounds.pruning import delete_body_files
from annotator.rounds.takeover import take_over
from annotator.rounds.trial import prepare_trial
from training.bodies.backbone import Backbone
from training.bodies.loading import load_backbone, save_backbone
from training.deep import task
from training.deep.recipes import Recipe, Tuning, recipes_for
from training.deep.supervisor import TrainingFailed, supervise
from training.deep.trial import NotEnoughAnswers, Verdict
from training.devices import best_device

MOST_IMAGES_ON_CPU = 10_000
MOST_IMAGES_ON_GPU = 100_000
READ_BATCH = 128
MOST_PIXEL_BYTES = 4 << 30


def start_if_on_gpu(run: Run) -> None:
    if best_device().type != "cpu":
        request_deep_round(run.project, automatic=True)


def run_deep_round(run: Run) -> dict[str, Any]:
    discard_unfinished_bodies(run.project)
    try:
        with checkpoint_folder(run) as folder:
            return DeepRound(run, folder).compete()
    except NotEnoughAnswers as error:
        if run.params.get("automatic"):  # Nobody asked, so nothing has failed.
            return {"summary": str(error), "version": None}
        run.job.result = {"too_few_answers": True}
        raise Refusal(str(error)) from error
    except TrainingFailed as error:
        raise Refusal(f"{error} The present model stays in use.") from error
    finally:
        discard_unfinished_bodies(run.project)


class DeepRound:
    """`result` is what the page shows, both while the round runs and after it."""

    def __init__(self, run: Run, checkpoints: Path) -> None:
        self.run, self.checkpoints = run, checkpoints
        self.folder = checkpoints / "work"
        self.started = time.monotonic()
        self.device = best_device().type
        self.result: dict[str, Any] = {"device": self.device, "verdicts": [], "version": None}
        run.progress(0, 0, "Waiting for the images to be embedded", self.result)
        embed_now(run.project, first_images(run.project), run.stop_if_cancelled)
        require_sources(run.project)
        self.present = active_body(run.project)
        run.progress(0, 0, "Gathering the answers", self.result)
        most_images = MOST_IMAGES_ON_CPU if self.device == "cpu" else MOST_IMAGES_ON_GPU
        most_images = min(most_images, MOST_PIXEL_BYTES // (3 * self.present.image_size**2))
        self.trial, self.image_ids, _ = prepare_trial(self.present, most_images)

    def compete(self) -> dict[str, Any]:
        shutil.rmtree(self.folder, ignore_errors=True)
        backbone = open_backbone(self.present)
        save_backbone(backbone, self.folder / task.PRESENT)
        size = self.present.image_size
        lost_rows = write_pixels(self.folder / task.PIXELS, self.image_ids, size, self.run)
        require_sources(self.run.project)
        lost = []
        for number, recipe in enumerate(recipes_for(backbone.spec.name, self.device)):
            features = self._train(recipe, number)
            verdict = self.trial.judge(features)
            self.result["verdicts"].append({"trained": recipe.name, **asdict(verdict)})
            lost.append(verdict)
            if verdict.wins:
                self.result["version"] = self._take_over(features, lost_rows).number
                return self.result | {"summary": _won(verdict, self.result["version"])}
        best = max(lost, key=lambda verdict: verdict.candidate)
        return self.result | {"summary": f"The present model stays. {best.against('the new one')}"}

    def _train(self, recipe: Recipe, number: int) -> np.ndarray:
        """The trained backbone's features of the trial's images."""
        project = self.run.project
        seconds = 60 * project.deep_minutes * recipe.time_share
        tuning = Tuning(recipe, seconds, project.flips, seed=project.seed + self.run.job.pk)
        # Named so that a checkpoint is only ever resumed into the same kind of net.
        checkpoint = self.checkpoints / f"{self.present.pk}-{self.device}-{number}.safetensors"
        task.Task(tuning, self.trial.pairs, checkpoint).write(self.folder)
        supervise(self.folder, partial(self._show, recipe))
        return np.load(self.folder / task.FEATURES)

    def _show(self, recipe: Recipe, report: dict[str, Any]) -> None:
        self.result |= {name: report.get(name) for name in ("losses", "seconds_left")}
        percent = int(100 * report.get("fraction", 0))
        doing = f"Training {recipe.name}" if percent < 100 else "Comparing old and new models"
        self.run.progress(percent, 100, doing, self.result)

    def _take_over(self, features: np.ndarray, lost_rows: list[int]) -> ModelVersion:
        backbone = load_backbone(self.folder / task.CANDIDATE)
        read = np.delete(np.arange(len(features)), lost_rows)
        image_ids = [self.image_ids[row] for row in read]
        body = new_body(self.present, backbone, image_ids, features[read])
        seconds = time.monotonic() - self.started
        figures = {"device": self.device, "losses": {"body": self.result["losses"]}}
        version = take_over(body, self.present, self.run, extra_seconds=seconds, **figures)
        assert version, "A trained body takes over with a version, or not at all."
        return version


def _won(verdict: Verdict, version: int) -> str:
    return (
        f"The new model took over as version {version}. It agrees with {verdict.candidate:,} of "
        f"{verdict.answer_count:,} validation answers; the one before agreed with "
        f"{verdict.present:,}."
    )


def new_body(present: Body, backbone: Backbone, image_ids: list[int], features: np.ndarray) -> Body:
    """Not active yet. It starts with the features that its trial has already computed."""
    body = Body.objects.create(
        project=present.project, source=present.source, image_size=present.image_size, trained=True
    )
    store_backbone(body, backbone)
    add_features(body, image_ids, features)
    return body


@transaction.atomic
def discard_unfinished_bodies(project: Project) -> None:
    """Those of rounds that won, but ended before the switch."""
    for body in project.bodies.filter(trained=True, active=False, versions=None):
        delete_body_files(body)
        body.delete()


def write_pixels(path: Path, image_ids: list[int], size: int, run: Run) -> list[int]:
    """A .npy file with a row for each id. Returns the rows whose image could not be read."""
    lost_rows, blank = [], np.zeros((size, size, 3), np.uint8)
    header = {"descr": "|u1", "fortran_order": False, "shape": (len(image_ids), size, size, 3)}
    # Written, not memory-mapped: a full disk is then an error and not a crash.
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for start in range(0, len(image_ids), READ_BATCH):
            run.progress(start, len(image_ids), "Reading images")
            batch = image_ids[start : start + READ_BATCH]
            read = dict(
                zip(*model_pixels(list(Image.objects.filter(pk__in=batch)), size), strict=True)
            )
            lost_rows += [start + n for n, image_id in enumerate(batch) if image_id not in read]
            file.writelines(read.get(image_id, blank).tobytes() for image_id in batch)
    return lost_rows
