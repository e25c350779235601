from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.knowledge.contradictions import Forest, Word
from annotator.knowledge.labels import ModelView
from annotator.knowledge.statements import in_force
from annotator.projects.creation import create_project
from annotator.projects.models import Tally
from annotator.questions.models import Answer, Claim, Outcome, Question, Reason
from annotator.questions.recording import label_statement, record_answers, retract
from annotator.review.job_kinds import FIND_CONFLICTS
from annotator.review.queue import find_items
from tests.factories import give_label, give_pair, make_images, run_jobs


@pytest.fixture
def desk(browse, reviewer, url):
    """A reviewer at the page, with a worker at hand."""
    client = browse(reviewer)

    def look():
        client.get(url("review"))
        run_jobs(FIND_CONFLICTS)
        return client.get(url("review")).context["card"]

    def send(verdict, **more):
        return client.post(url("review"), {"verdict": verdict, **more}, follow=True)

    return SimpleNamespace(look=look, send=send, client=client)


def claims(project):
    return sorted(in_force(project).values_list("claim", flat=True))


def cannot_tell(author, *images):
    project = images[0].project
    question = Question.objects.create(project=project, image_ids=[each.pk for each in images])
    answer = Answer(question=question, author=author, kind="pair", outcome=Outcome.UNSURE)
    record_answers(project, [(answer, [])])


def consistent(words):
    """The slow, obvious way: merge groups until nothing changes."""
    group = {node: {node} for node in range(-3, 7)}
    for word in words:
        if word.claim != Claim.DIFFERENT:
            joined = group[word.topic[0]] | group[-word.label if word.label else word.topic[1]]
            group |= dict.fromkeys(joined, joined)
    denied = any(w.claim == Claim.DIFFERENT and w.topic[1] in group[w.topic[0]] for w in words)
    return not denied and all(sum(node < 0 for node in each) < 2 for each in group.values())


IMAGE = st.integers(1, 6)
PAIR = st.tuples(IMAGE, IMAGE).filter(lambda pair: pair[0] < pair[1])


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.dictionaries(PAIR, st.booleans()), st.dictionaries(IMAGE, st.integers(1, 3), max_size=3))
def test_chains_are_found_just_when_the_answers_conflict(pairs, labels):
    words = [Word(p, Claim.SAME if s else Claim.DIFFERENT, frozenset()) for p, s in pairs.items()]
    words += [Word((image,), Claim.ONE_OF, frozenset([c])) for image, c in labels.items()]
    chains = [chain.words for chain in Forest(words).contradictions()]
    assert bool(chains) != consistent(words)
    for chain in chains:
        assert not consistent(chain)
        assert all(consistent([word for word in chain if word is not left]) for left in chain)


def test_a_disagreement_is_settled_once_and_can_be_undone(project, owner, annotator, desk, url):
    a, b = make_images(project, 2)
    give_pair(annotator, a, b, True)
    give_pair(owner, b, a, False)
    card = desk.look()
    assert [(said.words, said.who) for said in card.said] == [
        ("Same", "andy"),
        ("Different", "olive"),
    ]
    different = next(choice.verdict for choice in card.choices if choice.key == "D")
    desk.send(different, seconds="4.5")
    page = desk.send(different, seconds="4.5")
    assert page.context["card"] is None and "Against “Same” by andy" in page.text
    assert claims(project) == ["different", "different"] and project.statements.count() == 3
    assert Tally.objects.get().seconds_spent == 2 + 2 + 4.5
    assert desk.look() is None

    undone = desk.client.post(url("undo-ruling", page.context["undoable"].decision.pk), follow=True)
    assert "Withdrawn" in undone.text
    assert claims(project) == ["different", "same"]
    assert desk.look().said == card.said


def test_a_cycle_shows_its_chain_and_each_key_breaks_it(project, annotator, desk, url):
    images = make_images(project, 4)
    for a, b in pairwise(images):
        give_pair(annotator, a, b, True)
    give_pair(annotator, images[0], images[-1], False)
    chain = desk.look().said
    assert [said.words for said in chain] == ["Same", "Same", "Same", "Different"]
    assert all(one.images[1] == two.images[0] for one, two in pairwise(chain))
    assert [said.correction.key for said in chain] == list("1234")
    for said in chain:
        page = desk.send(said.correction.verdict)
        assert find_items(project, ModelView()) == []
        desk.client.post(url("undo-ruling", page.context["undoable"].decision.pk))


@pytest.mark.parametrize(("length", "keyed"), [(12, 12), (50, 25)])
def test_a_long_chain_is_listed_with_a_key_for_its_suspect(project, annotator, desk, length, keyed):
    images = make_images(project, length)
    for a, b in pairwise(images):
        give_pair(annotator, a, b, True)
    give_pair(annotator, images[0], images[-1], False)
    chain = desk.look().said
    keys = {said.correction.key for said in chain} - {"", *"NUSDXK"}
    assert (len(chain), len(keys)) == (length, keyed)
    (suspect,) = (said.correction for said in chain if said.suspect)
    assert suspect.key in keys
    desk.send(suspect.verdict)
    assert desk.look() is None


