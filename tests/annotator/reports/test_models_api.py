import csv
import io

import pytest
from scipy.stats import binomtest

from annotator.images.models import ImageImport, ImageRole
from annotator.projects.access import Access
from annotator.questions.decisions import merge_classes, remove_class
from annotator.questions.models import Reason
from annotator.reports import curve
from annotator.reports.api import PROJECT_TABLES, VERSION_TABLES
from annotator.rounds.versions import serving_version
from tests.annotator.reports.scenes import (
    add_version,
    class_ids,
    guesses_with,
    learning_curve,
    spend,
    with_truth,
)
from tests.factories import give_label, make_images

API = "/api/v1/projects/fruit/"


@pytest.fixture
def client(as_user, owner, project):
    return as_user(owner)


def read_csv(response):
    assert response.status_code == 200
    return list(csv.DictReader(io.StringIO(response.content.decode())))


def test_a_new_project_has_no_models_and_no_curve(client):
    assert client.get(f"{API}models/").json() == {"next": None, "results": []}
    assert client.get(f"{API}curve/").json() == {"points": []}


def test_models_come_newest_first_with_an_exact_interval(client, project, owner):
    learning_curve(owner, project, [0.5, 0.2], audit_size=30)
    newest, oldest = client.get(f"{API}models/").json()["results"]
    expected = binomtest(24, 30).proportion_ci()
    assert (newest["kind"], newest["answer_count"], oldest["answer_count"]) == ("quick", 50, 25)
    assert (newest["accuracy"], oldest["accuracy"]) == pytest.approx((0.8, 0.5))
    assert (newest["accuracy_low"], newest["accuracy_high"]) == pytest.approx(tuple(expected))


def test_earlier_versions_are_scored_again_as_labels_arrive(client, project, owner):
    first, second = make_images(project, 2, ImageRole.AUDIT)
    add_version(project, {first: "apple", second: "apple"}, folder="")

    def accuracy():
        return client.get(f"{API}curve/").json()["points"][0]["accuracy"]

    assert accuracy() is None
    give_label(owner, first, "apple", reason=Reason.AUDIT)
    assert accuracy() == 1
    give_label(owner, second, "lime", reason=Reason.AUDIT)
    assert accuracy() == 0.5


def test_a_version_that_names_no_class_has_no_accuracy(client, project):
    add_version(project, dict.fromkeys(with_truth(project, apple=2)))
    assert client.get(f"{API}models/").json()["results"][0]["accuracy"] is None


def test_a_version_is_not_blamed_for_images_that_came_after_it(client, project):
    add_version(project, guesses_with(with_truth(project, apple=4), wrong=1))
    with_truth(project, lime=6)
    (model,) = client.get(f"{API}models/").json()["results"]
    assert (model["accuracy"], model["audit_count"]) == (0.75, 4)


def test_scores_follow_merged_and_removed_classes(client, project, owner):
    apple, lime, plum, other = with_truth(project, apple=1, lime=1, plum=1) + with_truth(
        project, apple=1
    )
    add_version(project, {apple: "lime", lime: "apple", plum: "plum", other: "plum"})
    access, classes = Access(project, owner, "owner"), {c.name: c for c in project.classes.all()}
    merge_classes(access, classes["lime"], classes["apple"])
    assert client.get(f"{API}models/").json()["results"][0]["accuracy"] == 0.75
    remove_class(access, classes["plum"])
    (model,) = client.get(f"{API}models/").json()["results"]
    assert (model["audit_count"], model["accuracy"]) == (3, pytest.approx(2 / 3))


def test_many_versions_are_thinned_but_the_ends_and_landmarks_stay(project, owner, client):
    first = add_version(project, guesses_with(with_truth(project, apple=3), wrong=1))
    fields = {f.attname: getattr(first, f.attname) for f in first._meta.fields if f.name != "id"}
    project.versions.bulk_create(
        type(first)(**fields | {"number": n, "answer_count": 5 * n, "seconds_spent": 11.0 * n})
        for n in range(2, 1501)
    )
    project.versions.filter(number=777).update(kind="deep")
    project.versions.filter(number=901).update(pinned=True)
    numbers = [point["number"] for point in client.get(f"{API}curve/").json()["points"]]
    assert numbers == sorted(numbers)
    assert {1, 777, 901, 1500} <= set(numbers)
    assert curve.EVEN_STEPS < len(numbers) < 100
    assert sum(number <= 50 for number in numbers) >= 8
    page = client.get(f"{API}models/").json()
    assert client.get(page["next"]).json()["results"][0]["number"] == 1500 - len(page["results"])


