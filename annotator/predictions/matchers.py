"""The worker's side of matching: a project's known individuals, and what new images match."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q

from annotator.core.errors import Refusal
from annotator.core.ids import id_array, rows_in
from annotator.images.bulk import in_parts
from annotator.images.models import ImageRole, thumbnail_url
from annotator.jobs.running import Run
from annotator.jobs.uploads import read_upload, using_up
from annotator.knowledge.consensus import agreed_pairs
from annotator.knowledge.grouping import NO_GROUP, KnownGroups, required_groups
from annotator.knowledge.pairs import pair_keys
from annotator.knowledge.statements import read_votes
from annotator.projects.models import Project
from annotator.rounds.backbones import open_backbone
from annotator.rounds.features import load_features
from annotator.rounds.grouping.storing import space_of
from training.bundle import Match, Matcher
from training.grouping.matching import Catalogue
from training.imaging import SourceFile, UnreadableImage

MOST_OF_A_GROUP = 100
MOST_TRIED = 300


class ProjectMatcher(NamedTuple):
    matcher: Matcher
    image_ids: np.ndarray  # row for row with its catalogue


def project_matcher(project: Project) -> ProjectMatcher:
    """The groups as they stand, with today's names."""
    known = required_groups(project)
    body = project.bodies.filter(pk=known.stored.body_id).exclude(folder="").first()
    features, members = body and load_features(body), known.members
    sampled = id_array(project.sample_pairs.values_list("image", flat=True))
    rows = _catalogued(known, np.isin(members.image_ids, sampled))
    paths: dict[int, str] = {}
    for part in in_parts(members.image_ids[rows].tolist()):
        paths.update(project.images.filter(pk__in=part).values_list("id", "path"))
    if features:  # Some may have been erased, or be waiting for a new body.
        rows = rows[
            np.isin(members.image_ids[rows], np.intersect1d(list(paths), features.image_ids))
        ]
    if not (body and features and len(rows)):
        raise Refusal("The groups are being worked out again. Try again in a moment.")
    ids, space = members.image_ids[rows], space_of(known)
    points = space.finish(space.reduce(features.matrix, features.rows(ids)))
    catalogue = Catalogue(points, members.group[rows])
    names = {number: name for number in known.numbers.tolist() if (name := known.name(number))}
    origin = {"project": project.name, "groups": len(catalogue.numbers), "images": len(ids)}
    matcher = Matcher(
        open_backbone(body),
        space,
        catalogue,
        [paths[pk] for pk in ids.tolist()],
        names,
        *_threshold(project, known, catalogue, ids),
        origin=origin,
    )
    return ProjectMatcher(matcher, ids)


def _catalogued(known: KnownGroups, wanted: np.ndarray) -> np.ndarray:
    """Rows by group: those `wanted` [N], and a sample of each group. Id order is random."""
    rows = np.argsort(known.members.group, kind="stable")
    group = known.members.group[rows]
    rank = np.arange(len(rows)) - np.searchsorted(group, group)
    return rows[(group != NO_GROUP) & ((rank < MOST_OF_A_GROUP) | wanted[rows])]


def _threshold(
    project: Project, known: KnownGroups, catalogue: Catalogue, image_ids: np.ndarray
) -> tuple[float | None, int]:
    """From the sample's "same" answers, with their number. Failing that, from the groups."""
    drawn = np.array(project.sample_pairs.values_list("image", "other"), np.int64).reshape(-1, 2)
    anchors = project.sample_pairs.values("image")
    said = read_votes(project, Q(image__in=anchors) | Q(other__in=anchors))
    agreed = agreed_pairs(said)
    same = pair_keys(said.image_ids[agreed.first], said.image_ids[agreed.second])[agreed.same]
    drawn = np.unique(drawn[np.isin(pair_keys(*drawn.T), same)], axis=0)[:MOST_TRIED]
    rows = rows_in(image_ids, drawn[:, 0], np.argsort(image_ids))
    groups = id_array(known.of(pk).group or NO_GROUP for pk in drawn[:, 1].tolist())
    if (threshold := catalogue.threshold(rows[rows >= 0], groups[rows >= 0])) is not None:
        return threshold, int(np.sum(rows >= 0))
    held_out = id_array(project.images.exclude(role=ImageRole.POOL).values_list("id", flat=True))
    for tried in (held_out, image_ids[::4]):
        rows = np.flatnonzero(np.isin(image_ids, tried))
        rows = rows[np.argsort(image_ids[rows])[:MOST_TRIED]]
        if (threshold := catalogue.threshold(rows, catalogue.group[rows])) is not None:
            break
    return threshold, 0


def answer_request(run: Run) -> dict[str, Any]:
    sent = run.params["files"]
    files = [SourceFile(each["name"], fetch=partial(read_upload, each["stored"])) for each in sent]
    with using_up(each["stored"] for each in sent):
        run.progress(0, len(files), "Looking at the images…")
        matcher, image_ids = project_matcher(run.project)
        results = matcher.match_files(files, run.params["top"])
        matches = [{"file": file.path} | _described(found, image_ids) for file, found in results]
    return {
        "matches": matches,
        "threshold": matcher.threshold,
        "warning": threshold_warning(matcher),
    }


def threshold_warning(matcher: Matcher) -> str | None:
    if matcher.threshold is None:
        return "The project has too few images or groups to tell a new individual from a known one."
    if not matcher.threshold_pairs:
        return (
            "Too few held-out pairs have been answered, so the threshold for “new” rests on the "
            "groups themselves. It improves as you answer questions."
        )
    return None


def _described(found: Match | UnreadableImage, image_ids: np.ndarray) -> dict[str, Any]:
    if isinstance(found, UnreadableImage):
        return {"error": str(found)}
    nearest = []
    for path, group, name, similarity, row in found.nearest:
        image = {"id": int(image_ids[row]), "thumbnail_url": thumbnail_url(int(image_ids[row]))}
        nearest.append(
            image | {"path": path, "group": group, "name": name, "similarity": similarity}
        )
    return vars(found) | {"nearest": nearest}
