"""Keys, clicks, dialogs, undo and dropped connections at random. What was said is what is kept."""

from random import Random

import pytest
from playwright.sync_api import expect

from annotator.projects.models import Project
from annotator.questions.models import Answer
from tests.browser.screen import Screen

pytestmark = [pytest.mark.firefox, pytest.mark.slow]

STEPS = 60
# Between them they hold every command's letter, and none is the start of another.
NAMES = ["Cherry", "ugli fruit", "Pineapple", "apple", "kiwano", "Xigua", "ziziphus", "/50 cent"]


class Person:
    """Each way to answer returns what the screen should say, and what should be stored."""

    def __init__(self, screen, rng):
        self.screen, self.page, self.rng = screen, screen.page, rng
        self.places = {question.pk: place for place, question in enumerate(screen.questions)}
        self.meant, self.undoable, self.ticks = {}, [], {}

    def step(self):
        if self.page.locator("#stage .message").count():
            self.screen.reconnect()
        stage = self.page.wait_for_selector("#stage[data-question]")
        self.place = self.places[int(stage.get_attribute("data-question"))]
        acts = [self.answer, self.wander, self.undo, self.change_network, self.reload]
        self.rng.choices(acts, [12, 4, 4, 3, 0.5])[0]()

    def press(self, key, button):
        if self.rng.random() < 0.6:
            self.page.keyboard.press(key)
        else:
            self.page.get_by_role("button", name=button).click()

    def answer(self):
        ways = [getattr(self, self.screen.questions[self.place].kind), self.unsure, self.skip]
        words, *stored = self.rng.choices(ways, [8, 1, 1])[0]()
        expect(self.page.locator("#last")).to_have_text(f"Last: {words}")
        self.meant[self.place] = tuple(stored)
        self.undoable.append(self.place)

    def pair(self):
        word = self.rng.choice(["Same", "Different"])
        self.press(word[0].lower(), word)
        return word, "answered", [(word.lower(), 1)]

    def grid(self):
        ticks = self.ticks.setdefault(self.place, set())
        for place in self.rng.choices(range(1, 10), k=self.rng.randrange(4)):
            self.press(str(place), f"Image {place}")
            ticks ^= {place}
        words = {0: "None is", 1: "1 is"}.get(len(ticks), f"{len(ticks)} are") + " the same"
        self.press("Enter", words)
        return words, "answered", [("same" if n in ticks else "different", n) for n in range(1, 10)]

    def label(self):
        name, way = self.rng.choice(NAMES), self.rng.random()
        if way < 0.15:
            name = "lime"
            self.page.keyboard.press("2")
        elif way < 0.3:
            name = "plum"
            self.page.get_by_role("option", name=name).click()
        else:
            cut = self.rng.randrange(len(name))
            self.page.keyboard.type(name[:cut])
            if self.rng.random() < 0.5:
                self.wander()
            self.page.keyboard.type(name[cut:])
            self.page.keyboard.press("Enter")
        return name.lstrip("/"), "answered", [("one_of", name.lstrip("/"))]

    def unsure(self):
        self.ticks.pop(self.place, None)
        self.press("Alt+c", "Can’t tell")
        return "Can’t tell", "unsure", []

    def skip(self):
        self.ticks.pop(self.place, None)
        self.press("Alt+k", "Skip")
        return "Skipped", "skipped", []

    def wander(self):
        """Take the focus away, in one of the ways that people do."""
        where = self.rng.choice(["guide", "zoom", "prompt"])
        if where == "guide":
            self.press("Alt+i", "Instructions")
            self.press("Escape", "Close")
            expect(self.page.get_by_role("dialog")).to_have_count(0)
            expect(self.page.locator("button:focus")).to_have_count(0)
        elif where == "zoom":
            self.press("Alt+z", "Zoom")
        else:
            self.page.locator("#prompt").click()

    def undo(self):
        if self.undoable:
            self.press(self.rng.choice(["Alt+u", "Control+z"]), "Undo")
            del self.meant[place := self.undoable.pop()]
            self.screen.showing(place)

    def change_network(self):
        self.screen.reconnect()
        self.screen.lose(self.rng.choice(["", "requests", "replies"]))

    def reload(self):
        self.page.reload()
        self.screen.reconnect()
        self.undoable, self.ticks = [], {}


@pytest.mark.parametrize("seed", [7])
def test_the_stored_answers_are_those_that_the_screen_said(queue, page_as, annotator, seed):
    rng = Random(seed)
    Project.objects.update(allow_new_classes=True)
    screen = Screen(
        page_as(annotator), queue(*rng.choices(["pair", "label", "label", "grid"], k=80))
    )
    person = Person(screen, rng)
    for _ in range(STEPS):
        person.step()
    screen.reconnect()

    expect(screen.page.locator("#saved")).to_have_text("All saved")
    outcomes = Answer.objects.filter(retracted_at=None).values_list("question", "outcome")
    stored = {
        person.places[pk]: (outcome, screen.said(person.places[pk])) for pk, outcome in outcomes
    }
    assert stored == person.meant
    assert Answer.objects.exclude(retracted_at=None).exists()
    counted = sum(outcome != "skipped" for outcome, _ in stored.values())
    expect(screen.page.locator("#answered")).to_have_text(f"{counted} answers")