def test_one_version_by_class_import_and_confusion(client, project):
    lab, _ = (ImageImport.objects.create(project=project, name=name) for name in ("lab", "field"))
    images = with_truth(project, fields={"origin": lab}, apple=3, lime=2)
    version = add_version(
        project, dict(zip(images, ["apple", "apple", "lime", "lime", None], strict=True))
    )
    found = client.get(f"{API}models/{version.pk}/").json()
    figures = {c["name"]: (c["precision"], c["recall"], c["audit_count"]) for c in found["classes"]}
    assert figures == {
        "apple": (1, pytest.approx(2 / 3), 3),
        "lime": (0.5, 0.5, 2),
        "plum": (None, None, 0),
    }
    assert {(c["actual"], c["predicted"]): c["count"] for c in found["confusion"]} == {
        ("apple", "apple"): 2,
        ("apple", "lime"): 1,
        ("lime", "lime"): 1,
        ("lime", None): 1,
    }
    imports = [(each["name"], each["accuracy"]) for each in found["imports"]]
    assert imports == [("lab", pytest.approx(0.6)), ("field", None)]
    assert [each["loss"] for each in found["losses"]] == [1.1, 0.6, 0.4]


def test_owners_pin_and_unpin(client, project, owner, as_user, reviewer):
    learning_curve(owner, project, [0.5, 0.4, 0.2], audit_size=30)
    pruned, old, new = project.versions.order_by("number")
    project.versions.filter(pk=pruned.pk).update(folder="")
    assert as_user(reviewer).put(f"{API}models/{old.pk}/pin/").status_code == 403
    assert client.put(f"{API}models/{old.pk}/pin/").status_code == 204
    assert client.put(f"{API}models/{pruned.pk}/pin/").status_code == 400
    client.delete(f"{API}models/{new.pk}/pin/")
    assert serving_version(project) == old
    client.delete(f"{API}models/{old.pk}/pin/")
    assert serving_version(project) == new


def test_csv_files_hold_what_the_api_does(client, project, owner):
    learning_curve(owner, project, [0.5, 0.4, 0.3, 0.2], audit_size=30)
    version = project.versions.latest("number")
    points = client.get(f"{API}curve/").json()["points"]
    as_text = [{k: "" if v is None else str(v) for k, v in point.items()} for point in points]
    assert read_csv(client.get(f"{API}report/curve.csv", HTTP_ACCEPT="text/csv")) == as_text
    for table in PROJECT_TABLES:
        assert read_csv(client.get(f"{API}report/{table}.csv"))
    details = client.get(f"{API}models/{version.pk}/").json()
    for table in VERSION_TABLES:
        rows = read_csv(client.get(f"{API}models/{version.pk}/{table}.csv"))
        assert [list(row) for row in rows] == [list(row) for row in details[table]]


def test_a_class_name_cannot_run_in_a_spreadsheet(client, project):
    version = add_version(project, guesses_with(with_truth(project, apple=2), wrong=0))
    project.classes.filter(pk=class_ids(project)["apple"]).update(name="=1+1")
    rows = read_csv(client.get(f"{API}models/{version.pk}/confusion.csv"))
    assert rows == [{"actual": "'=1+1", "predicted": "'=1+1", "count": "2"}]


def test_bad_requests_are_told_why(client, project, owner):
    spend(owner, project, 1)
    assert "axis" in client.get(f"{API}curve/?axis=furlongs").json()
    assert "curve" in client.get(f"{API}report/secrets.csv").json()["detail"]
    assert client.get(f"{API}models/{10**30}/").status_code == 404


def test_reviewers_read_and_annotators_do_not(as_user, reviewer, annotator, outsider):
    clients = {as_user(reviewer): 200, as_user(annotator): 403, as_user(outsider): 404}
    for route in ("models/", "curve/", "report/", "report/curve.csv"):
        for client, status in clients.items():
            assert client.get(API + route).status_code == status
