"""How much a request asks of the database, without a clock."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.questions.models import Answer, Reason
from annotator.questions.recording import pair_statement, record_answers
from tests.factories import make_images


def work_of(request):
    """SQLite's own steps, which a scan multiplies. Other databases give only their queries."""
    steps = []
    if connection.vendor == "sqlite":
        connection.connection.set_progress_handler(lambda: steps.append(1), 10)
    try:
        with CaptureQueriesContext(connection) as queries:
            request()
    finally:
        if connection.vendor == "sqlite":
            connection.connection.set_progress_handler(None, 0)
    return len(steps) + len(queries)


def grow(project, author, count):
    images = make_images(project, count)
    rows = [
        (Answer(kind="pair", author=author, reason=Reason.PLANNED), [said])
        for one, other in zip(images[::2], images[1::2], strict=True)
        for said in [pair_statement(one.pk, other.pk, False)]
    ]
    record_answers(project, rows)
    return images
