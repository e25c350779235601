"""A few images of each class, so that a newcomer sees the demo's classes form."""

from typing import NamedTuple

from annotator.core.ids import id_array
from annotator.images.models import thumbnail_url
from annotator.knowledge.labels import load_labelling
from annotator.knowledge.statements import excluded_ids
from annotator.projects.classes import current_names
from annotator.projects.models import Project

DRAWN = 200
SHOWN = 6


class ClassSample(NamedTuple):
    class_id: int
    name: str
    urls: list[str]


def class_samples(project: Project) -> list[ClassSample]:
    """Ids are random, so the lowest are a fair draw that shows the mistakes too."""
    kept = project.images.exclude(pk__in=excluded_ids(project).tolist())
    drawn = list(kept.order_by("id").values_list("id", flat=True)[:DRAWN])
    labelling = load_labelling(project, among=drawn).at(id_array(drawn))
    samples = []
    for class_id, name in current_names(project).items():
        members = labelling.image_ids[labelling.class_ids == class_id][:SHOWN].tolist()
        samples.append(ClassSample(class_id, name, [thumbnail_url(each) for each in members]))
    return samples if any(sample.urls for sample in samples) else []
