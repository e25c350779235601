/** Sending files to an import, in requests small enough to repeat. */

import { ApiError, post } from "../api.js";
import { sleep } from "../poll.js";

/** @typedef {import("./picking.js").Picked} Picked */
/** @typedef {{place: {path: string, offset: number, size: number}, data: Blob}} Piece */

const REQUEST_BYTES = 16_000_000;
const REQUEST_FILES = 100; // Django's limit
const AT_ONCE = 2; // which leaves server threads for annotators
const RETRY_SECONDS = [1, 2, 4, 8, 15, 30];

/** @param {Picked[]} picked */
export function sizeOf(picked) {
  return picked.reduce((sum, { file }) => sum + file.size, 0);
}

/**
 * @param {string} route The import's `files/` route.
 * @param {Picked[]} picked
 * @param {AbortSignal} signal Ends the upload after the requests under way.
 * @param {(bytes: number) => void} [onSent] Is told each request's size once it has arrived.
 */
export async function upload(route, picked, signal, onSent = () => {}) {
  // The senders share one generator, so the first to fail closes it for all.
  const waiting = requestsFor(picked);
  const sender = async () => {
    for (const pieces of waiting) {
      signal.throwIfAborted();
      await send(route, await formFor(pieces), signal);
      onSent(pieces.reduce((sum, { data }) => sum + data.size, 0));
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, sender));
  signal.throwIfAborted();
}

/**
 * @param {Picked[]} picked
 * @returns {Generator<Piece[]>}
 */
function* requestsFor(picked) {
  /** @type {Piece[]} */
  let pieces = [];
  let bytes = 0;
  for (const { path, file } of picked) {
    for (let offset = 0; offset === 0 || offset < file.size; offset += REQUEST_BYTES) {
      const data = file.slice(offset, offset + REQUEST_BYTES);
      if (pieces.length === REQUEST_FILES || bytes + data.size > REQUEST_BYTES) {
        yield pieces;
        [pieces, bytes] = [[], 0];
      }
      pieces.push({ place: { path, offset, size: file.size }, data });
      bytes += data.size;
    }
  }
  if (pieces.length) yield pieces;
}

/**
 * A file that the browser cannot read goes empty, to be listed as incomplete. Sent as it is,
 * it would fail the whole request, and look like a lost connection.
 * @param {Piece[]} pieces
 */
async function formFor(pieces) {
  const form = new FormData();
  const contents = await Promise.all(pieces.map(({ data }) => data.arrayBuffer().catch(() => "")));
  for (const content of contents) form.append("file", new Blob([content]), "piece");
  form.append("places", JSON.stringify(pieces.map(({ place }) => place)));
  return form;
}

/**
 * @param {string} route
 * @param {FormData} form
 * @param {AbortSignal} signal
 */
async function send(route, form, signal) {
  for (const seconds of RETRY_SECONDS) {
    try {
      return await post(route, form);
    } catch (error) {
      const mayPass = error instanceof ApiError && (error.status === 0 || error.status >= 500);
      if (!mayPass) throw error;
    }
    await sleep(seconds * 1000);
    signal.throwIfAborted();
  }
  return post(route, form);
}
