from io import StringIO

from django.core.management import call_command

from annotator.images.models import thumbnail_url
from annotator.projects.access import Access
from annotator.projects.models import Project, Role
from annotator.questions.decisions import label_images, set_images_excluded


def test_the_demo_shows_images_under_their_present_classes(project, owner, as_user, photos):
    def shown():
        page = as_user(owner).get("/projects/fruit/")
        samples = page.context["samples"]
        assert all(url in page.text for sample in samples for url in sample.urls)
        return {sample.name: sample.urls for sample in samples if sample.urls}

    call_command("import_images", "fruit", str(photos), labels="truth", stdout=StringIO())
    Project.objects.update(is_demo=True)
    assert shown() == {}, "ground truth is no label"

    access = Access(project, owner, Role.OWNER)
    ids = sorted(project.images.values_list("id", flat=True))
    label_images(access, ids[:9], project.classes.get(name="apple"))
    label_images(access, ids[:1], project.classes.get(name="lime"))
    set_images_excluded(access, ids[1:2], excluded=True)
    urls = [thumbnail_url(each) for each in ids]
    assert shown() == {"apple": urls[2:8], "lime": urls[:1]}

    Project.objects.update(is_demo=False)
    assert shown() == {}
