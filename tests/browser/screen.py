"""The annotation screen as a person works it, and what the database then holds."""

from playwright.sync_api import expect

from annotator.questions.models import Statement

# In the page, as Playwright cannot pass on a Firefox request's body. A cookie reaches every tab.
FAULTY_FETCH = """{
  const sound = (window.soundFetch ??= fetch.bind(window));
  window.underWay = new Set();
  window.fetch = async (url, options) => {
    const [, trouble, path] = /trouble=(\\w+):(\\w*)/.exec(document.cookie) ?? [];
    const lost = String(url).includes(path) && trouble;
    if (lost !== "requests") {
      const reply = sound(url, options);
      underWay.add(reply);
      await reply.finally(() => underWay.delete(reply));
      if (!lost) return reply;
    }
    throw new TypeError("The connection dropped.");
  };
}"""


class Screen:
    def __init__(self, page, questions):
        self.page, self.questions = page, questions
        page.add_init_script(FAULTY_FETCH)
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

    def lose(self, what, path=""):
        """From now on the "requests" whose address holds `path` are lost, or their "replies"."""
        self.page.evaluate("(cookie) => { document.cookie = cookie; }", f"trouble={what}:{path}")

    def await_replies(self):
        self.page.evaluate("Promise.allSettled(underWay).then(() => null)")

    def reconnect(self):
        self.lose("")
        self.page.evaluate("dispatchEvent(new Event('online'))")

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
