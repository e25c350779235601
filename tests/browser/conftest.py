import os
import shutil
from itertools import cycle
from pathlib import Path

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from annotator.asking.plans import replace_plan
from annotator.image_imports.starting import start_import
from annotator.jobs.running import run_job
from annotator.projects.models import Project
from annotator.questions.models import Lane, Question, Reason
from annotator.questions.queue import Draft, add_questions
from tests.factories import write_photos

SIZES = {"pair": 2, "label": 1, "grid": 10}
AXE = Path(__file__).resolve().parents[2] / "node_modules/axe-core/axe.min.js"
QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Pages poll, on a machine that other tests keep busy. Only a failing test waits this long.
PATIENCE_MS = 45_000
expect.set_options(timeout=PATIENCE_MS)


def launch_chromium(playwright):
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    found = [*map(shutil.which, names), shutil.which(playwright.chromium.executable_path)]
    if not any(found):
        pytest.skip("needs Chromium: put it on PATH, or run `playwright install chromium`")
    return playwright.chromium.launch(executable_path=next(filter(None, found)), args=QUIET_FLAGS)


def launch_firefox(playwright):
    """The Firefox that people use, driven through WebDriver BiDi."""
    found = [*map(shutil.which, [os.environ.get("FIREFOX", ""), "firefox-esr", "firefox"])]
    if not any(found):
        pytest.skip("needs Firefox on PATH")
    executable = next(filter(None, found))
    return playwright.firefox.launch(channel="moz-firefox", executable_path=executable)


@pytest.fixture(scope="session")
def browser(request):
    launch = launch_firefox if request.config.getoption("--firefox") else launch_chromium
    with sync_playwright() as playwright:
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser):
    """`new_page(**context_options)`. A script error or a blocked resource fails the test."""
    contexts, faults = [], []

    def note_policy_violation(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def make(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}} | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda fault: faults.append(str(fault.error)))
        context.on("console", note_policy_violation)
        contexts.append(context)
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page_as(live_server, transactional_db, new_page):
    """`page_as(user)` is a signed-in page on a test server, which has no workers."""

    def make(user, **options):
        client = Client()
        client.force_login(user)
        name = settings.SESSION_COOKIE_NAME
        page = new_page(base_url=live_server.url, **options)
        cookie = {"name": name, "value": client.cookies[name].value, "url": live_server.url}
        page.context.add_cookies([cookie])
        return page

    return make


@pytest.fixture
def queue(transactional_db, project, tmp_path):
    """`queue("pair", "label")` makes those the only questions, on 21 images taken in turn."""
    run_job(start_import(project, write_photos(tmp_path, per_class=7), wake_worker=False).pk)
    Project.objects.update(audit_size=0, question_kinds=list(SIZES))
    images = cycle(project.images.values_list("id", flat=True))

    def fill(*kinds):
        replace_plan(project, [], settled=True)
        shown = [[next(images) for _ in range(SIZES[kind])] for kind in kinds]
        drafts = [Draft(*each, Reason.REQUESTED) for each in zip(kinds, shown, strict=True)]
        add_questions(project, Lane.REQUESTED, drafts)
        return list(Question.objects.order_by("id"))

    return fill


@pytest.fixture
def assert_accessible():
    if not AXE.exists():
        pytest.skip("needs axe-core: run `npm ci`")

    def check(page):
        page.wait_for_load_state()  # A click returns before the next page has its styles.
        page.evaluate(AXE.read_text())
        violations = page.evaluate("axe.run().then(results => results.violations)")
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], [node["html"] for node in each["nodes"]]) for each in serious]

    return check
