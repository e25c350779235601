import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";

import { openBrowser, wait } from "./stand_ins.js";

import { Outbox } from "../../frontend/static/js/annotate/outbox.js";
import { ApiError } from "../../frontend/static/js/api.js";

const SAME = { same: true };
const question = (id, revision = 0) => ({ id, revision });

let openTab, sent, failures;
beforeEach(() => {
  [openTab, sent, failures] = [openBrowser(), [], new Map()];
});

const server = {
  async save({ question, revision }) {
    sent.push(`${question}.${revision}`);
    if (failures.has(question)) throw failures.get(question);
    return null;
  },
};

function open(prefix = "andy:") {
  const [tab, refused, elsewhere] = [openTab(), [], []];
  const outbox = new Outbox(prefix, server, {
    changed() {},
    saved() {},
    addedElsewhere: (entry) => elsewhere.push(entry.gain),
    refused: (entry, refusal) => refused.push([entry.question, refusal]),
  });
  return { outbox, tab, refused, elsewhere };
}

test("an answer, its undo and the next answer go in order, with rising revisions", async () => {
  const { outbox } = open();
  for (const body of [SAME, null, SAME]) outbox.add(question(1, 4), body, 0);
  assert.equal(Object.keys(localStorage).length, 3);
  await wait(50);
  assert.deepEqual(sent, ["1.5", "1.6", "1.7"]);
  assert.deepEqual([outbox.size, Object.keys(localStorage)], [0, []]);
});

test("a lease that is older than an answer does not bring its question back", async () => {
  const { outbox } = open();
  outbox.add(question(1), SAME, 1);
  await wait(50);
  assert.ok(outbox.hasAnswered(question(1, 0)));
  assert.ok(!outbox.hasAnswered(question(1, 1)));
  outbox.add(question(1), null, -1);
  assert.ok(!outbox.hasAnswered(question(1, 0)));
});

test("with no connection it tries one entry, less and less often, until it is back", async () => {
  const { outbox, tab } = open();
  failures.set(1, new ApiError("No connection.", 0));
  outbox.add(question(1), SAME, 1);
  await wait(1);
  outbox.add(question(2), SAME, 1);
  await wait(50);
  const tries = [];
  for (let second = 0; second < 7; second++) {
    sent.length = 0;
    await wait(1000);
    tries.push(sent.join());
  }
  assert.deepEqual(tries, ["1.1", "", "1.1", "", "", "", "1.1"]);
  failures.clear();
  await tab.listeners.online();
  assert.deepEqual([outbox.size, outbox.error], [0, null]);
});

for (const status of [401, 403, 429, 500, 503]) {
  test(`a ${status} keeps the entry, and holds up only its own question`, async () => {
    const { outbox, refused } = open();
    failures.set(1, new ApiError("Not now.", status));
    outbox.add(question(1), SAME, 1);
    outbox.add(question(1), null, -1);
    outbox.add(question(2), SAME, 1);
    await wait(50);
    assert.deepEqual([sent, outbox.size, refused], [["1.1", "2.1"], 2, []]);
  });
}

test("a refusal drops the entry, and lets the question be asked again", async () => {
  const { outbox, refused } = open();
  failures.set(1, new ApiError("No such class.", 400));
  outbox.add(question(1), SAME, 1);
  await wait(50);
  assert.deepEqual([outbox.size, refused], [0, [[1, { message: "No such class." }]]]);
  assert.ok(!outbox.hasAnswered(question(1)));
});

test("only the last word is reported as overtaken, and the next one outranks it", async () => {
  const { outbox, refused } = open();
  failures.set(1, new ApiError("", 409, { detail: "Another stands.", revision: 7 }));
  for (const body of [SAME, null, SAME]) outbox.add(question(1), body, 0);
  await wait(50);
  assert.deepEqual(refused, [[1, { message: "Another stands.", overtakenBy: 7 }]]);
  outbox.add(question(1), null, -1);
  await wait(50);
  assert.equal(sent.at(-1), "1.8");
});

test("a later visit sends its own person's entries, and passes over damaged ones", async () => {
  const entry = (question) => JSON.stringify({ question, revision: 1, body: SAME, at: 0 });
  Object.assign(localStorage, { "andy:1:1": entry(1), "andy:2:1": "{", "rita:3:1": entry(3) });
  await open().outbox.flush();
  assert.deepEqual(sent, ["1.1"]);
  assert.ok("rita:3:1" in localStorage);
});

test("another tab hears of an entry, and of its refusal", async () => {
  const [first, second] = [open(), open()];
  failures.set(1, new ApiError("Gone.", 404));
  first.outbox.add(question(1), SAME, 1);
  second.tab.hearStorage();
  assert.deepEqual([second.outbox.size, second.elsewhere], [1, [1]]);
  await wait(50);
  second.tab.hearStorage();
  assert.deepEqual([second.outbox.size, second.refused], [0, first.refused]);
  assert.equal(first.refused.length, 1);
});

test("a tab takes over the entry of one that was closed", async () => {
  const { tab } = open();
  localStorage.setItem("andy:1:1", JSON.stringify({ question: 1, revision: 1, body: SAME, at: 0 }));
  tab.hearStorage();
  await wait(4999);
  assert.deepEqual(sent, []);
  await wait(1);
  assert.deepEqual(sent, ["1.1"]);
});

test("without storage it still sends, and knows that it cannot keep anything", async () => {
  const { outbox } = open();
  Object.getPrototypeOf(localStorage).setItem = () => assert.fail("The storage is full.");
  outbox.add(question(1), SAME, 1);
  await wait(50);
  assert.deepEqual([outbox.durable, sent], [false, ["1.1"]]);
});
