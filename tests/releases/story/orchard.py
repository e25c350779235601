"""Class folders with a mistake in them, which the strong body cleans up to a certificate."""

from django.test import override_settings

from annotator.gallery.search import search
from annotator.projects.models import Project
from tests.factories import CLASSES, run_jobs
from tests.releases.story import integrations
from tests.releases.story.acting import answer_all, api, command, send, write_photos
from tests.tiny_models import write_tiny_siglip

API, PAGE = api("orchard"), "/projects/orchard/"


def live(olive, photos, strong):
    settings = {"name": "Orchard", "classes": CLASSES, "label_goal": 0.8, "audit_size": 2}
    settings |= {"class_descriptions": {"lime": "A green one"}, "allow_new_classes": False}
    settings |= {"hourly_rate": 10}
    send(olive.post, "/api/v1/projects/", settings, "json")
    Project.objects.filter(slug="orchard").update(seed=1, image_size=16)
    project = Project.objects.get(slug="orchard")
    folder = write_photos(photos / "orchard", 10, seed=4)
    (folder / "plum" / "4-0.png").rename(folder / "lime" / "really a plum.png")

    with integrations.webhook(olive, project):
        with override_settings(SAMEKIND_STRONG_BODY=str(write_tiny_siglip(strong))):
            command("import_images", "orchard", folder, "--labels", "folders")
            send(olive.post, f"{API}body/strong/")
            run_jobs()
            # Or else whichever strong body is set where the record is opened would follow it.
            send(olive.delete, f"{API}body/")
        _find_the_mistake(olive, project)
        answer_all(olive, project)
    assert project.bodies.get(active=True).reader_folder
    assert send(olive.get, f"{API}certificate/").data["state"] == "certified"
    assert send(olive.get, f"{API}label-changes/").data["results"]

    contenders = [{"body": "tiny", "image_size": 16}]
    send(olive.post, f"{API}body/comparison/", {"bodies": contenders}, "json")
    project.refresh_from_db()
    search(project, "red")
    run_jobs()


def _find_the_mistake(olive, project):
    """It is the odd one out on a wall, and is then named in the gallery."""
    limes = project.images.filter(path__startswith="lime").order_by("-path")
    odd, *others = limes.values_list("id", flat=True)[:4]
    wall = {"shown": [odd, *others], "odd": [odd], "seconds": 5}
    send(olive.post, f"{PAGE}review/bulk/{project.classes.get(name='lime').pk}/", wall)
    send(olive.post, f"{PAGE}gallery/act/", {"action": "label", "images": [odd], "name": "plum"})
