import numpy as np
import pytest

from tests.stripes import BRIEF_SMALL_NET, stripes
from training.bodies.loading import load_backbone
from training.deep import round as deep
from training.deep.trial import NotEnoughAnswers, Trial, Verdict, _sample
from training.embedding import embed
from training.evidence import Evidence, OneOf, Pairs

PIXELS, LABELS = stripes(80, np.random.default_rng(0))
NOISE, IDEAL = np.random.default_rng(0).normal(size=(80, 8)), np.eye(2)[LABELS]


def labelled(rows):
    return Evidence([OneOf.of((row, [LABELS[row]], 0) for row in rows)])


def paired(pairs):
    return Evidence([Pairs.of((a, b, LABELS[a] == LABELS[b], 0) for a, b in pairs)])


def trial(features, evidence, validation):
    rng = np.random.default_rng(0)
    return Trial(features, evidence, validation, deep.repeatable_quick_round(2, rng), rng)


def test_a_net_trained_on_the_answers_takes_over_from_a_blind_one(monkeypatch):
    monkeypatch.setattr(deep, "recipes_for", lambda *_: [BRIEF_SMALL_NET])
    tiny, rng = load_backbone("tiny", 32), np.random.default_rng(0)
    outcome = deep.deep_round(
        tiny, PIXELS, NOISE, labelled(range(50)), labelled(range(50, 80)), 2, rng
    )
    assert outcome.verdicts[BRIEF_SMALL_NET.name].candidate >= 28
    assert embed(outcome.backbone, PIXELS).shape == (80, 128)


def test_a_net_that_is_no_better_leaves_the_present_one_untouched():
    tiny, rng = load_backbone("tiny", 32), np.random.default_rng(0)
    before = embed(tiny, PIXELS)
    validation = labelled(range(50, 80))
    outcome = deep.deep_round(
        tiny, PIXELS, IDEAL, labelled(range(50)), validation, 2, rng, seconds=0.05
    )
    assert outcome.backbone is None
    assert [verdict.present for verdict in outcome.verdicts.values()] == [30, 30]
    assert np.array_equal(embed(tiny, PIXELS), before)


def test_pair_answers_can_judge():
    judged = trial(NOISE, labelled(range(40)), paired((n, n + 1 + n % 2) for n in range(40, 77)))
    verdict = judged.judge(IDEAL[judged.rows])
    assert (verdict.answer_count, verdict.candidate, verdict.wins) == (37, 37, True)
    assert judged.judge(NOISE[judged.rows]).disputed == 0


def test_validation_images_are_never_trained_on_even_if_answers_mention_them():
    judged = trial(IDEAL, labelled(range(80)), labelled(range(10)))
    batch = judged.pairs.batch(400, np.random.default_rng(0))
    assert judged.rows[batch.images].min() == 10


def test_a_limited_sample_keeps_pairs_whole():
    answers = paired((n, n + 30) for n in range(30))
    sample = set(_sample(answers, np.arange(78), 40, np.random.default_rng(0)))
    assert len(sample) == 40
    assert all((a in sample) == (b in sample) for a, b in answers.pairs().images)
    assert max(sample) < 60


@pytest.mark.parametrize(
    ("training", "validation", "words"),
    [
        ([], [78, 79], "to train on"),
        ([0, 1], [78, 79], "to train on"),
        (range(9), [], "validation"),
    ],
)
def test_too_few_answers_are_explained(training, validation, words):
    with pytest.raises(NotEnoughAnswers, match=words):
        trial(IDEAL, labelled(training), labelled(validation))


@pytest.mark.parametrize(
    ("gained", "lost", "wins"),
    [(0, 0, False), (1, 0, False), (2, 0, True), (12, 9, False), (3, 9, False)],
)
def test_a_lead_must_be_more_than_chance(gained, lost, wins):
    assert Verdict(100, 50, 50 + gained - lost, gained + lost).wins == wins