def test_only_a_few_long_chains_are_followed_and_every_short_one():
    words = [Word(pair, Claim.SAME, frozenset()) for pair in pairwise(range(1, 100))]
    denied = [*((1, far) for far in range(50, 100)), (1, 3)]
    words += [Word(pair, Claim.DIFFERENT, frozenset()) for pair in denied]
    assert [len(chain.words) for chain in Forest(words).contradictions()] == [*range(50, 60), 3]


@pytest.mark.parametrize("link", range(3))
def test_labels_and_denials_join_a_chain(project, annotator, desk, link):
    a, b = make_images(project, 2)
    give_label(annotator, a, "apple")
    give_pair(annotator, a, b, True)
    denial = label_statement(b.pk, [project.classes.get(name="apple").pk], negated=True)
    record_answers(project, [(Answer(kind="label", author=annotator), [denial])])
    chain = desk.look().said
    assert sorted(said.words for said in chain) == ["It is apple", "Not apple", "Same"]
    desk.send(chain[link].correction.verdict)
    assert desk.look() is None


def test_one_slip_between_two_classes_is_one_item(project, annotator):
    groups = [make_images(project, 4) for _ in range(2)]
    for (first, *rest), name in zip(groups, ["apple", "lime"], strict=True):
        give_label(annotator, first, name)
        for image in rest:
            give_pair(annotator, first, image, True)
    give_pair(annotator, groups[0][1], groups[1][1], True)
    for image in groups[1][2:]:
        give_pair(annotator, groups[0][1], image, False)
    (item,) = find_items(project, ModelView())
    assert set(item["images"]) == {groups[0][1].pk, groups[1][1].pk} and len(item["chain"]) == 5


def test_what_most_images_hang_on_comes_first(project, owner, annotator, desk):
    lone, hub, *followers = make_images(project, 7)
    for image in (lone, hub):
        give_label(annotator, image, "lime")
        give_label(owner, image, "plum")
    for image in followers:
        give_pair(annotator, hub, image, True)
    card = desk.look()
    assert (card.images, card.stake) == ([hub.pk], 6)
    assert [choice.label for choice in card.choices] == ["lime", "plum", "apple", "Unusable"]
    assert desk.send(card.choices[1].verdict).context["card"].images == [lone.pk]


def test_checks_second_thoughts_and_undone_answers_are_no_conflict(project, owner, annotator):
    a, b = make_images(project, 2)
    give_pair(annotator, a, b, False)
    give_pair(annotator, a, b, True)
    give_pair(owner, a, b, False, reason=Reason.CHECK)
    retract(give_pair(owner, a, b, False))
    assert find_items(project, ModelView()) == []


def test_repeated_cant_tell_is_listed_until_it_is_settled(project, owner, annotator, desk):
    a, b, blurred, c, d, e, f = make_images(project, 7)
    for author, *images in [(owner, a, b), (annotator, b, a), (annotator, e, f)]:
        cannot_tell(author, *images)
    for other in (c, d):
        cannot_tell(annotator, blurred, other)
    listed = {frozenset(item["images"]) for item in find_items(project, ModelView())}
    assert listed == {frozenset([a.pk, b.pk]), frozenset([blurred.pk])}
    desk.send(f"same:{a.pk}:{b.pk}")
    desk.send(f"unusable:{blurred.pk}")
    assert desk.look() is None


def test_a_label_that_the_model_doubts_is_listed_with_its_guess(project, annotator):
    images = make_images(project, 2)
    ids = [give_label(annotator, image, "apple").statements.get().pk for image in images]
    predictions = SimpleNamespace(
        statement_ids=np.array(ids),
        wrong=np.array([0.1, 0.9]),
        statement_order=np.arange(2),
        class_ids=np.array([77]),
        rows=lambda image_ids: [0],
    )
    (item,) = find_items(project, ModelView(judge=predictions))
    assert (item["trouble"], item["images"], item["class_id"]) == ("doubt", [images[1].pk], 77)


def test_bad_verdicts_change_nothing(project, desk):
    (ours,) = make_images(project, 1)
    elsewhere = create_project("Other", classes=["secret"])
    (theirs,), secret = make_images(elsewhere, 1), elsewhere.classes.get()
    mine = ours.pk
    verdicts = [f"same:{mine}:{theirs.pk}", f"same:{mine}:{mine}", f"one_of:{mine}:{secret.pk}"]
    for verdict in [*verdicts, "", f"same:{mine}", f"unusable:{'9' * 40}"]:
        assert "notice error" in desk.send(verdict, seconds="nan").text
    assert not Answer.objects.exists()
