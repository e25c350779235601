"""From a round's doubts, and the sample that measures it, to the next questions."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from annotator.asking.kinds import GRID_SIZE
from annotator.groups.models import SamplePair
from annotator.knowledge.grouping import NO_CLASS
from annotator.knowledge.pairs import components, pair_keys
from annotator.projects.models import Project, QuestionKind
from annotator.questions.models import QuestionState, Reason
from annotator.questions.queue import Draft
from annotator.rounds.grouping.reading import Reading
from training.grouping.questions import choose_pairs
from training.grouping.regrouping import Round
from training.grouping.sample import draw_pair

# The sample takes one question in eight at first and one in twenty later, and is filled at the end.
FIRST_EVERY, FIRST_SAMPLE, LATER_EVERY = 8, 40, 20
FINAL_SAMPLE, FINAL_SHARE = 150, 0.2  # The share is of the images, for a small project.
MOST_DRAWN_AT_ONCE = 20
COMPANIONS = 3
NAMES_AT_ONCE = 20
SMALLEST_GRID = 3


def draft_questions(
    project: Project,
    outcome: Round,
    reading: Reading,
    reduced: np.ndarray,
    count: int,
    last_answer_id: int,
) -> tuple[list[Draft], bool]:
    """The questions, best first, and whether nothing useful is left to ask."""
    group, busy = outcome.grouping.placing.group, _busy_pairs(project, reading, last_answer_id)
    kinds = [] if project.labels_only else sorted(set(project.question_kinds) - {"label"})
    pairs = choose_pairs(outcome.doubts, group, count, busy) if kinds else []
    settled = not (kinds and (len(outcome.doubts.worth) or outcome.unseen))
    drafts = _names(project, outcome, reading)
    if kinds:
        sample = _sample(project, reading, reduced, group, settled)
        drafts += [Draft(kinds[-1], ids, Reason.VALIDATION) for ids in sample]
        drafts += _comparisons(project, reading, group, pairs, kinds)
    return drafts, settled


def _busy_pairs(project: Project, reading: Reading, last_answer_id: int) -> list[tuple[int, int]]:
    """Those that people hold, or have answered since the round read the answers."""
    planned = project.questions.filter(reason__in=[Reason.PLANNED, Reason.CLEANING])
    unseen = project.answers.filter(id__gt=last_answer_id, retracted_at=None).values("question")
    pairs = []
    for questions in (planned.filter(state=QuestionState.LEASED), planned.filter(pk__in=unseen)):
        for kind, shown in questions.values_list("kind", "image_ids"):
            first, *others = reading.rows(np.array(shown)).tolist()
            pairs += [(other, first) if kind == "grid" else (first, other) for other in others]
    return [pair for pair in pairs if -1 not in pair]


def _comparisons(
    project: Project,
    reading: Reading,
    group: np.ndarray,
    pairs: list[tuple[int, int]],
    kinds: list[str],
) -> Iterator[Draft]:
    """Where grids are allowed, images that are to be compared with one image share a question."""
    around, companions = defaultdict(list), _Companions(reading, group)
    for mover, other in pairs:
        around[other].append(mover)
    for mover, other in pairs:
        if mover not in (waiting := around[other]):
            continue
        as_grid = kinds == ["grid"] or ("grid" in kinds and len(waiting) >= SMALLEST_GRID)
        rows = [other, *waiting[: GRID_SIZE - 1]] if as_grid else [mover, other]
        del waiting[: len(rows) - 1]
        # An answer about a held-out image places it, and neither trains nor measures a model.
        reason = Reason.PLANNED if reading.said.teaches[rows].all() else Reason.CLEANING
        draft = Draft("grid" if as_grid else "pair", reading.image_ids[rows].tolist(), reason)
        if project.of_individuals and not as_grid:
            draft = draft._replace(companions=companions.of(mover, other))
        yield draft


class _Companions:
    """Only images that an answer ties to the one shown, as the model's guesses could mislead."""

    def __init__(self, reading: Reading, group: np.ndarray) -> None:
        same = reading.said.pairs.images[reading.said.pairs.same]
        same = same[group[same[:, 0]] == group[same[:, 1]]]
        self.chain = components(same[:, 0], same[:, 1], len(group))
        self.ends, self.image_ids = np.concatenate([same, same[:, ::-1]]), reading.image_ids

    def of(self, *rows: int) -> list[list[int]]:
        if self.chain[rows[0]] == self.chain[rows[1]]:
            return []  # It is these very answers that are in doubt.
        tied = (np.unique(self.ends[self.ends[:, 0] == row, 1])[:COMPANIONS] for row in rows)
        return [self.image_ids[each].tolist() for each in tied]


def _names(project: Project, outcome: Round, reading: Reading) -> list[Draft]:
    """Where names are asked for: a typical image of each of the largest groups that have none."""
    if QuestionKind.LABEL not in project.question_kinds or not project.allow_new_classes:
        return []
    placing, said = outcome.grouping.placing, reading.said
    sizes = np.bincount(placing.group)
    sizes[placing.group[said.names != NO_CLASS]] = 0
    asked = project.answers.filter(kind=QuestionKind.LABEL, retracted_at=None)
    keys = asked.exclude(question=None).values_list("question__key", flat=True)
    passed = reading.rows(np.array(list(map(int, keys)), np.int64))
    sizes[placing.group[passed[passed >= 0]]] = 0
    drafts = []
    for number in np.argsort(-sizes, kind="stable")[: min(NAMES_AT_ONCE, np.count_nonzero(sizes))]:
        if len(rows := np.flatnonzero((placing.group == number) & said.teaches)):
            face = reading.image_ids[rows[placing.typicality[rows].argmax()]]
            drafts.append(Draft(QuestionKind.LABEL, [int(face)], Reason.PLANNED))
    return drafts


def _sample(
    project: Project, reading: Reading, reduced: np.ndarray, group: np.ndarray, settled: bool
) -> list[list[int]]:
    """The sample's pairs that wait for an answer, after drawing as many as are due."""
    drawn, answers = reading.drawn, len(reading.said.pairs)
    due = max(min(answers // (FIRST_EVERY - 1), FIRST_SAMPLE), answers // LATER_EVERY)
    if settled:
        due = max(due, min(FINAL_SAMPLE, int(FINAL_SHARE * len(group))))
    waiting = reading.image_ids[drawn.rows[~drawn.shown]].tolist()
    anchors = np.flatnonzero(~reading.said.teaches)
    rng = np.random.default_rng([project.seed, len(drawn.rows)])
    # A pair that has been answered, or drawn before, is counted again but not asked again.
    asked = np.concatenate([reading.said.pairs.images, reading.said.passed, reading.said.held_back])
    known, fresh, made = set(pair_keys(*asked.T).tolist()), 0, []
    for _ in range(due - len(drawn.rows) if len(anchors) else 0):
        anchor = int(rng.choice(anchors))
        partner, weight = draw_pair(anchor, reduced, group, rng)
        image_id, other_id = reading.image_ids[[anchor, partner]].tolist()
        made.append(
            SamplePair(project=project, image_id=image_id, other_id=other_id, weight=weight)
        )
        if (key := int(pair_keys(np.array(anchor), np.array(partner)))) not in known:
            known.add(key)
            waiting.append([image_id, other_id])
            if (fresh := fresh + 1) == MOST_DRAWN_AT_ONCE:
                break
    SamplePair.objects.bulk_create(made)
    return waiting
