"""Which images are unusable, and which are fit to show."""

from collections.abc import Iterable

from django.db.models import Q

from annotator.core import sql
from annotator.images.bulk import in_parts
from annotator.knowledge.consensus import unusable_rows
from annotator.knowledge.statements import IN_FORCE, excluded_ids, read_votes
from annotator.projects.models import Project
from annotator.questions.models import Claim

_HAS = f"EXISTS (SELECT 1 FROM {IN_FORCE} AND image_id = i.id AND claim ="
# Rows for `usable_of`. Few images have both a mark and a name, so few need their votes read.
_OF_ANY_ROLE = f"""SELECT id, subject, {_HAS} 'unusable') FROM images_image i
    WHERE NOT excluded AND fault = '' AND (NOT {_HAS} 'unusable') OR {_HAS} 'one_of'))"""
CANDIDATES = f"{_OF_ANY_ROLE} AND role = 'pool'"
Candidate = tuple[int, str, bool]


def unusable_ids(project: Project, among: list[int] | None = None) -> set[int]:
    marked = project.statements.filter(claim=Claim.UNUSABLE).values("image")
    said = read_votes(project, Q(image__in=marked if among is None else among, other=None))
    return set(said.image_ids[unusable_rows(said)].tolist())


def unfit_images(project: Project) -> set[int]:
    return unusable_ids(project).union(excluded_ids(project).tolist())


def usable_of(project: Project, rows: list[Candidate]) -> dict[int, str]:
    contested = [pk for pk, _, marked in rows if marked]
    unusable = unusable_ids(project, contested) if contested else ()
    return {pk: subject for pk, subject, _ in rows if pk not in unusable}


def showable(project: Project, image_ids: Iterable[int], held_out: bool = False) -> dict[int, str]:
    """The subject of each of these that is in the pool, has its file, and is fit for use.

    With `held_out`, validation and audit images pass too.
    """
    query = f"{_OF_ANY_ROLE} AND role <> 'test'" if held_out else CANDIDATES
    found: dict[int, str] = {}
    for part in in_parts(set(image_ids)):
        found |= usable_of(project, sql.run(f"{query} AND id IN (%s)", part))
    return found
