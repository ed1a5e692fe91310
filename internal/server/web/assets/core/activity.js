// The page is busy from a click until all that it is to show has come. Only then can a scroll be put back.

let pending = 0;

/** @type {(() => void) | undefined} */
let onIdle;

/** @param {Promise<unknown>} work */
export async function busyUntil(work) {
  pending++;
  document.body.ariaBusy = "true";
  await work;
  pending--;
  setTimeout(noticeIdle); // what the work has brought is drawn first, and may start more
}

/**
 * Only the latest action is kept.
 * @param {() => void} action
 */
export function whenIdle(action) {
  onIdle = action;
  void busyUntil(Promise.resolve());
}

function noticeIdle() {
  if (pending > 0) return;
  onIdle?.();
  onIdle = undefined;
  document.body.ariaBusy = "false";
}
