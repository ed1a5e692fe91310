/** A failure whose message is for the user. Its status is 0 unless the server refused. */
export class Problem extends Error {
  /** @param {string} message */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }

  /** @param {unknown} error */
  static from(error) {
    return error instanceof Problem ? error : new Problem(String(error));
  }
}

/**
 * @typedef {object} Options
 * @property {string} [method]
 * @property {Blob | object} [body] A file is sent as it is, and anything else as JSON.
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 */

const noAnswer = "The server does not answer. Check that `nearset serve` is still running.";

/**
 * Advice for the refusals that the server words for programs.
 * @type {Partial<Record<number, string>>}
 */
const advice = {
  401: "You are not signed in. Reload the page, and give the token as the password.",
  503: "Redis does not answer, so jobs cannot start or be shown. They go on when it is back, and searching still works.",
};

/**
 * Returns the body of an answer, or throws a Problem.
 * @param {string} path
 * @param {Options} options
 */
export async function fetchFile(path, { method, body, headers, signal }) {
  const isFile = body instanceof Blob;
  /** @type {RequestInit} */
  const request = {
    method: method ?? (body ? "POST" : "GET"),
    body: isFile ? body : JSON.stringify(body),
    headers: { ...(body && { "Content-Type": isFile ? "application/octet-stream" : "application/json" }), ...headers },
    signal,
  };
  const fail = () => Promise.reject(new Problem(noAnswer));
  // The origin leaves out a password in the address bar, which fetch would refuse.
  const response = await fetch(location.origin + path, request).catch(fail);
  if (!response.ok) throw await refusalIn(response);
  return response.blob().catch(fail);
}

/**
 * @template T
 * @param {string} path
 * @param {Options} options
 * @returns {Promise<T>}
 */
export async function fetchJSON(path, options) {
  return parse(await fetchFile(path, options));
}

/** @type {<T>(file: Blob) => Promise<T>} */
const parse = (file) => new Response(file).json();

/** @param {Response} response */
async function refusalIn(response) {
  const { status } = response;
  if (response.headers.get("Content-Type") !== "application/problem+json")
    return new Problem(`The server answered ${status}.`, status);
  /** @type {API.ErrorModel} */
  const document = await parse(await response.blob());
  return new Problem(advice[status] ?? document.detail ?? response.statusText, status);
}
