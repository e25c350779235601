"""The annotation screen, against the real API, with a queue that the test fills."""

from urllib.parse import urlsplit

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from playwright.sync_api import Locator, expect

from annotator.images.models import screen_url
from annotator.jobs.models import Job
from annotator.projects.classes import ensure_classes
from annotator.projects.models import Project
from annotator.questions.models import Answer
from tests.browser.screen import Screen

pytestmark = pytest.mark.firefox

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}


def test_pairs_by_keyboard(queue, page_as, annotator, assert_accessible):
    Project.objects.update(instructions="<b>Ripeness</b> does not matter.")
    screen = Screen(page_as(annotator), queue(*["pair"] * 6))
    page = screen.page
    screen.on(0, "z")
    expect(page.locator("#zoom")).to_have_attribute("aria-pressed", "true")
    assert_accessible(page)
    assert not any(name in page.content() for name in ("apple", "lime", "plum", ".png"))

    screen.on(0, "i", "s")
    expect(page.get_by_role("dialog")).to_contain_text("<b>Ripeness</b> does not matter.")
    screen.on(0, "Escape", "s")
    screen.on(1, "s")
    screen.on(2, "u")
    screen.on(1, "d")
    screen.on(2, "c")
    screen.on(3, "x", "2")
    screen.on(4, "k")
    screen.on(5, "d")

    expect(page.get_by_text("Looking for more questions")).to_be_visible()
    Job.objects.all().delete()
    expect(page.get_by_text("Nothing is left to ask")).to_be_visible()
    assert [screen.said(number) for number in range(5)] == [
        [("same", 1)], [("different", 1)], [], [("unusable", 1)], [],
    ]  # fmt: skip
    assert Answer.objects.exclude(retracted_at=None).count() == 1
    assert [screen.questions[n].answers.get().outcome for n in (2, 4)] == ["unsure", "skipped"]
    expect(page.locator("#answered")).to_have_text("5 answers")


def test_held_and_early_keys_answer_nothing_and_absence_is_not_timed(queue, page_as, annotator):
    page = page_as(annotator)
    page.add_init_script(
        """const now = performance.now.bind(performance);
        window.skew = 0;
        performance.now = () => now() + skew;
        window.hide = (hidden) => {
          Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
          document.dispatchEvent(new Event("visibilitychange"));
        };"""
    )
    screen = Screen(page, queue(*["pair"] * 4))
    screen.showing(0)
    page.keyboard.down("s")
    screen.showing(1)
    page.keyboard.down("s")  # Still down, so this is a repeat.
    page.keyboard.up("s")

    # Both in one task, so that the second comes before any paint.
    page.evaluate("for (const key of 'ds') dispatchEvent(new KeyboardEvent('keydown', { key }))")
    screen.showing(2)
    assert [screen.said(n) for n in range(3)] == [[("same", 1)], [("different", 1)], []]

    # An hour in a hidden tab, and an hour with no input.
    page.evaluate("hide(true); skew += 3600e3; hide(false); skew += 3600e3")
    screen.on(2, "s")
    screen.unsaved(0)
    assert 30 < screen.questions[2].answers.get().seconds < 60


def test_naming_by_number_and_in_part(queue, page_as, annotator, assert_accessible):
    screen = Screen(page_as(annotator), queue(*["label"] * 5))
    screen.on(0, "2")
    screen.on(1, "o", "1", "3")
    assert_accessible(screen.page)
    screen.on(1, "Enter")
    screen.on(2, "n", "1", "Enter")
    screen.on(3, "/", *"plu", "Enter")
    screen.on(4, "x")

    assert [screen.said(number) for number in range(5)] == [
        [("one_of", "lime")],
        [("one_of", "apple", "plum")],
        [("none_of", "apple")],
        [("one_of", "plum")],
        [("unusable", 0)],
    ]


def test_the_letters_of_a_new_name_are_not_commands(queue, page_as, annotator):
    Project.objects.update(allow_new_classes=True)
    screen = Screen(page_as(annotator), queue(*["label"] * 3))
    screen.showing(0)
    answers, zoom = (screen.page.locator(each).bounding_box() for each in ("#choices", "#zoom"))
    assert answers["x"] + answers["width"] <= zoom["x"]
    screen.on(0, *"cucumber", "Enter")
    screen.on(1, "4")
    screen.on(2, "/", *"kiwi", "Enter")
    names = ["cucumber", "cucumber", "kiwi"]
    assert [screen.said(number) for number in range(3)] == [[("one_of", each)] for each in names]


