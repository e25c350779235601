from tests.blobs import rng
from tests.stripes import BRIEF_SMALL_NET, stripes
from training.bodies.loading import load_backbone
from training.embedding import embed
from training.simulation import Dataset, Scenario, simulate
from training.simulation.deep_rounds import DeepRounds


def test_a_deep_round_pays_for_its_validation_and_takes_over(monkeypatch):
    monkeypatch.setattr("training.deep.round.recipes_for", lambda *_: [BRIEF_SMALL_NET])
    monkeypatch.setattr("training.simulation.deep_rounds.VALIDATION_SHARE", 0.25)
    (train, train_y), (test, test_y) = stripes(160, rng()), stripes(60, rng(1))
    backbone = load_backbone("tiny", 32)
    data = Dataset(embed(backbone, train), train_y, embed(backbone, test), test_y)
    deep = DeepRounds(backbone, train, test, data.train_x, data.test_x, seconds=60, flips=False)

    (point,) = simulate(data, Scenario("random-labels", (128,), label_seconds=1), rng(), deep=deep)

    assert point.answer_count == 96
    assert deep.backbone is not backbone
    assert point.accuracy > 0.9
