import re

import pytest
from playwright.sync_api import expect

from annotator.gallery.job_kinds import DRAW_MAP
from annotator.gallery.maps import current_map
from annotator.image_imports.starting import start_import
from annotator.images.models import ImageRole
from annotator.projects.models import Project
from annotator.rounds.job_kinds import EMBEDDING, QUICK_ROUND
from tests.annotator.gallery.test_map import embed
from tests.factories import give_label, give_pair, make_images, run_jobs, write_photos

GALLERY = "/projects/fruit/gallery/"

pytestmark = pytest.mark.slow


@pytest.fixture
def trained(transactional_db, project, owner, tmp_path):
    """Real rounds on 36 photos: apples and limes have names, and plums are an unnamed group."""
    project.classes.filter(name="plum").delete()
    Project.objects.update(allow_new_classes=True)
    start_import(project, write_photos(tmp_path, per_class=12), wake_worker=False)
    run_jobs()
    pool = project.images.filter(role=ImageRole.POOL).order_by("path")
    for name in ("apple", "lime", "plum"):
        first, *others = pool.filter(path__startswith=name)[:4]
        for other in others:
            give_pair(owner, first, other, True)
        if name != "plum":
            give_label(owner, first, name)
            for plum in pool.filter(path__startswith="plum")[:2]:
                give_pair(owner, first, plum, False)
    run_jobs(EMBEDDING, QUICK_ROUND)


def test_empty_pages_say_what_to_do(page_as, project, owner, assert_accessible):
    project.classes.all().delete()
    page = page_as(owner, viewport={"width": 390, "height": 780}, color_scheme="dark")
    for path, words in [
        (GALLERY, "No images yet"),
        (f"{GALLERY}map/", "Nothing to map yet"),
        (f"{GALLERY}groups/", "No group is waiting"),
        ("/projects/fruit/classes/", "No classes yet"),
    ]:
        page.goto(path)
        expect(page.get_by_text(words)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert_accessible(page)


def test_an_image_and_a_class_with_no_answers(page_as, project, owner, assert_accessible):
    project.classes.exclude(name="apple").delete()
    (image,) = make_images(project, 1)
    page = page_as(owner)
    page.route("**/images/*/*", lambda route: route.abort())
    page.goto(f"{GALLERY}{image.pk}/")
    expect(page.get_by_text("No answer says anything")).to_be_visible()
    assert_accessible(page)
    page.goto(f"/projects/fruit/classes/{project.classes.get().pk}/")
    expect(page.get_by_role("button", name="Rename")).to_be_visible()
    expect(page.get_by_role("button", name="Merge")).to_have_count(0)
    assert_accessible(page)


@pytest.fixture
def hurried_page(page_as, owner):
    """The page's waits between fetches are cut short."""
    page = page_as(owner)
    page.route("**/images/*/*", lambda route: route.abort())
    page.add_init_script(
        "const wait = setTimeout; setTimeout = (run, ms) => wait(run, Math.min(ms, 300))"
    )
    return page


def test_the_gallery_updates_by_itself_but_not_under_a_selection(hurried_page, project, owner):
    page = hurried_page
    page.goto(GALLERY)
    first, second = make_images(project, 2)
    tick = page.locator(f".tick input[value='{second.pk}']")
    tick.click()
    expect(page.get_by_text("1 image selected")).to_be_visible()
    give_label(owner, first, "plum")
    for _ in range(3):
        page.wait_for_event("response", lambda response: response.url == page.url)
    expect(tick).to_be_checked()
    expect(page.locator(".caption", has_text="plum")).to_have_count(0)

    tick.click()
    expect(page.locator(".caption", has_text="plum")).to_have_count(1)
    tick.click()
    page.get_by_role("button", name="Exclude").click()
    expect(page.get_by_text("Excluded 1 image")).to_be_visible()
    assert project.images.get(excluded=True) == second


def test_an_image_and_the_classes_update_by_themselves(hurried_page, project, owner):
    page, (first, second) = hurried_page, make_images(project, 2)
    page.goto(f"{GALLERY}{first.pk}/")
    page.get_by_label("Class").fill("li")
    give_label(owner, first, "plum")
    expect(page.get_by_role("heading", name="plum")).to_be_visible()
    expect(page.get_by_text("It is plum")).to_be_visible()
    expect(page.get_by_label("Class")).to_have_value("li")

    page.goto("/projects/fruit/classes/")
    give_label(owner, second, "plum")
    count = page.get_by_role("row", name="plum").get_by_role("cell").first
    expect(count).to_have_text("2")


def test_the_map_updates_by_itself(hurried_page, project, owner):
    page = hurried_page
    page.goto(f"{GALLERY}map/")
    expect(page.get_by_text("Nothing to map yet")).to_be_visible()
    images = embed(project, 4)
    give_label(owner, images[0], "plum")
    expect(page.get_by_role("heading", name="Drawing the map")).to_be_visible()
    run_jobs(DRAW_MAP)
    expect(page.locator("#map-note")).to_contain_text("4 images")

    highlight = page.get_by_label("Highlight")
    highlight.select_option(label="plum")
    give_label(owner, images[1], "apple")
    options = ["Every class", "apple", "plum"]
    expect(highlight.locator("option")).to_have_text(options)
    expect(highlight.locator("option:checked")).to_have_text("plum")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 1 + 4


def test_browsing_and_changing_a_trained_project(
    trained, project, page_as, owner, assert_accessible
):
    page = page_as(owner)
    page.goto(GALLERY)
    page.get_by_label("Path contains").fill("lime-00")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".tile")).to_have_count(10)
    page.wait_for_load_state()  # The tiles show before the script that selects a range has run.
    ticks = page.locator(".tick input")
    ticks.nth(1).click()
    ticks.nth(3).click(modifiers=["Shift"])
    expect(page.get_by_text("3 images selected")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Exclude").click()
    expect(page.locator(".tile")).to_have_count(7)
    assert project.images.filter(excluded=True).count() == 3

    page.get_by_role("link", name="Groups").first.click()
    assert_accessible(page)
    page.get_by_label("Class of group 1").fill("damson")
    page.keyboard.press("Enter")
    expect(page.get_by_text("as “damson”, a new class")).to_be_visible()

    current_map(project)
    run_jobs(DRAW_MAP)
    page.get_by_role("link", name="Map").click()
    expect(page.locator("#map-note")).to_contain_text("33 images")
    assert_accessible(page)
    data = page.request.get("/api/v1/projects/fruit/map/").json()
    canvas = page.locator("canvas")
    box = canvas.bounding_box()
    x, y = 32 + data["x"][0] * (box["width"] - 64), 32 + data["y"][0] * (box["height"] - 64)
    canvas.hover(position={"x": x, "y": y})
    expect(page.locator("#peek img")).to_have_attribute(
        "src", re.compile(str(data["image_ids"][0]))
    )
    page.mouse.wheel(0, -300)
    expect(page.locator("#peek")).to_be_hidden()
    canvas.click(position={"x": x, "y": y})  # Zooming keeps the image under the pointer.
    expect(page).to_have_url(re.compile(f"/gallery/{data['image_ids'][0]}/$"))
    expect(page.locator(".tile").first).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Classes").click()
    assert_accessible(page)
    page.get_by_role("link", name="Change damson").click()
    assert_accessible(page)
    page.get_by_label("Class to merge into").select_option(label="apple")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_text("Merged “damson” into “apple”")).to_be_visible()
