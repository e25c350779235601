"""The screen says "All saved" only when that is true, and follows what happens to the project."""

import pytest
from playwright.sync_api import expect

from annotator.projects.access import Access
from annotator.projects.models import Project, Role, Tally
from annotator.questions.models import Answer
from annotator.team.people.members import remove_member
from annotator.team.quality.api import set_answers_excluded
from tests.browser.screen import Screen

pytestmark = pytest.mark.firefox


def test_a_second_device_is_told_that_the_first_answer_stands(queue, page_as, annotator):
    questions = queue(*["pair"] * 4)
    laptop, phone = (Screen(page_as(annotator), questions) for _ in range(2))
    laptop.showing(0)
    phone.showing(0)
    laptop.on(0, "s")
    laptop.unsaved(0)
    phone.on(0, "d")
    expect(phone.page.locator("#refused")).to_contain_text("on another device")
    expect(phone.page.locator("#saved")).to_have_text("1 not saved")
    assert phone.said(0) == [("same", 1)]

    phone.on(1, "u")
    phone.on(0, "d")
    assert phone.said(0) == [("different", 1)]
    expect(phone.page.locator("#saved")).to_have_text("All saved")
    expect(phone.page.locator("#answered")).to_have_text("1 answer")


def test_two_tabs_count_alike_and_close_on_a_removed_person(queue, project, page_as, annotator):
    page, questions = page_as(annotator), queue(*["pair"] * 8)
    screen, other = Screen(page, questions), Screen(page.context.new_page(), questions)
    other.showing(0)
    page.bring_to_front()
    screen.on(0, "s")
    screen.on(1, "k")
    screen.on(2, "d")
    screen.showing(3)
    screen.unsaved(0)
    for each in (screen, other):
        expect(each.page.locator("#answered")).to_have_text("2 answers")

    screen.lose("requests", "lease")  # So that the refusal comes first.
    for each in (screen, other):
        each.await_replies()
    remove_member(project, annotator)
    screen.on(3, "s")
    for each in (screen, other):
        expect(each.page.locator("#saved")).to_have_text("1 not saved")
        expect(each.page.locator("#answered")).to_have_text("2 answers")
    screen.reconnect()
    screen.says("no longer open to you")
    expect(page.locator("#undo")).to_be_disabled()


def test_an_open_screen_loses_the_names_when_the_project_turns_private(queue, page_as, annotator):
    screen = Screen(page_as(annotator), queue("label", "label", "label", "pair"))
    page = screen.page
    screen.on(0, "3")
    screen.on(1, "/", "l")
    screen.unsaved(0)
    # With the clock stopped, the test says how soon after the swap each key comes.
    page.evaluate(
        """const now = performance.now();
        performance.now = () => now;
        window.press = (key, later) => dispatchEvent(Object.defineProperty(
          new KeyboardEvent("keydown", { key }), "timeStamp", { value: now + later }));
        null"""
    )
    Project.objects.update(private=True)
    screen.showing(3)
    assert not any(name in page.content() for name in ("apple", "lime", "plum"))
    expect(page.locator("#undo")).to_be_disabled()

    page.evaluate("press('s', 800); press('c', 1600); press('d', 4000)")  # The name's end, a pause.
    assert screen.said(3) == [("different", 1)]

    Project.objects.update(question_kinds=["label"])
    screen.says("asks nothing that you may answer")


def test_the_screen_stops_with_the_budget_and_for_an_excluded_person(
    queue, project, page_as, annotator, owner
):
    Project.objects.update(pair_price=1, budget=1)
    screen = Screen(page_as(annotator), queue(*["pair"] * 8))
    page = screen.page
    screen.on(0, "s", "s", "s")
    screen.says("The budget is spent")
    page.get_by_role("button", name="Undo").click()
    screen.on(0, "d")
    expect(page.locator("#notice")).to_contain_text("saved, but not paid")
    assert screen.said(0) == [("different", 1)]
    assert (Answer.objects.count(), Tally.objects.get().money_spent) == (2, 1)

    Project.objects.update(budget=10)
    screen.showing(1)
    set_answers_excluded(Access(project, owner, Role.OWNER), annotator, True)
    screen.says("Your questions are stopped")


def test_no_button_is_cut_short_on_a_narrow_phone(queue, page_as, annotator):
    page = page_as(annotator, viewport={"width": 320, "height": 568})
    screen = Screen(page, queue("pair", "grid", "label"))
    cut = """[...document.querySelectorAll("body .button, #choices span, #prompt")]
      .filter((each) => each.checkVisibility())
      .filter((each) => each.scrollWidth > each.clientWidth + 1
        || each.scrollHeight > each.clientHeight + 2
        || each.getBoundingClientRect().right > innerWidth)
      .map((each) => each.textContent)"""
    for number, keys in enumerate([["x", "Escape", "s"], ["x", "1", "Escape", "Enter"], "n12"]):
        for key in keys:
            screen.showing(number)
            assert page.evaluate(cut) == []
            page.keyboard.press(key)
    undo, zoom = (page.locator(each).bounding_box() for each in ("#undo", "#zoom"))
    assert undo["x"] + undo["width"] <= zoom["x"]
