"""The files that work leaves behind when it stops or is killed. They may hold pixels."""

from django.db.models import Q

from annotator.core import filestore
from annotator.image_imports.starting import never_started
from annotator.images.models import UploadedPiece
from annotator.images.storage import waiting_folder, waiting_folders
from annotator.jobs.models import UNFINISHED
from annotator.jobs.scratch import delete_abandoned_scratch
from annotator.projects.models import Project
from annotator.rounds.deep.checkpoints import delete_idle_checkpoints


def delete_leftovers(project: Project) -> None:
    """Nothing tells which images they hold, so all go."""
    delete_idle_checkpoints(project)
    delete_abandoned_scratch()
    # Listed before the imports, so that none is too new to see.
    folders, _ = filestore.listing(waiting_folders(project.pk))
    live = project.imports.filter(Q(job__state__in=UNFINISHED) | Q(pk__in=never_started(project)))
    UploadedPiece.objects.filter(origin__project=project).exclude(origin__in=live).delete()
    for folder in set(folders).difference(map(waiting_folder, live)):
        filestore.delete_folder(folder)
