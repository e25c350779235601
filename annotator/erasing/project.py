"""Erasing a whole project."""

from annotator.core.errors import Refusal
from annotator.core.filestore import delete_folder, project_folder
from annotator.erasing.leftovers import delete_leftovers
from annotator.jobs.recovery import stop_jobs
from annotator.projects.models import Project
from annotator.rounds.pruning import delete_unused_weights

PATIENCE_SECONDS = 15.0


def erase_project(project: Project) -> None:
    """Files first: a crash then leaves a project to erase again, never files that nothing lists."""
    # A job that ran on would write new files.
    if not stop_jobs(project.jobs.all(), PATIENCE_SECONDS):
        raise Refusal("Work on this project is still stopping. Try again in a minute.")
    folder = project_folder(project.pk)
    delete_folder(folder)
    delete_leftovers(project)
    weights = {
        name for both in project.bodies.values_list("folder", "reader_folder") for name in both
    }
    project.delete()
    for name in filter(None, weights):
        delete_unused_weights(name)
    delete_folder(folder)  # A request may have stored a thumbnail meanwhile.
