"""Gathering the checks and second opinions that people are marked on."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from annotator.images.bulk import in_parts
from annotator.knowledge.known import Topic, Vote, known_about, votes_in
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.questions.models import Reason, Statement
from training.quality import UNKNOWN, Votes


@dataclass(frozen=True)
class Sample:
    """Everyone's last word on each question that was asked as a check or a second opinion.

    Other answers are left out even where the truth is known: the planner gives people questions of
    unequal difficulty, and only these are drawn alike for all.
    """

    by_topic: dict[Topic, list[Vote]]
    project: Project

    @classmethod
    def of(cls, project: Project) -> "Sample":
        classes = current_class_ids(project)
        asked = project.statements.filter(answer__reason__in=[Reason.CHECK, Reason.SECOND_OPINION])
        topics = {vote.topic for vote in votes_in(asked, classes)}
        votes: list[Vote] = []
        for batch in in_parts({image_id for topic in topics for image_id in topic}):
            votes += votes_in(Statement.objects.filter(image_id__in=batch), classes)
        last_words: defaultdict[Topic, dict[int, Vote]] = defaultdict(dict)
        for vote in sorted(votes):
            if vote.topic in topics and vote.reason != Reason.RULING:
                last_words[vote.topic][vote.person] = vote
        return cls({topic: list(each.values()) for topic, each in last_words.items()}, project)

    def agreement(self) -> dict[int, float]:
        """How often a person's answer matches another person's to the same question."""
        matches: Counter[int] = Counter()
        chances: Counter[int] = Counter()
        for votes in self.by_topic.values():
            values = Counter(vote.value for vote in votes)
            for vote in votes:
                matches[vote.person] += values[vote.value] - 1
                chances[vote.person] += len(votes) - 1
        return {person: matches[person] / count for person, count in chances.items() if count}

    def votes(self, people: list[int]) -> Votes:
        """The sample as arrays, with people numbered in the order given."""
        number = {person: index for index, person in enumerate(people)}
        known = known_about(self.project, (image for topic in self.by_topic for image in topic))
        pairs: list[tuple[int, int, int]] = []
        truths: list[int] = []
        marked, wrong = np.zeros((2, len(people)), int)
        for topic, votes in self.by_topic.items():
            by_truth = defaultdict(list)
            for vote in votes:
                if vote.person in number:
                    by_truth[known.answer(topic, vote.role)].append(vote)
            for truth, group in by_truth.items():
                if len(topic) == 1 and truth is not None:
                    for vote in group:
                        marked[number[vote.person]] += 1
                        wrong[number[vote.person]] += vote.value != truth
                elif len(topic) == 2 and (truth is not None or len(group) > 1):
                    pairs += [(len(truths), number[vote.person], vote.value) for vote in group]
                    truths.append(UNKNOWN if truth is None else truth)
        question, person, same = np.array(pairs, int).reshape(-1, 3).T
        return Votes(question, person, same.astype(bool), np.array(truths, int), marked, wrong)
