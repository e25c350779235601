"""Putting class names through a body's text tower. Workers only: it imports torch."""

from annotator.images.bulk import in_parts
from annotator.jobs.running import Run
from annotator.projects.revisions import raise_revision
from annotator.rounds.backbones import open_reader
from annotator.rounds.features import active_body, reading_body
from annotator.rounds.models import Body, Phrase
from annotator.rounds.names import class_captions, unread_names

NAMES_AT_ONCE = 32


def run(job: Run) -> None:
    if read_names(active_body(job.project), job):
        raise_revision(job.project)


def read_names(body: Body, job: Run) -> bool:
    """Say whether any were new."""
    reader, unread = reading_body(body), unread_names(body)
    if not reader or not unread:
        return False
    for number, texts in enumerate(in_parts(unread, NAMES_AT_ONCE)):
        job.paced_progress(number * NAMES_AT_ONCE, len(unread), "Reading the class names")
        vectors = open_reader(reader).encode(texts).astype("<f4")
        Phrase.objects.bulk_create(
            Phrase(body=reader, text=text, vector=vector.tobytes())
            for text, vector in zip(texts, vectors, strict=True)
        )
    current = set(class_captions(body.project).values())
    outdated = [pk for pk, text in reader.phrases.values_list("id", "text") if text not in current]
    for part in in_parts(outdated):
        Phrase.objects.filter(pk__in=part).delete()
    return True
