import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.core.errors import Refusal
from annotator.image_imports.job_kinds import TABLE
from annotator.image_imports.tables import import_references, import_subjects
from annotator.images.models import ImageRole
from annotator.questions.models import Statement
from tests.factories import give_label, make_images, run_jobs


@pytest.mark.parametrize(
    "content",
    [
        "path,subject\nphoto-0.png,Zoë\nphoto-1.png,Zoë\nphoto-2.png,007\n".encode(),
        "Visits\n\nPatient ID;File Name\nZoë;C:\\scans\\PHOTO-0.PNG\n ZOË ;photo-1.png\n"
        "007;photo-2.png\n;not-imported.png\n".encode("utf-16"),
    ],
    ids=["clean", "as saved"],
)
def test_subjects_come_from_a_table(project, content):
    make_images(project, 4)
    assert import_subjects(project, content) == "3 images in 2 subjects; 3 changed."
    subjects = project.images.order_by("path").values_list("subject", flat=True)
    assert list(subjects) == ["Zoë", "Zoë", "007", ""]
    assert import_subjects(project, content).endswith("0 changed.")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("path,subject\nphoto-0.png,a\nmissing.png,b", "Row 3: the project has no image"),
        ("path,subject\nphoto-0.png,a\nphoto-0.png,b", "Row 3: “b” differs from “a” in row 2"),
        ("path,colour\nphoto-0.png,red", "No column is headed “subject”"),
        ("path,subject\nphoto-0.png,", "No row has anything"),
        ("path,subject\nphoto-0.png," + "x" * 501, "Row 2: A subject is"),
    ],
    ids=["missing", "contradiction", "heading", "empty", "long"],
)
def test_a_faulty_table_changes_nothing(project, rows, message):
    make_images(project, 1)
    with pytest.raises(Refusal, match=message):
        import_subjects(project, rows.encode())
    assert project.images.get().subject == ""


def test_references_come_from_a_table_once(project, owner, as_user):
    apple, fig, _ = make_images(project, 3, ImageRole.AUDIT)
    for _ in range(2):
        file = SimpleUploadedFile("r.csv", b"image,label\nphoto-0.png,APPLE\nphoto-1.png,fig\n")
        body = {"kind": "references", "file": file}
        reply = as_user(owner).post("/api/v1/projects/fruit/image-tables/", body, "multipart")
        assert reply.status_code == 202
        run_jobs(TABLE)

    assert set(project.images.filter(is_reference=True, role="pool")) == {apple, fig}
    classes = {each.name: each for each in project.classes.all()}
    said = Statement.objects.order_by("image__path").values_list("image_id", "class_ids")
    assert list(said) == [(apple.pk, [classes["apple"].pk]), (fig.pk, [classes["fig"].pk])]
    assert classes["fig"].example_image_id == fig.pk


def test_an_image_that_measures_accuracy_cannot_become_a_reference(project, owner):
    _, measuring = make_images(project, 2, ImageRole.AUDIT)
    give_label(owner, measuring, "lime")
    with pytest.raises(Refusal, match="Row 3: this image"):
        import_references(project, b"path,class\nphoto-0.png,fig\nphoto-1.png,lime", "r", owner)
    assert not project.images.filter(role="pool").exists()
    assert not project.classes.filter(name="fig").exists()
