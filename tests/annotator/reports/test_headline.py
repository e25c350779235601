import pytest

from annotator.questions.models import Reason
from annotator.questions.queue import rota_of
from annotator.reports import wording
from tests.annotator.reports.scenes import add_version, change, learning_curve, spend, with_truth
from tests.factories import give_label, make_images
from training.evaluation.intervals import Estimate

RISING = [0.6, 0.45, 0.33, 0.24, 0.18]


@pytest.fixture
def report(as_user, owner, project):
    client = as_user(owner)
    return lambda: client.get("/api/v1/projects/fruit/report/").json()


def topics(report):
    return [each["topic"] for each in report["advice"]]


def test_the_sentence_gives_accuracy_cost_and_a_forecast(project, owner, report):
    learning_curve(owner, project, RISING, seconds=6.3, cost=0.035)
    found = report()
    assert found["sentence"].startswith(
        "Accuracy on these images is 82% (77 to 86%) after 42 minutes and $14. Reaching 90%"
    )
    forecast = found["forecast"]
    assert 2520 < forecast["seconds_low"] < forecast["seconds"]
    assert not found["advice"]


def test_classes_without_an_example_explain_the_extra_labels(project, owner, report):
    apple, lime, plum = make_images(project, 3)
    assert not report()["advice"]
    give_label(owner, apple, "apple")
    (advice,) = report()["advice"]
    assert "no example yet of “lime”, “plum”, so it may ask for more names" in advice["text"]
    give_label(owner, lime, "lime")
    give_label(owner, plum, "plum")
    assert not report()["advice"]


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        ([0.5, 0.3], "too little to go on"),
        ([0.3, 0.09], "may be met"),
        ([0.3, 0.104], "may be met"),  # just short, but shown as the target
        ([0.3, 0.02], "target is met"),
        ([0.4] * 5, "is unlikely"),
    ],
)
def test_the_outlook_claims_no_more_than_is_known(project, owner, report, errors, words):
    learning_curve(owner, project, errors)
    assert words in report()["sentence"]


def test_a_plateau_and_a_settled_project_advise_stopping(project, owner, report):
    learning_curve(owner, project, [0.21, 0.2, 0.2, 0.2, 0.2])
    assert topics(report()) == ["plateau"]
    rota = rota_of(project)
    rota.settled = True
    rota.save()
    assert topics(report()) == ["settled"]


def test_a_jump_from_an_import_is_not_taken_for_progress(project, owner, report):
    images = learning_curve(owner, project, RISING)
    spend(None, project, 7, reason=Reason.IMPORTED, seconds=None)
    add_version(project, dict.fromkeys(images, "apple"))
    found = report()
    assert found["forecast"] is None
    assert "plus 7 answers of unknown cost" in found["sentence"]


def test_always_guessing_one_class_does_not_look_good(project, owner, report):
    spend(owner, project, 1)
    add_version(project, dict.fromkeys(with_truth(project, apple=92, lime=4, plum=4), "apple"))
    found = report()
    assert found["baseline"] == 0.92
    assert "Always guessing “apple” would score 92%" in found["advice"][0]["text"]
    assert "target" not in found["sentence"]
    change(project, lead_measure="balanced")
    found = report()
    assert found["sentence"].startswith("Balanced accuracy on these images is 33%")
    assert (found["baseline"], found["advice"]) == (pytest.approx(1 / 3), [])


def test_the_budget_is_explained_when_spent_and_when_it_cannot_be(project, owner, report):
    change(project, budget=1)
    assert "without a price" in report()["advice"][0]["text"]
    change(project, hourly_rate=10)
    assert not report()["advice"]
    spend(owner, project, 2, cost=0.5)
    assert "is spent" in report()["advice"][0]["text"]


def test_without_class_names_pair_accuracy_leads(project, owner, report):
    make_images(project, 1)
    spend(owner, project, 10)
    add_version(project, {}, class_ids=[], validation_pair_accuracy=0.9, validation_pair_count=40)
    assert report()["sentence"] == "Pair accuracy is 90% on 40 held-out pairs after 20 seconds."


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (wording.percent(0.9996), "99.9%"),
        (wording.percent(1), "100%"),
        (wording.percent(1 / 8), "13%"),
        (wording.with_range(Estimate(1, 0.964, 1)), "100% (96 to 100%)"),
        (wording.duration(1), "1 second"),
        (wording.duration(5500), "1.5 hours"),
        (wording.duration(4e6), "1,111 hours"),
        (wording.more_time(3500, 11_000), "1 to 3 more hours"),
        (wording.more_time(1130, 7000), "20 minutes to 2 hours more"),
        (wording.more_time(20, 50), "about 1 more minute"),
        (wording.price(0.015, "$"), "$0.015"),
        (wording.rough_money(1234.5, "CHF"), "CHF\N{NO-BREAK SPACE}1,234"),
    ],
)
def test_wording(words, expected):
    assert words == expected
