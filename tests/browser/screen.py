"""The annotation screen as a person works it, and what the database then holds."""

from playwright.sync_api import expect

from annotator.questions.models import Statement


class Screen:
    def __init__(self, page, questions):
        self.page, self.questions = page, questions
        page.goto("/projects/fruit/annotate/")

    def showing(self, number):
        self.page.wait_for_selector(f'#stage[data-question="{self.questions[number].pk}"]')

    def on(self, number, *keys):
        self.showing(number)
        for key in keys:
            self.page.keyboard.press(key)

    def name(self, number, text):
        self.on(number, *text, "Enter")

    def says(self, text):
        expect(self.page.locator("#stage")).to_contain_text(text)

    def unsaved(self, count):
        expect(self.page.locator("#saved")).to_have_attribute("data-unsaved", str(count))

    def said(self, number):
        """What the live answer to a question says: claims, with class names or images."""
        self.unsaved(0)
        question = self.questions[number]
        names = dict(question.project.classes.values_list("id", "name"))
        statements = Statement.objects.filter(answer__question=question, answer__retracted_at=None)
        return [
            (each.claim, *map(names.get, each.class_ids))
            if each.class_ids
            else (each.claim, question.image_ids.index(each.other_id or each.image_id))
            for each in statements.order_by("id")
        ]


def lose_the_reply(route):
    route.fetch()
    route.abort()
