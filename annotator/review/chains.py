"""Finding chains of answers that cannot all be right, in time linear in the answers.

"Same" answers join images, and labels join images to classes. A breadth-first forest is grown over
these joins from the classes. Every contradiction then shows as one further answer: a join between
two classes' trees, or a denial inside one tree. Its chain is that answer and the paths above it.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from annotator.questions.models import Claim
from annotator.review.words import Word

# Following every long chain would take quadratic time. The rest show as these are settled.
LONG_CHAIN = 30
LONG_CHAINS_FOLLOWED = 10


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
