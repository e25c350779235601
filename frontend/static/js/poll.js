/** Repeating work that rests while the tab is hidden. */

const LONGEST_WAIT_MS = 30_000;

/**
 * Run `task` now, and again `intervalMs` after each run ends, until it returns false.
 * Runs never overlap, and the wait doubles while they fail.
 * @param {() => Promise<boolean | void>} task
 * @param {number} intervalMs
 * @param {(error: unknown) => void} [onError]
 * @returns {() => void} Stops the polling.
 */
export function poll(task, intervalMs, onError = console.warn) {
  let stopped = false;
  (async () => {
    let wait = intervalMs;
    while (!stopped) {
      try {
        if ((await task()) === false) return;
        wait = intervalMs;
      } catch (error) {
        onError(error);
        wait = Math.max(intervalMs, Math.min(wait * 2, LONGEST_WAIT_MS));
      }
      await sleep(wait);
      await visible();
    }
  })();
  return () => {
    stopped = true;
  };
}

/** @type {(ms: number) => Promise<void>} */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function visible() {
  while (document.hidden) {
    await new Promise((resolve) =>
      document.addEventListener("visibilitychange", resolve, { once: true }),
    );
  }
}
