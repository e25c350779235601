"""A project at one instant, read without holding up anybody's answer."""

from dataclasses import dataclass
from typing import NamedTuple

from annotator.core.errors import Refusal
from annotator.core.frozen import frozen_reads
from annotator.exchange.exporting.certificate_files import Proof, read_proof
from annotator.images.bulk import all_paths
from annotator.images.faults import report
from annotator.images.models import Image
from annotator.images.storage import FaultyFile, read_original
from annotator.knowledge.consensus import agreed_pairs
from annotator.knowledge.labels import Label, ModelView, settle_labels, with_predictions
from annotator.knowledge.pairs import PairSet
from annotator.knowledge.statements import Votes, read_votes
from annotator.projects.classes import current_names
from annotator.projects.models import Project, Tally
from training.imaging import UnreadableImage

CHUNK = 5000


class ImageRow(NamedTuple):
    id: int
    path: str
    sha256: str
    subject: str
    width: int
    height: int


@dataclass(frozen=True)
class Snapshot:
    """Some 35 bytes for each answer, and a short row for each image. No pixels."""

    project: Project
    revision: int
    images: list[ImageRow]  # by path, without the excluded ones
    paths: list[tuple[str, int]]  # every path, with its image's row
    class_names: dict[int, str]
    votes: Votes  # with the same rows
    model: ModelView
    proof: Proof | None = None

    def answered_pairs(self) -> PairSet:
        return agreed_pairs(self.votes, self.model.chance_wrong)

    def labels(self) -> list[Label]:
        settled = settle_labels(self.votes, self.model)
        labelling = with_predictions(self.project, settled, self.model)
        return [labelling.of(image.id) for image in self.images]

    def original(self, row: int) -> bytes:
        path = self.images[row].path
        try:
            return read_original(Image.objects.get(pk=self.images[row].id))
        except FaultyFile as error:
            report([error])
            raise Refusal(
                f"{path} cannot be exported. {error} Bring the files back, or exclude the images "
                "that the gallery lists under “File missing or changed”."
            ) from error
        except (UnreadableImage, Image.DoesNotExist):
            raise Refusal(
                f"The stored file of {path} is lost. Import it again, or exclude it."
            ) from None


def take_snapshot(project: Project) -> Snapshot:
    with frozen_reads():
        revision = Tally.objects.get(project=project).evidence_revision
        model = ModelView.of(project)
        included = project.images.filter(excluded=False).values_list(*ImageRow._fields)
        images = sorted(map(ImageRow._make, included.iterator(CHUNK)), key=lambda row: row[1:3])
        rows = {image.id: row for row, image in enumerate(images)}
        return Snapshot(
            project=project,
            revision=revision,
            images=images,
            paths=sorted((path, rows[pk]) for path, pk in all_paths(project) if pk in rows),
            class_names=current_names(project),
            votes=read_votes(project, image_ids=rows),
            model=model,
            proof=read_proof(project),
        )
