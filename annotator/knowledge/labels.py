"""The names that people have given to images, with no model involved."""

from collections import Counter, defaultdict

from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.questions.models import Claim, Reason, Statement

# A reviewer's ruling outvotes any number of ordinary answers.
RULING_VOTES = 1_000_000


def given_labels(project: Project, role: str) -> dict[int, int]:
    """Image id to class id, by majority, for images of one role. The later answer breaks a tie."""
    today = current_class_ids(project)
    statements = Statement.objects.in_force(project).filter(
        claim=Claim.ONE_OF, image__role=role, image__excluded=False
    )
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    rows = statements.order_by("-id").values_list("image_id", "class_ids", "answer__reason")
    for image_id, class_ids, reason in rows:
        named = {today.get(class_id) for class_id in class_ids}
        if len(named) == 1 and (class_id := named.pop()):
            votes[image_id][class_id] += RULING_VOTES if reason == Reason.RULING else 1
    return {image_id: counts.most_common(1)[0][0] for image_id, counts in votes.items()}


def known_labels(project: Project, role: str) -> dict[int, int]:
    """`given_labels`, with ground truth wherever there is some."""
    today = current_class_ids(project)
    images = project.images.filter(role=role, excluded=False, true_class__in=today)
    truth = {pk: today[class_id] for pk, class_id in images.values_list("id", "true_class")}
    return given_labels(project, role) | truth
