"""An item as the page shows it: what was said, by whom, and a key for each way to settle it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotator.projects.classes import current_class_ids, last_names
from annotator.projects.models import Project
from annotator.questions.models import PAIR_CLAIMS, Claim, Decision, Reason, Statement
from annotator.review.models import Item, Trouble
from annotator.review.settling import verdict

HEADINGS: dict[str, str] = {
    Trouble.DISAGREEMENT: "People disagree",
    Trouble.CONTRADICTION: "These answers cannot all be right",
    Trouble.DOUBT: "The model disputes this answer",
    Trouble.UNSURE: "People keep saying “can't tell”",
}
DIGITS = "123456789"
# Not I and O, which pass for digits, nor letters that are commands here or when annotating.
LINK_KEYS = DIGITS + "ABCEFGHJLMQRTVWY"


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    verdict: str


@dataclass(frozen=True)
class Said:
    images: list[int]
    words: str
    who: str
    # In a contradiction: the choice that says this one is wrong, and whether it is the likeliest.
    correction: Choice | None = None
    suspect: bool = False


@dataclass(frozen=True)
class Card:
    heading: str
    stake: int
    # Empty for a contradiction, where each answer shows its own.
    images: list[int]
    said: list[Said]
    choices: list[Choice]
    other_classes: list[Choice]


@dataclass(frozen=True)
class Settled:
    decision: Decision
    ruling: Said
    overruled: list[Said]
    in_force: bool


class Describer:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.today = current_class_ids(project)
        self.names = last_names(project)

    def card(self, item: Item) -> Card:
        by_id = self._statements([pk for word in item["chain"] for pk in word])
        chain = [[by_id[pk] for pk in word] for word in item["chain"]]
        heading, stake, images = HEADINGS[item["trouble"]], item["stake"], item["images"]
        if item["trouble"] == Trouble.CONTRADICTION:
            return Card(heading, stake, [], self._links(chain, item), [], [])
        said = [self._said(word) for word in chain]
        if len(images) == 2:
            choices = [
                Choice("S", "Same", verdict(Claim.SAME, *images)),
                Choice("D", "Different", verdict(Claim.DIFFERENT, *images)),
            ]
            return Card(heading, stake, images, said, choices, [])
        given = [word[0].class_ids for word in chain if word[0].claim == Claim.ONE_OF]
        likely = [self.today.get(each) for ids in given for each in ids] + [item["class_id"]]
        everything = sorted(set(self.today.values()), key=lambda each: self.names[each].casefold())
        # A short class list gets a key for each.
        likely += everything if len(everything) <= len(DIGITS) else []
        offered = [each for each in dict.fromkeys(likely) if each is not None][: len(DIGITS)]
        choices = [
            self._name(images[0], each, key) for key, each in zip(DIGITS, offered, strict=False)
        ]
        choices.append(Choice("X", "Unusable", verdict(Claim.UNUSABLE, images[0])))
        others = [self._name(images[0], each) for each in everything if each not in offered]
        return Card(heading, stake, images, said, choices, others)

    def history(self, decisions: Sequence[Decision]) -> list[Settled]:
        ids = [pk for d in decisions for pk in (d.details["verdict"], *d.details["overruled"])]
        by_id = self._statements(ids)
        return [
            Settled(
                decision,
                self._said([ruling]),
                [self._said([by_id[pk]]) for pk in decision.details["overruled"] if pk in by_id],
                in_force=not (ruling.answer.retracted_at or ruling.overruled_by_id),
            )
            for decision in decisions
            # Its images may have been erased.
            if (ruling := by_id.get(decision.details["verdict"]))
        ]

    def _statements(self, ids: list[int]) -> dict[int, Statement]:
        return Statement.objects.select_related("answer__author", "answer__origin").in_bulk(ids)

    def _name(self, image_id: int, class_id: int, key: str = "") -> Choice:
        return Choice(key, self.names[class_id], verdict(Claim.ONE_OF, image_id, class_id))

    def _links(self, chain: list[list[Statement]], item: Item) -> list[Said]:
        plain = [self._said(word) for word in chain]
        suspect = [sorted(said.images) for said in plain].index(item["images"])
        # Where there are more links than keys, those up to the suspect one have them.
        keys = dict(enumerate(LINK_KEYS, max(0, suspect + 1 - len(LINK_KEYS))))
        links: list[Said] = []
        for number, (word, said) in enumerate(zip(chain, plain, strict=True)):
            label, text = self._opposite(word[0], item["class_id"])
            # The image that two neighbours share stands between them.
            after = plain[(number + 1) % len(chain)].images
            links.append(
                replace(
                    said,
                    images=sorted(said.images, key=lambda image: image in after),
                    correction=Choice(keys.get(number, ""), label, text),
                    suspect=sorted(said.images) == item["images"],
                )
            )
        return links

    def _opposite(self, statement: Statement, implied: int | None) -> tuple[str, str]:
        image, other = statement.image_id, statement.other_id
        if other is not None and statement.claim == Claim.SAME:
            return "No, they differ", verdict(Claim.DIFFERENT, image, other)
        if other is not None:
            return "No, they are the same", verdict(Claim.SAME, image, other)
        named = {self.today.get(each, each) for each in statement.class_ids}
        if implied is None or (statement.claim == Claim.ONE_OF and len(named) == 1):
            return "No, it is not", verdict(Claim.NONE_OF, image, min(named))
        return f"No, it is {self.names[implied]}", verdict(Claim.ONE_OF, image, implied)

    def _said(self, word: list[Statement]) -> Said:
        first = word[0]
        images = [first.image_id] + ([] if first.other_id is None else [first.other_id])
        return Said(images, self._words(first), ", ".join(map(_speaker, word)))

    def _words(self, statement: Statement) -> str:
        if statement.claim in (*PAIR_CLAIMS, Claim.UNUSABLE):
            return Claim(statement.claim).label
        classes = " or ".join(dict.fromkeys(self.names[each] for each in statement.class_ids))
        return f"Not {classes}" if statement.claim == Claim.NONE_OF else f"It is {classes}"


def _speaker(statement: Statement) -> str:
    answer = statement.answer
    if answer.origin:
        return answer.imported_author or answer.origin.name
    name = answer.author.username if answer.author else "nobody known"
    return f"{name} (a ruling)" if answer.reason == Reason.RULING else name
