import shutil
from contextlib import suppress

from django.conf import settings
from django.core.files.storage import default_storage

from annotator.jobs.models import Job, JobState
from annotator.projects.models import Project
from annotator.rounds.deep.job_kinds import DEEP_ROUND


def delete_tree(folder: str) -> None:
    """Delete a folder of the storage and all beneath it, if there is one."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        for name in files:
            default_storage.delete(f"{folder}/{name}")
        for name in folders:
            delete_tree(f"{folder}/{name}")
        default_storage.delete(folder)


def delete_scratch(project: Project) -> None:
    """The pixels that killed deep rounds and exports left on this disk. Live ones clear theirs."""
    running = Job.objects.filter(state=JobState.RUNNING)
    if not running.filter(project=project, kind=DEEP_ROUND.name).exists():
        shutil.rmtree(settings.SAMEKIND_HOME / "checkpoints" / str(project.pk), ignore_errors=True)
    # Of any project, as an export's row may be gone. Listed first, so that none is too new to see.
    drafts = list(settings.SAMEKIND_HOME.glob("tmp/export-*"))
    in_use = {f"export-{pk}" for pk in running.values_list("pk", flat=True)}
    for draft in drafts:
        if draft.name not in in_use:
            shutil.rmtree(draft, ignore_errors=True)
