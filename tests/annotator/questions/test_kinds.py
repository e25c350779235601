import pytest

from annotator.asking.fallback import Fallback
from annotator.asking.kinds import COMMON_FIELDS, FIELDS, KINDS, read_reply
from annotator.projects.models import PRICE_FIELDS, Project, QuestionKind
from annotator.questions.models import Lane, Reason
from annotator.questions.queue import Draft


def test_each_kind_has_its_class_its_price_and_fields_of_its_own():
    assert list(KINDS) == QuestionKind.values
    assert set(PRICE_FIELDS.values()) <= {field.name for field in Project._meta.fields}
    assert len(FIELDS) == len(COMMON_FIELDS) + sum(len(kind.fields) for kind in KINDS.values())


@pytest.mark.parametrize(
    "use",
    [
        lambda kind: Draft(kind, [1], Reason.PLANNED).question(Project(), Lane.PLANNED),
        lambda kind: Fallback(Project(), None).draw(kind),
        lambda kind: read_reply(None, kind, [1], "classes", ["apple"]),
        lambda kind: Project().price_of(kind, 1, "annotator"),
    ],
)
def test_an_unknown_kind_is_an_error(use):
    with pytest.raises((KeyError, ValueError), match="triplet"):
        use("triplet")
