"""Simulated annotators who retry as the screen does, and a record of what was acknowledged."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import requests

from tests.faults.rig import http, wait_for

PAUSE_SECONDS = 0.15
UNDO_SHARE = 0.1
GIVEN = """
    SELECT a.question_id, u.username, s.claim, a.retracted_at IS NOT NULL
    FROM questions_answer a
    JOIN auth_user u ON u.id = a.author_id
    LEFT JOIN questions_statement s ON s.answer_id = a.id
    WHERE a.question_id IS NOT NULL
"""
TALLY_ERROR = """
    SELECT answer_count - (
        SELECT count(*) FROM questions_answer a
        WHERE a.project_id = t.project_id AND retracted_at IS NULL
    ) FROM projects_tally t
"""


class Load:
    def __init__(self, rig):
        self.rig = rig
        # (question, person, claim, whether it was then undone), as `GIVEN` lists them.
        self.acknowledged = []
        self.reasons = set()
        self.stopping = threading.Event()
        self.abandoned = threading.Event()
        self.annotators = []

    def annotate(self, name, rng):
        while not self.stopping.is_set():
            leased = self._send(name, "POST", "projects/fruit/questions/lease/", count=3)
            for question in leased["questions"]:
                self._answer(name, question, undo=rng.random() < UNDO_SHARE)
                self.stopping.wait(PAUSE_SECONDS)

    def _answer(self, name, question, undo):
        first, *other = (self.rig.classes[image["id"]] for image in question["images"])
        reply, claim = {"classes": [first]}, "one_of"
        if other:
            reply, claim = {"same": [first] == other}, "same" if [first] == other else "different"
        route, revision = f"questions/{question['id']}/answer/", question["revision"]
        self._send(name, "PUT", route, duration_ms=900, revision=revision + 1, **reply)
        if undo:
            self._send(name, "DELETE", route, revision=revision + 2)
        self.acknowledged.append((question["id"], name, claim, undo))

    def _send(self, name, method, route, **body):
        """Until it is acknowledged. The only refusal allowed is a 503 that gives its reason."""
        while not self.abandoned.is_set():
            with suppress(requests.RequestException):
                reply = http(self.rig.main.address, self.rig.tokens[name], method, route, json=body)
                if reply.ok:
                    return reply.json() if reply.content else None
                assert reply.status_code == 503, reply.text
                self.reasons.add(reply.json()["detail"])
            self.abandoned.wait(PAUSE_SECONDS)
        raise RuntimeError("The test has failed.")

    def wait_for(self, condition):
        def check():
            for annotator in self.annotators:
                if annotator.done():
                    annotator.result()
            return condition()

        wait_for(check)

    def goes_on(self):
        enough = len(self.acknowledged) + 6
        self.wait_for(lambda: len(self.acknowledged) >= enough)

    def is_told(self, reason):
        self.wait_for(lambda: any(reason in each for each in set(self.reasons)))


@contextmanager
def annotating(rig):
    """Afterwards: answers are taken, each is there exactly once, and the model catches up."""
    before, load = Counter(rig.query(GIVEN)), Load(rig)
    with ThreadPoolExecutor() as threads:
        load.annotators = [
            threads.submit(load.annotate, name, random.Random(name)) for name in rig.tokens
        ]
        try:
            load.goes_on()
            yield load
            load.goes_on()
            load.stopping.set()
            for annotator in load.annotators:
                annotator.result(timeout=400)
        finally:
            load.abandoned.set()
    assert Counter(rig.query(GIVEN)) == before + Counter(load.acknowledged)
    assert set(rig.query(TALLY_ERROR)) == {(0,)}
    rig.settle()
