// A visit lasts while one page is shown. What a page was waiting for when it was
// left never settles, so pages need no code to stop their reads and their polling.

let visit = new AbortController();

export function leave() {
  visit.abort();
  visit = new AbortController();
}

export function duringVisit(work) {
  const { signal } = visit;
  return new Promise((resolve, reject) => {
    work(signal).then((value) => signal.aborted || resolve(value), (error) => signal.aborted || reject(error));
  });
}

// pause also waits for a hidden tab to be shown again.
export function pause(milliseconds) {
  return duringVisit(() => new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve), milliseconds)));
}
