"""Putting another body to work, trained or pretrained. Rounds use the old one until the last step.

It takes over once it has seen the images that matter most, and embeds the rest as any body does.
"""

from functools import partial
from typing import Any

from django.db import transaction

from annotator.core.errors import Refusal
from annotator.images.faults import require_sources
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import Run
from annotator.projects.revisions import lock_tally
from annotator.rounds.candidates import train_candidate
from annotator.rounds.embedding import embed_all
from annotator.rounds.features import hand_over
from annotator.rounds.job_kinds import EMBEDDING, QUICK_ROUND
from annotator.rounds.models import Body, ModelVersion, VersionKind
from annotator.rounds.order import answered_ids, first_images
from annotator.rounds.publishing import publish
from annotator.rounds.reading import read_names


def get_ready(body: Body, run: Run) -> None:
    """Embed what a first model needs, and read the class names."""
    embed_all(body, first_images(run.project), run, "Embedding the first images")
    read_names(body, run)
    embed_all(body, answered_ids(run.project), run, "Embedding the newly answered images")


def take_over(body: Body, present: Body, run: Run, **figures: Any) -> ModelVersion | None:
    """Switch bodies and publish a version, in one transaction. `figures` are for `publish`.

    There is no version while there is nothing to learn from.
    """
    project = run.project
    get_ready(body, run)
    require_sources(project)  # Or the new model would lack all the answers about a source.
    run.progress(0, 0, "Switching to the new model")
    run.stop_if_cancelled()  # It saves those words, which would otherwise wait for the fit.
    candidate, version = train_candidate(project, body), None
    switch = partial(_switch, body, present, run)
    if candidate and (candidate.has_learned or project.versions.exists()):
        kind = VersionKind.DEEP if body.trained else VersionKind.QUICK
        switched = bool(version := publish(candidate, kind, switch=switch, **figures))
    else:
        switched = not body.trained and switch()
    if not switched:
        raise Refusal("The project's images or model settings changed meanwhile. Try again.")
    return version


@transaction.atomic
def _switch(body: Body, present: Body, run: Run) -> bool:
    """Under the lock, no owner's choice comes too late, and no crash loses what must follow."""
    lock_tally(run.project)
    run.stop_if_cancelled()
    if not hand_over(present, body):
        return False
    enqueue(QUICK_ROUND, run.project)  # It plans the next questions with the new model.
    enqueue(EMBEDDING, run.project)
    return True
