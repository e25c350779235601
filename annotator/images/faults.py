"""Images whose files are not as they were in their source. Their answers stay in force."""

from collections.abc import Iterable, Mapping

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from annotator.core.errors import Refusal
from annotator.images.bulk import in_parts
from annotator.images.models import Fault, Image, ImageSource, faulty_images
from annotator.images.storage import FaultyFile
from annotator.projects.models import Project
from annotator.projects.revisions import evidence_changed, lock_tally, raise_revision

# Sent with `project`, and the ids of the images `lost` and `found`, in the transaction.
faults_changed = Signal()


def faulty_ids(project: Project) -> list[int]:
    return list(faulty_images(project).values_list("id", flat=True))


def require_sources(project: Project) -> None:
    """For work that needs pixels again, and would be the worse for lacking a whole source."""
    away = faulty_images(project).filter(fault=Fault.UNREACHABLE, excluded=False)
    if place := away.values_list("kept_in__location", flat=True).first():
        raise Refusal(f"{place} cannot be reached. Wait until it is back, or exclude its images.")


@transaction.atomic
def set_faults(project: Project, faults: Mapping[int, str]) -> None:
    """By image id. An empty fault says that the file is back."""
    lock_tally(project)
    for fault in set(faults.values()):
        for part in in_parts(pk for pk in faults if faults[pk] == fault):
            Image.with_test_set.filter(pk__in=part).exclude(kept_in=None).update(fault=fault)
    lost, found = ({pk for pk in faults if bool(faults[pk]) == side} for side in (True, False))
    faults_changed.send(Project, project=project, lost=lost, found=found)
    raise_revision(project, same_images=True)
    if found:  # Some may have gone before they were embedded.
        evidence_changed.send(Project, project=project, new_images=True)


@transaction.atomic
def set_away(source: ImageSource, reason: str) -> None:
    lock_tally(source.project)
    look = {"trouble": reason, "listing": "", "checked_at": timezone.now()}
    ImageSource.objects.filter(pk=source.pk).update(**look)
    if sound := source.all_images().filter(fault="").values_list("id", flat=True):
        set_faults(source.project, dict.fromkeys(sound, Fault.UNREACHABLE))


def report(errors: Iterable[FaultyFile]) -> None:
    """What a reader has come across. The source is then checked for more of the same."""
    news = [error for error in errors if not error.image.fault]
    for source in {error.source for error in news}:
        theirs = [error for error in news if error.source == source]
        if away := [error for error in theirs if error.fault == Fault.UNREACHABLE]:
            set_away(source, str(away[0].__cause__))
        else:
            set_faults(source.project, {error.image.pk: error.fault for error in theirs})
            ImageSource.objects.filter(pk=source.pk).update(listing="", checked_at=None)
