"""Projects on their way to another body."""

from io import StringIO

from django.core.management import call_command

from annotator.jobs.queueing import latest_job
from annotator.projects.models import Project
from annotator.rounds.job_kinds import EMBEDDING, NEW_BODY, QUICK_ROUND, READ_NAMES
from tests.factories import CLASSES, give_label, give_pair, run_jobs

API, DASHBOARD, MODELS = "/api/v1/projects/fruit/", "/projects/fruit/", "/projects/fruit/models/"


def command(*arguments):
    said = StringIO()
    call_command(*map(str, arguments), stdout=said, stderr=said)
    return said.getvalue()


def true_name(image):
    return image.path.split("/")[0]


def teach(project, author, pairs=1):
    """One example of each class, and some others paired with it."""
    for name in CLASSES:
        example, *others = project.images.filter(path__startswith=name, role="pool").order_by("id")
        give_label(author, example, name)
        for other in others[:pairs]:
            give_pair(author, example, other, True)


def label_all(project, author, role):
    for image in project.images.filter(role=role):
        give_label(author, image, true_name(image))


def run_quick_jobs():
    """As while the slow worker is busy."""
    run_jobs(EMBEDDING, READ_NAMES, QUICK_ROUND)


def body_of(project):
    return Project.objects.get(pk=project.pk).body


def last_try(project):
    return latest_job(NEW_BODY, project)
