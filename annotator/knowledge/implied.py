"""What trusted answers and ground truth imply already, to hold new words against."""

from annotator.knowledge.consensus import agreed_labels, agreed_pairs
from annotator.knowledge.groups import find_groups
from annotator.knowledge.statements import read_votes
from annotator.projects.classes import class_names
from annotator.projects.models import Project

# A class's name, or the number of a group that has none.
Group = str | int


class Implied:
    def __init__(self, project: Project) -> None:
        said, names = read_votes(project), class_names(project)
        self._groups: dict[int, Group] = {}
        self._apart: set[frozenset[Group]] = set()
        if len(said.image_ids):
            groups, _ = find_groups(agreed_pairs(said), agreed_labels(said))
            named: dict[int, Group] = {place: names[pk] for place, pk in enumerate(said.class_ids)}
            placed = zip(said.image_ids.tolist(), groups.of.tolist(), strict=True)
            self._groups = {pk: named.get(group, group) for pk, group in placed if group >= 0}
            self._apart = {frozenset(named.get(g, g) for g in two) for two in groups.apart.tolist()}
        told = project.images.filter(true_class__in=names).values_list("id", "true_class")
        self._truth = {pk: names[class_id] for pk, class_id in told.iterator()}

    def class_of(self, image_id: int) -> str | None:
        group = self._groups.get(image_id)
        return self._truth.get(image_id, group if isinstance(group, str) else None)

    def same(self, one: int, other: int) -> bool | None:
        if (first := self.class_of(one)) and (second := self.class_of(other)):
            return first == second
        groups = frozenset((self._groups.get(one), self._groups.get(other)))
        if None in groups:
            return None
        return True if len(groups) == 1 else False if groups in self._apart else None

    def rules_out(self, image_id: int, name: str) -> bool:
        if known := self.class_of(image_id):
            return known != name
        return frozenset((self._groups.get(image_id), name)) in self._apart
