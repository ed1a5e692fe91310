// A browser opens six connections to a server. Thumbnails that are slow to make would take them
// all, and a click would wait behind them. So they share four, and are dropped once out of view.

import { fetchFile } from "../core/http.js";

let freeConnections = 4;

/** @type {(() => void)[]} */
const waiting = [];

/**
 * @param {string} url
 * @param {boolean} urgent It goes ahead of those that are waiting.
 * @param {AbortSignal} signal
 */
export async function downloadPicture(url, urgent, signal) {
  await takeConnection(urgent);
  try {
    return await fetchFile(url, { signal });
  } finally {
    const next = waiting.shift();
    if (next) next();
    else freeConnections++;
  }
}

/** @type {(urgent: boolean) => Promise<void>} */
const takeConnection = (urgent) =>
  new Promise((resolve) => {
    if (freeConnections > 0) {
      freeConnections--;
      resolve();
    } else if (urgent) {
      waiting.unshift(resolve);
    } else {
      waiting.push(resolve);
    }
  });
