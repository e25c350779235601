"""A project of individuals, one for each fruit, with every kind of edit to its groups."""

from annotator.projects.models import Project
from tests.factories import CLASSES, run_jobs
from tests.releases.story.acting import answer_all, api, command, send, write_photos

API = api("herd")
EACH = 14  # With fewer photos, matching has no threshold for a new individual.


def live(olive, photos):
    settings = {"name": "Herd", "purpose": "individuals", "image_size": 16}
    send(olive.post, "/api/v1/projects/", settings, "json")
    Project.objects.filter(slug="herd").update(seed=1)
    command("import_images", "herd", write_photos(photos / "herd", EACH, seed=5))
    answer_all(olive, Project.objects.get(slug="herd"))
    for name in CLASSES:
        if len(numbers := set(members(olive, name).values())) > 1:
            edit(olive, "merge", groups=sorted(numbers))

    first, second, *_, last = members(olive, "apple")
    edit(olive, "split", images=[first, second])
    edit(olive, "move", images=[first], group=members(olive, "apple")[last])
    edit(olive, "merge", groups=sorted(set(members(olive, "apple").values())))
    mistake = edit(olive, "split", images=[last])
    edit(olive, "undo", edit=mistake["id"])
    edit(olive, "name", group=min(members(olive, "lime").values()), name="Limón")
    run_jobs()
    assert group_sizes(olive) == [EACH] * 3


def members(person, name):
    """The group of each image of that fruit."""
    rows = send(person.get, f"{API}image-groups/").data["results"]
    return {row["id"]: row["group"] for row in rows if row["path"].startswith(name)}


def group_sizes(person):
    return sorted(group["size"] for group in send(person.get, f"{API}groups/").data["results"])


def edit(person, action, **given):
    return send(person.post, f"{API}group-edits/", {"action": action, **given}, "json").data
