/** Just enough of a browser for the outbox and the feed, and a server that the test answers for. */

import { mock } from "node:test";

/** Resolves once every promise that can settle has. */
export const settle = () => new Promise((resolve) => setImmediate(resolve));

/** Returns `openTab`, whose tabs share one storage and hear of each other's changes. */
export function openBrowser() {
  mock.timers.reset();
  mock.timers.enable({ apis: ["setTimeout", "Date"], now: 1e12 });
  const tabs = [];
  const tell = (key, newValue) => tabs.forEach((tab) => tab.events.push({ key, newValue }));
  globalThis.localStorage = Object.create({
    getItem(key) {
      return this[key] ?? null;
    },
    setItem(key, value) {
      tell(key, (this[key] = value));
    },
    removeItem(key) {
      if (key in this) tell(key, null);
      delete this[key];
    },
  });
  return function openTab() {
    const tab = { events: [], listeners: {} };
    // Only on request, so that a test delivers just what other tabs did.
    tab.hearStorage = () => tab.events.splice(0).forEach(tab.listeners.storage);
    globalThis.addEventListener = (type, listener) => (tab.listeners[type] = listener);
    tabs.push(tab);
    return tab;
  };
}

globalThis.document = {
  querySelector: () => null,
  createElement: () => ({ setAttribute() {}, replaceChildren() {}, async decode() {} }),
};

export async function wait(ms) {
  mock.timers.tick(ms);
  await settle();
}
