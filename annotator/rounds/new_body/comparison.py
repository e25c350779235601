"""The job that tries several bodies on one sample, and judges them by the same answers."""

import logging
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from annotator.core.errors import Refusal
from annotator.core.outages import Outage, outage_behind
from annotator.jobs.running import Run
from annotator.rounds.embedding import embed_all, images_per_second
from annotator.rounds.features import active_body, reading_body
from annotator.rounds.models import Body
from annotator.rounds.new_body.fetching import announce, fetch_contender, memory_for_one_model
from annotator.rounds.new_body.status import Row
from annotator.rounds.on_demand import embed_now
from annotator.rounds.order import comparison_sample
from annotator.rounds.reading import read_names
from annotator.rounds.trial import MOST_IMAGES, PreparedTrial, judge_in, prepare_trial
from training.deep.trial import NotEnoughAnswers, Verdict
from training.evaluation.intervals import Estimate, estimate_mean

logger = logging.getLogger(__name__)

# With fewer validation answers, a share of the training answers helps to judge.
ENOUGH_ANSWERS = 50
# With fewer in all, an accuracy would only mislead.
LEAST_ANSWERS = 10
WORKER_DIED = "The worker died while trying this model. The machine may be short of memory."


def run_comparison(run: Run) -> dict[str, Any]:
    return Contest(run).hold()


class Contest:
    """The job's result is what the page shows, both while it runs and after it."""

    def __init__(self, run: Run) -> None:
        self.run, self.project = run, run.project
        self.present = active_body(run.project)
        self.sample = comparison_sample(run.project)
        if not len(self.sample):
            raise Refusal("There are no images to try a model on. Import some first.")
        self.rows = [Row(self.present.source, self.present.image_size, self.present.pk)]
        self.rows += [Row(source, size) for source, size in run.params["contenders"]]
        self.trial: PreparedTrial | None = None
        self.baseline: Body | None = None
        # A worker that was stopped on purpose has used up no attempt.
        earlier = run.job.result
        self.fatal: list[int] = earlier.get("fatal", [])
        if earlier.get("attempt", run.job.attempts) < run.job.attempts:
            self.fatal.append(earlier["trying"])
        run.job.result = {"fatal": self.fatal, "sample_size": len(self.sample)}

    def hold(self) -> dict[str, Any]:
        for number, row in enumerate(self.rows):
            self._note(trying=number, attempt=self.run.job.attempts)
            announce(self.run, "Starting")
            self.rows[number] = (
                replace(row, error=WORKER_DIED) if number in self.fatal else self._outcome(row)
            )
        # A model that was named without its size may turn out to be one of the others.
        first = {row.body_id: row for row in reversed(self.rows)}
        self.rows = [row for row in self.rows if not row.body_id or first[row.body_id] is row]
        return self._note(trying=None)

    def _note(self, **news: Any) -> dict[str, Any]:
        self.run.job.result |= {"rows": list(map(asdict, self.rows)), **news}
        return self.run.job.result

    def _outcome(self, row: Row) -> Row:
        """One model's failure does not stop the others."""
        try:
            with memory_for_one_model():
                return self._measure(row)
        except Refusal as refusal:
            return replace(row, error=str(refusal))
        except Exception as error:
            if (outage := outage_behind(error)) and outage != Outage.DISK:
                raise
            logger.exception("%s could not try %s", self.run, row.source)
            return replace(row, error=str(outage or f"{type(error).__name__}: {error}"))

    def _measure(self, row: Row) -> Row:
        body = self._embedded(row)
        announce(self.run, "Timing it")
        speed = images_per_second(body, self.sample.tolist())
        announce(self.run, "Judging it by the answers")
        verdict = self._judge(body)
        rival = self.baseline == self.present != body
        return Row(
            body.source,
            body.image_size,
            body.pk,
            reads_text=bool(reading_body(body)),
            accuracy=_accuracy(verdict) if verdict else None,
            standing=_standing(verdict) if verdict and rival else None,
            images_per_second=speed,
            project_seconds=self.project.images.count() / speed,
        )

    def _embedded(self, row: Row) -> Body:
        body = self.present
        if row.body_id is None:
            body = fetch_contender(self.run, row.source, row.image_size)
        if body == self.present:  # The embedding job does its images and names.
            announce(self.run, "Waiting for the images to be embedded")
            embed_now(self.project, self.sample, self.run.stop_if_cancelled)
            body.refresh_from_db()
        else:
            embed_all(body, self.sample, self.run, "Embedding the sample")
            if reading_body(body) != reading_body(self.present):
                read_names(body, self.run)
        return body

    def _judge(self, body: Body) -> Verdict | None:
        """The first body to get this far fixes the answers, so that later ones change nothing."""
        if self.baseline:
            return judge_in(self.trial, body) if self.trial else None
        self.baseline = body
        for hold_out, enough in (
            (False, ENOUGH_ANSWERS),
            (True, LEAST_ANSWERS),
            (False, LEAST_ANSWERS),
        ):
            with suppress(NotEnoughAnswers):
                trial = prepare_trial(body, MOST_IMAGES, self.sample, hold_out)
                if (verdict := judge_in(trial, body)).answer_count >= enough:
                    self.trial = trial
                    self._note(answer_count=verdict.answer_count, held_out=hold_out)
                    return verdict
        return None


def _accuracy(verdict: Verdict) -> Estimate:
    answers = np.arange(verdict.answer_count)
    return estimate_mean(
        answers < verdict.candidate, np.full(len(answers), 1 / len(answers)), answers
    )


def _standing(verdict: Verdict) -> str:
    return "better" if verdict.wins else "worse" if verdict.loses else "level"