def test_typing_among_500_classes_and_a_refused_answer(queue, project, page_as, annotator):
    ensure_classes(project, [f"Kind {number}" for number in range(496)] + ["Crème-Fraîche"])
    page = page_as(annotator, viewport={"width": 2000, "height": 1100})
    screen = Screen(page, queue(*["label"] * 4))
    expect(page.get_by_role("option").nth(32)).to_be_in_viewport()
    assert page.get_by_role("option").count() < 200
    screen.on(0, *"creme f", "Enter")
    screen.on(1, *"kind 41", "ArrowDown", "Enter")
    screen.on(2, *"durian", "Enter")
    expect(page.get_by_text("this project takes no new ones")).to_be_visible()
    screen.on(2, "Alt+c")
    screen.showing(3)
    project.classes.filter(name="plum").update(name="damson")
    screen.on(3, "3")

    expect(page.locator("#refused")).to_contain_text("There is no class 'plum'")
    assert [screen.said(n) for n in range(4)] == [
        [("one_of", "Crème-Fraîche")], [("one_of", "Kind 410")], [], [],
    ]  # fmt: skip
    screen.showing(3)


def test_every_kind_by_touch_on_a_phone(queue, page_as, annotator, assert_accessible):
    screen = Screen(page_as(annotator, **PHONE), queue("grid", "pair", "label"))
    page = screen.page
    # Playwright has no touch for Firefox.
    tap = Locator.click if page.context.browser.browser_type.name == "firefox" else Locator.tap
    screen.on(0, "4", "7", "4")
    tap(page.get_by_role("button", name="Image 2"))
    assert_accessible(page)
    controls = page.locator(".controls").bounding_box()
    tap(page.get_by_role("button", name="2 are the same"))
    screen.showing(1)
    assert page.locator(".controls").bounding_box() == controls
    assert page.locator(".frame img").first.bounding_box()["height"] > 250
    tap(page.get_by_role("button", name="Can’t tell"))
    screen.showing(2)
    tap(page.get_by_role("option", name="plum"))

    assert [place for claim, place in screen.said(0) if claim == "same"] == [2, 7]
    assert len(screen.said(0)) == 9
    assert screen.said(2) == [("one_of", "plum")]
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_answers_outlast_an_outage_a_reload_and_a_second_tab(queue, page_as, annotator):
    page = page_as(annotator)
    questions = queue(*["pair"] * 4)
    screen, other = Screen(page, questions), Screen(page.context.new_page(), questions)

    screen.lose("replies", "answer")
    screen.on(0, "s")
    screen.on(1, "s")
    screen.on(2, "u")
    screen.on(1, "d")
    screen.showing(2)
    expect(page.locator("#saved")).to_have_text("4 unsaved")
    expect(page.locator("#trouble")).to_contain_text("kept in this browser")
    other.showing(2)
    other.page.close()
    page.reload()
    screen.showing(2)
    screen.unsaved(4)

    screen.reconnect()
    assert [screen.said(0), screen.said(1)] == [[("same", 1)], [("different", 1)]]
    assert (Answer.objects.count(), Answer.objects.live().count()) == (3, 2)
    assert page.evaluate("localStorage.length") == 0


def test_answers_wait_for_their_author_to_sign_in_again(
    queue, page_as, annotator, reviewer, settings
):
    screen = Screen(page_as(annotator), queue("pair", "pair"))
    page = screen.page

    def sign_in(user):
        client, name = Client(), settings.SESSION_COOKIE_NAME
        client.force_login(user)
        site = urlsplit(page.url)._replace(path="").geturl()
        page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": site}])

    screen.showing(0)
    Session.objects.all().delete()
    screen.on(0, "s")
    expect(page.get_by_role("link", name="Sign in again")).to_be_visible()
    expect(page.locator("#trouble")).to_contain_text("Your sign-in has ended.")
    sign_in(reviewer)
    expect(page.locator("#trouble")).to_contain_text("Somebody else")
    sign_in(annotator)
    page.reload()

    screen.showing(1)
    assert screen.said(0) == [("same", 1)]
    assert Answer.objects.get().author == annotator


def test_a_question_with_a_missing_image_cannot_be_answered(queue, page_as, annotator):
    page, questions = page_as(annotator), queue("pair", "pair")
    for question in questions:
        page.route(f"**{screen_url(question.image_ids[1])}", lambda route: route.abort())
    screen = Screen(page, questions)
    expect(page.get_by_text("An image did not load")).to_be_visible()
    page.keyboard.press("s")
    page.get_by_role("button", name="Skip").click()
    expect(page.locator("#last")).to_have_text("Last: Skipped")
    page.unroute_all()

    screen.on(1, "d")
    assert screen.said(1) == [("different", 1)]
    assert questions[0].answers.get().outcome == "skipped"


def test_an_empty_project_and_an_unknown_kind_say_what_to_do(
    page_as, project, owner, assert_accessible
):
    page = page_as(owner, color_scheme="dark")
    page.goto("/projects/fruit/annotate/")
    expect(page.get_by_role("link", name="Add images")).to_be_visible()
    assert_accessible(page)

    newer = {"id": 1, "kind": "triplet", "images": [], "revision": 0, "suggestions": []}
    lease = {"questions": [newer], "state": "open", "answered": 0, "classes_revision": 0}
    page.route("**/lease/", lambda route: route.fulfill(json=lease))
    page.reload()
    expect(page.get_by_text("cannot show the next question")).to_be_visible()
    expect(page.get_by_role("button", name="Skip")).to_be_disabled()
