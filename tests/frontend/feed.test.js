import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";

import { openBrowser, settle, wait } from "./stand_ins.js";

import { Feed } from "../../frontend/static/js/annotate/feed.js";
import { ApiError } from "../../frontend/static/js/api.js";

const OPEN = { state: "open", gives_labels: true, classes_revision: 1, answered: 0 };

let feed, outbox, asked, classes;
beforeEach(() => {
  openBrowser();
  [asked, classes] = [[], ["apple"]];
  outbox = { size: 0, answered: [], hasAnswered: ({ id }) => outbox.answered.includes(id) };
  const server = {
    lease: (count) => new Promise((resolve, reject) => asked.push({ count, resolve, reject })),
    classes: async () => classes.map((name) => ({ name, example_url: "/example" })),
  };
  feed = new Feed(server, outbox, () => {});
});

/** Replies to the oldest lease. Ids from 100 are label questions. */
async function reply(ids, fields = {}) {
  const questions = ids.map((id) => ({
    id,
    kind: id < 100 ? "pair" : "label",
    images: [{ id, url: `/images/${id}` }],
    suggestions: [],
  }));
  asked.shift().resolve({ ...OPEN, questions, payable: ids.length, ...fields });
  await settle();
}

function lease(ids, fields) {
  feed.refill();
  return reply(ids, fields);
}

const held = () => feed.held.map(({ id }) => id);
const names = () => feed.classes?.map(({ name }) => name);

test("it follows the server, but keeps the question on the screen and an undone one", async () => {
  await lease([1, 2, 3]);
  await lease([3, 4]);
  assert.deepEqual(held(), [1, 3, 4]);
  const [first, second] = feed.held;
  for (const question of [second, first]) feed.giveBack(question);
  await lease([5]);
  assert.deepEqual(held(), [1, 3, 5]);
});

test("unsaved answers count as held, and are not asked again", async () => {
  Object.assign(outbox, { size: 2, answered: [1, 2] });
  feed.refill();
  feed.refill();
  assert.deepEqual(asked.map(({ count }) => count), [10]);
  await reply([1, 2, 3]);
  assert.deepEqual(held(), [3]);
});

test("the server's count is taken only when no answer crossed it", async () => {
  await lease([1, 2], { answered: 5 });
  feed.doubt();
  feed.refill();
  feed.drop(1);
  feed.answered += 1;
  await reply([2], { answered: 5 });
  assert.deepEqual([feed.answered, feed.inDoubt], [6, true]);
  await lease([2], { answered: 9 });
  assert.deepEqual([feed.answered, feed.inDoubt], [9, false]);
});

test("it holds no more than the budget pays for", async () => {
  await lease([1, 2, 3], { payable: 2 });
  assert.deepEqual(held(), [1, 2]);
});

test("news of a pause stops it at once, and an older lease cannot start it again", async () => {
  await lease([1, 2]);
  const [first] = feed.held;
  feed.refill();
  feed.hear({ state: "paused", gives_labels: true });
  assert.deepEqual(held(), []);
  await reply([1, 2, 3]);
  assert.deepEqual([held(), feed.lease.state], [[], "paused"]);
  feed.giveBack(first);
  await reply([], { state: "paused" });
  assert.deepEqual(held(), [1]);
});

test("watching renews no lease, and drops labels and names in a private project", async () => {
  await lease([100, 1, 101]);
  await feed.watch();
  assert.deepEqual([asked, names()], [[], ["apple"]]);
  await wait(3000);
  feed.watch();
  assert.equal(asked[0].count, 0);
  await reply([], { gives_labels: false });
  assert.deepEqual([held(), feed.classes], [[1], null]);
});

for (const [status, left] of [[0, [1]], [401, [1]], [503, [1]], [404, []]]) {
  test(`after a ${status} it holds ${left.length}`, async () => {
    await lease([1]);
    feed.refill();
    asked.shift().reject(new ApiError("No.", status));
    await settle();
    assert.deepEqual([held(), feed.error.status], [left, status]);
  });
}

test("classes are loaded only for a label question, and again when they change", async () => {
  await lease([1]);
  assert.equal(feed.classes, null);
  await lease([1, 100]);
  classes.push("fig");
  await lease([1, 100]);
  assert.deepEqual(names(), ["apple"]);
  await lease([1, 100], { classes_revision: 2 });
  assert.deepEqual(names(), ["apple", "fig"]);
});

test("a class made or undone here outlasts a list that is older", async () => {
  await lease([100]);
  outbox.size = 1;
  const added = feed.learnClasses(["apple", "Kiwii"]);
  await lease([100], { classes_revision: 2 });
  assert.deepEqual(names(), ["apple", "Kiwii"]);
  classes.push("Kiwii");
  feed.forgetClasses(added);
  await lease([100], { classes_revision: 3 });
  assert.deepEqual(names(), ["apple"]);
  outbox.size = 0; // The undo is saved, and a colleague has used the class meanwhile.
  await lease([100], { classes_revision: 3 });
  assert.deepEqual(names(), ["apple", "Kiwii"]);
});
