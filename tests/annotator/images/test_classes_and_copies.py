"""An import names the classes that it makes, and the copies that it finds."""

import pytest
from django.core.management import CommandError

from annotator.jobs.models import Job
from annotator.knowledge.statements import in_force
from annotator.projects.models import Project
from benchmarks.fuzzing.spoiling import zipped
from tests.annotator.images.test_uploads import create, finish, send

SCENES = {
    "seg_train/seg_train/Kiwi/1.png": 1,
    "seg_train/seg_train/Kiwi/2.png": 2,
    "seg_train/seg_train/Lemon/1.png": 3,
    "seg_test/seg_test/kiwi/1.png": 4,
    "seg_pred/seg_pred/1.png": 5,
}
NAMED = "2 classes: Kiwi (3), Lemon (1)."


@pytest.mark.parametrize("labels", ["folders", "truth", "test"])
def test_an_import_and_its_dry_run_name_the_classes(folder, command, labels):
    arguments = "import_images", "scenes", folder(SCENES), "--labels", labels
    assert NAMED in command(*arguments, "--dry-run")
    assert not Project.objects.exists()
    assert NAMED in command(*arguments)
    assert NAMED in command(*arguments)


def test_the_api_names_the_classes_in_an_uploaded_archive(project, owner, as_user, browse, picture):
    client, classes = as_user(owner), {"Kiwi": 3, "Lemon": 1}
    route = create(client, labels="folders")
    send(client, route, (zipped({path: picture(n) for path, n in SCENES.items()}), "scenes.zip"))
    assert finish(client, route, "estimate")["result"]["classes"] == classes
    assert not project.images.exists()
    assert finish(client, route)["result"]["classes"] == classes
    assert NAMED in browse(owner).get("/projects/fruit/import/").text


def test_another_level_corrects_classes_and_takes_back_those_of_splits(folder, command):
    arguments = "import_images", "scenes", folder(SCENES), "--labels", "folders", "--class-level"
    assert "3 classes: seg_pred (1), seg_test (1), seg_train (3)." in command(*arguments, 1)
    said = command(*arguments, 3)
    assert NAMED in said and said.count("replaces the class") == 4
    assert "“seg_pred” is no class" in said
    assert in_force(Project.objects.get()).count() == 4


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        (["train/images/1.png", "valid/images/1.png"], [], "only name splits.*--labels none"),
        (["1.png"], [], "“1.png” lie outside any.*--labels none"),
        (["a/1.png", "b/1.png"], ["--class-level", 2], "level 2. Leave out --class-level"),
        (["a/1.png", "b/1.png"], ["--subject-level", 1], "name the subjects.*--class-level 1"),
    ],
)
def test_a_refusal_names_the_cause_and_the_flag(folder, command, files, options, cause):
    source = folder({path: n for n, path in enumerate(files)})
    for dry_run in (["--dry-run"], []):
        with pytest.raises(CommandError, match=cause):
            command("import_images", "x", source, "--labels", "folders", *options, *dry_run)


def test_every_path_of_an_image_is_shown_and_found(project, owner, folder, command, browse):
    paths = "apple/first.png", "lime/second.png"
    source, client = folder(dict.fromkeys(paths, 1) | {"lime/3.png": 3}), browse(owner)
    said = command("import_images", "fruit", source)
    page = f"/projects/fruit/gallery/{project.images.get(path__in=paths).pk}/"
    for text in (said, client.get("/projects/fruit/import/").text, client.get(page).text):
        assert all(path in text for path in paths)
    for word in ("FIRST", "second"):
        listed = client.get("/projects/fruit/gallery/", {"path": word}).text
        assert page in listed and "lime/3.png" not in listed
    assert Job.objects.get(kind="import_images").result["warnings"] == 0

    assert "has the class" in command("import_images", "fruit", source, "--labels", "folders")
