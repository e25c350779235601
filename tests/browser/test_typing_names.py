"""Typing a name runs no command, and records no class but the one that was meant."""

import pytest
from playwright.sync_api import expect

from annotator.projects.access import Access
from annotator.projects.classes import ensure_classes
from annotator.projects.models import Project, Role
from annotator.questions.decisions import remove_class
from tests.browser.screen import Screen

pytestmark = pytest.mark.firefox


def names(screen, count):
    return [" ".join(said[0][1:]) if (said := screen.said(n)) else None for n in range(count)]


def number_keys(page):
    rows = page.locator("#classes [role=option]:has(.digit)").all()
    return {row.locator(".name").inner_text(): row.locator(".digit").inner_text() for row in rows}


def test_letters_and_digits_stay_text_wherever_the_focus_went(queue, page_as, annotator):
    Project.objects.update(allow_new_classes=True)
    screen = Screen(page_as(annotator), queue(*["label"] * 10))
    page = screen.page
    screen.showing(0)
    page.get_by_role("button", name="Instructions").click()
    page.get_by_role("button", name="Close").click()
    screen.name(0, "Cherry")
    screen.showing(1)
    page.locator(".frame").click()
    screen.on(1, "u", "g", "Alt+i")
    page.get_by_role("button", name="Close").click()
    screen.name(1, "li")
    screen.on(2, "Escape", "Escape", "k", "i")
    page.locator("#prompt").click()
    screen.on(2, "x", "Backspace", "w", "i", "Enter")
    screen.name(3, "/50 cent")
    screen.name(4, "50 cent")  # Now that a name starts with it, 5 is no longer a number key.
    screen.showing(5)
    page.get_by_role("combobox").click()
    screen.name(5, "1 euro")
    screen.on(6, "a", "Backspace", *"2p", "Enter")
    screen.on(7, *"pi")
    option_n = {"key": "Dead", "code": "KeyN", "altKey": True}  # How a Mac starts an ñ.
    page.get_by_role("combobox").dispatch_event("keydown", option_n)
    page.keyboard.insert_text("ña")
    screen.on(7, "Enter")
    screen.on(8, "4")
    screen.on(9, "Alt+c")

    assert names(screen, 10) == [
        "Cherry", "ugli", "kiwi", "50 cent", "50 cent", "1 euro", "2p", "piña", "Cherry", None,
    ]  # fmt: skip
    assert screen.questions[9].answers.get().outcome == "unsure"


def test_in_a_closed_list_no_name_runs_a_command(queue, project, page_as, annotator):
    ensure_classes(project, ["Cherry", "Pineapple"])
    screen = Screen(page_as(annotator), queue(*["label"] * 5))
    page = screen.page
    screen.showing(0)
    assert page.locator("kbd.alt").all_inner_texts() == ["C"]
    screen.name(0, "cherry")
    screen.name(1, "lime")
    screen.on(2, "/")
    page.locator(".frame").click()
    screen.name(2, "neapp")
    expect(page.get_by_text("Choose with ↓")).to_be_visible()
    screen.on(2, "Escape", "ArrowDown", "Enter")  # Escape ends the zoom, and leaves the name.
    screen.on(3, "Shift+KeyK", *"iwi", "Enter", "Escape", "2")
    screen.on(4, "k")

    assert names(screen, 5) == ["Cherry", "lime", "Pineapple", "lime", None]


def test_enter_takes_only_what_the_text_plainly_means(queue, project, page_as, annotator):
    Project.objects.update(allow_new_classes=True)
    ensure_classes(project, ["Pinenut", "Peach pie", "Crème-Fraîche"])
    screen = Screen(page_as(annotator), queue(*["label"] * 5))
    screen.name(0, "Nut")
    screen.name(1, "pine")
    screen.name(2, "Peach")
    screen.on(2, "ArrowDown", "ArrowDown", "Enter")
    screen.name(3, "fraiche creme")
    screen.name(4, "peach")

    assert names(screen, 5) == ["Nut", "Pinenut", "Peach", "Crème-Fraîche", "Peach"]


def test_an_undone_class_goes_at_once_and_number_keys_stay_put(
    queue, project, page_as, annotator, owner
):
    Project.objects.update(allow_new_classes=True)
    screen = Screen(page_as(annotator), queue(*["label"] * 3))
    page = screen.page
    screen.name(0, "Kiwii")
    screen.showing(1)
    screen.unsaved(0)
    screen.lose("requests", "answer")
    screen.on(1, "Alt+u")
    screen.name(0, "Kiwi")
    screen.showing(1)
    assert number_keys(page) == {"apple": "1", "lime": "2", "plum": "3", "Kiwi": "4"}

    remove_class(Access(project, owner, Role.OWNER), project.classes.get(name="lime"))
    screen.on(1, "2")
    screen.showing(2)
    screen.reconnect()
    expect(page.locator("#refused")).to_contain_text("'lime' was removed")
    expect(page.locator("#saved")).to_have_text("1 not saved")
    expect(page.get_by_role("option", name="lime")).to_have_count(0)
    assert number_keys(page) == {"apple": "1", "plum": "3", "Kiwi": "4"}
    assert names(screen, 1) == ["Kiwi"]
    assert project.classes.current().count() == 3


def test_undo_brings_back_ticks_and_selections(queue, page_as, annotator):
    screen = Screen(page_as(annotator), queue("grid", "label", "pair"))
    screen.on(0, "2", "x", "0", "Escape", "7", "Enter")
    screen.on(1, "n", "1", "Enter")
    screen.on(2, "u")
    screen.on(1, "u")
    screen.on(0, "4", "Enter")
    screen.on(1, "2", "Enter")

    assert [place for claim, place in screen.said(0) if claim == "same"] == [2, 4, 7]
    assert screen.said(1) == [("none_of", "apple", "lime")]
