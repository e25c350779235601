"""Which model version predicts, and under which class names."""

from annotator.core.errors import Refusal
from annotator.projects.classes import class_names
from annotator.projects.models import Project
from annotator.rounds.models import ModelVersion
from annotator.rounds.versions import serving_version


def output_names(version: ModelVersion) -> list[str | None]:
    """Today's name for each of the version's outputs, or None where its class was removed."""
    names = class_names(version.project)
    return [names.get(class_id) for class_id in version.class_ids]


def version_to_serve(project: Project) -> ModelVersion:
    """The pinned version, or else the newest. Refuses if it cannot name any class."""
    version = serving_version(project)
    if version is None:
        raise Refusal(
            f"{project.name} has no model yet. Answer some questions or import some labels, and "
            f"wait for training or run `samekind train {project.slug}`."
        )
    if not any(output_names(version)):
        advice = "Pin another version" if version.pinned else "Name an image of each class"
        raise Refusal(f"Model {version.number} knows no named class. {advice} first.")
    return version
