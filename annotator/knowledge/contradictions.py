"""Finding chains of answers that cannot all be right, in time linear in the answers.

"Same" answers join images, and labels join images to classes. A breadth-first forest is grown over
these joins from the classes. Every contradiction then shows as one further answer: a join between
two classes' trees, or a denial inside one tree. Its chain is that answer and the paths above it.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Q

from annotator.core.ids import id_array
from annotator.knowledge.consensus import Judge, Topic, topic_of
from annotator.knowledge.statements import in_force
from annotator.knowledge.usable import unfit_images
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.questions.models import PAIR_CLAIMS, Claim, Reason

# Following every long chain would take quadratic time. The rest show as these are settled.
LONG_CHAIN = 30
LONG_CHAINS_FOLLOWED = 10


@dataclass(eq=False)
class Word:
    topic: Topic
    claim: str
    class_ids: frozenset[int]
    statement_ids: list[int] = field(default_factory=list)
    ruling: bool = False
    # The model's chance that it is wrong.
    doubt: float = 0

    @property
    def label(self) -> int | None:
        """The class, if this names exactly one."""
        named = self.claim == Claim.ONE_OF and len(self.class_ids) == 1
        return min(self.class_ids) if named else None

    @property
    def definite(self) -> bool:
        return self.claim in PAIR_CLAIMS or self.label is not None

    def rules_out(self, class_id: int) -> bool:
        return (class_id in self.class_ids) == (self.claim == Claim.NONE_OF)


def load_words(project: Project, judge: Judge) -> dict[Topic, list[Word]]:
    """Each speaker's last word on each image and pair. A ruling silences the rest.

    Checks are left out: a failed one is a mark against its author, and nothing to settle.
    """
    classes, unfit = current_class_ids(project), unfit_images(project)
    statements = in_force(project).order_by("id")
    rows = statements.exclude(Q(claim=Claim.UNUSABLE) | Q(answer__reason=Reason.CHECK)).values_list(
        *("id", "image_id", "other_id", "claim", "class_ids", "answer__reason"),
        *("answer__author", "answer__origin", "answer__imported_author"),
    )
    last: defaultdict[Topic, dict[object, Word]] = defaultdict(dict)
    for pk, image_id, other_id, claim, class_ids, reason, *speaker in rows.iterator():
        if image_id == other_id or unfit.intersection((image_id, other_id)):
            continue
        if all(each in classes for each in class_ids):
            today = frozenset(classes[each] for each in class_ids)
            ruling = reason == Reason.RULING
            word = Word(topic_of(image_id, other_id), claim, today, [pk], ruling)
            voice = Reason.RULING if ruling else tuple(speaker)
            last[word.topic][voice if word.definite else pk] = word
    words = [word for said in last.values() for word in said.values()]
    doubts = np.nan_to_num(judge(id_array(word.statement_ids[0] for word in words)))
    for word, doubt in zip(words, doubts.tolist(), strict=True):
        word.doubt = doubt
    return {
        topic: [said[Reason.RULING]] if Reason.RULING in said else _merged(list(said.values()))
        for topic, said in last.items()
    }


def _merged(words: list[Word]) -> list[Word]:
    distinct: dict[object, Word] = {}
    for word in words:
        first = distinct.setdefault((word.claim, word.class_ids), word)
        if first is not word:
            first.statement_ids += word.statement_ids
            first.ruling |= word.ruling
            first.doubt = max(first.doubt, word.doubt)
    return list(distinct.values())


@dataclass(frozen=True)
class Chain:
    words: list[Word]
    # The class that the rest imply, for a chain that ends in an answer ruling it out.
    class_id: int | None = None


def _ends(word: Word) -> tuple[int, int]:
    """A class is a node too, under the negative of its id."""
    return word.topic[0], word.topic[1] if word.label is None else -word.label


def _joins(word: Word) -> bool:
    return word.claim == Claim.SAME or word.label is not None


class Forest:
    def __init__(self, words: Iterable[Word]) -> None:
        self.words = list(words)
        self.root: dict[int, int] = {}
        self.depth: Counter[int] = Counter()
        self.parent: dict[int, tuple[int, Word]] = {}
        neighbours = defaultdict(list)
        for word in filter(_joins, self.words):
            first, second = _ends(word)
            neighbours[first].append((second, word))
            neighbours[second].append((first, word))
        self._grow([node for node in neighbours if node < 0], neighbours)
        # From its best-connected image, a group's tree is shallowest.
        for node in sorted(neighbours, key=lambda node: -len(neighbours[node])):
            if node not in self.root:
                self._grow([node], neighbours)
        self.below: Counter[int] = Counter()
        for node, (parent, _) in reversed(self.parent.items()):
            self.below[parent] += self.below[node] + 1

    def _grow(self, roots: list[int], neighbours: dict[int, list[tuple[int, Word]]]) -> None:
        self.root |= {node: node for node in roots}
        waiting = deque(roots)
        while waiting:
            node = waiting.popleft()
            for other, word in neighbours[node]:
                if other not in self.root:
                    self.root[other], self.parent[other] = self.root[node], (node, word)
                    self.depth[other] = self.depth[node] + 1
                    waiting.append(other)

    def stake(self, images: Iterable[int]) -> int:
        """How many images take their class through this image, or through the lesser of a pair."""
        return 1 + min(self.below[image] for image in images)

    def contradictions(self) -> Iterator[Chain]:
        long_ones = 0
        for word in self.words:
            image, class_id = word.topic[0], None
            root = self.root.get(image, image)
            if word.definite:
                other = _ends(word)[1]
                wrong = (root == self.root.get(other, other)) != _joins(word)
            else:
                other, class_id = root, -root
                wrong = root < 0 and word.rules_out(class_id)
            longest = len(self.words) if long_ones < LONG_CHAINS_FOLLOWED else LONG_CHAIN
            if wrong and (paths := self._paths([image, other], longest)):
                near, far = paths
                words = [*near[::-1], word, *far] if _joins(word) else [*near, *far[::-1], word]
                long_ones += len(words) > LONG_CHAIN
                yield Chain(words, class_id)

    def _paths(self, nodes: list[int], longest: int) -> tuple[list[Word], list[Word]] | None:
        """The joins that lead up from two nodes, until they meet or reach two different roots."""
        paths: tuple[list[Word], list[Word]] = ([], [])
        for _ in range(longest):
            deeper = int(self.depth[nodes[1]] > self.depth[nodes[0]])
            if nodes[0] == nodes[1] or nodes[deeper] not in self.parent:
                return paths
            nodes[deeper], word = self.parent[nodes[deeper]]
            paths[deeper].append(word)
        return None
