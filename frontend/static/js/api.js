/** JSON requests to the app's own API. */

/** A request that failed, with a sentence fit to show. */
export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status The HTTP status, or 0 when the server could not be reached.
   * @param {unknown} [body] The reply's JSON.
   */
  constructor(message, status, body = null) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

const TIMEOUT_MS = 30_000;

/**
 * Send a request and return the reply's JSON (null when it has none).
 * @param {string} method
 * @param {string} path Relative to /api/v1/, or an absolute path or URL.
 * @param {unknown} [body] Sent as JSON, unless it is FormData.
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function request(method, path, body, options = {}) {
  const headers = new Headers(options.headers);
  headers.set("Accept", "application/json");
  headers.set("X-CSRFToken", csrfToken());
  /** @type {RequestInit} */
  const init = { ...options, method, headers };
  if (body instanceof FormData) {
    init.body = body; // An upload takes as long as it takes.
  } else {
    init.signal ??= AbortSignal.timeout(TIMEOUT_MS);
    if (body !== undefined) {
      headers.set("Content-Type", "application/json");
      init.body = JSON.stringify(body);
    }
  }
  let response, text;
  try {
    response = await fetch(new URL(path, `${location.origin}/api/v1/`), init);
    text = await response.text();
  } catch {
    throw new ApiError("The server cannot be reached.", 0);
  }
  return readReply(response, text);
}

/** @type {(path: string) => Promise<any>} */
export const get = (path) => request("GET", path);
/** @type {(path: string, body?: unknown) => Promise<any>} */
export const post = (path, body) => request("POST", path, body);

/**
 * Every result of a paged list.
 * @param {string} path
 * @returns {Promise<any[]>}
 */
export async function getAll(path) {
  const results = [];
  for (let next = path; next;) {
    const page = await get(next);
    results.push(...page.results);
    next = page.next;
  }
  return results;
}

/**
 * A sentence for anything that was thrown.
 * @param {unknown} error
 */
export function describe(error) {
  return error instanceof Error ? error.message : String(error);
}

/** The cookie comes first: signing in again in another tab replaces the token. */
export function csrfToken() {
  const meta = document.querySelector("meta[name=csrf-token]");
  const prefix = `${meta?.getAttribute("data-cookie")}=`;
  const cookie = document.cookie.split("; ").find((item) => item.startsWith(prefix));
  return cookie?.slice(prefix.length) ?? meta?.getAttribute("content") ?? "";
}

/**
 * @param {Response} response
 * @param {string} text
 */
function readReply(response, text) {
  let body = null;
  try {
    body = text ? JSON.parse(text) : null;
  } catch {
    // A sign-in or proxy page, reached by a redirect, must not pass for success.
    if (response.redirected) throw new ApiError("Your sign-in has expired.", 401);
    if (response.ok) throw new ApiError("The server's reply could not be read.", 502);
  }
  if (response.ok) return body;
  const message = sentences(body).join(" ") || `The server reported error ${response.status}.`;
  throw new ApiError(message, response.status, body);
}

/**
 * Flatten `{detail}` or `{field: [messages]}`.
 * @param {unknown} errors
 * @returns {string[]}
 */
function sentences(errors) {
  if (errors === null) return [];
  if (Array.isArray(errors)) return errors.flatMap(sentences);
  if (typeof errors !== "object") return [String(errors)];
  return Object.entries(errors).flatMap(([field, messages]) => {
    const general = field === "detail" || field === "non_field_errors";
    return sentences(messages).map((message) => (general ? message : `${field}: ${message}`));
  });
}
