import { useLayoutEffect, useState } from "preact/hooks";
import { busyUntil } from "./activity.js";
import { Problem } from "./http.js";

/**
 * @template T
 * @typedef {object} Loaded
 * @property {T} [value] While it is loading, this is still that of the inputs before.
 * @property {Problem} [error]
 * @property {boolean} loading
 * @property {() => void} reload
 */

/**
 * Loads a value, and again whenever the inputs change. An answer to earlier inputs is never used.
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} load
 * @param {unknown[]} inputs All that load depends on.
 * @param {(value: T | undefined) => number | false} [repeatAfter] In milliseconds. It is given nothing after a failure.
 * @returns {Loaded<T>}
 */
export function useLoad(load, inputs, repeatAfter) {
  const [outcome, setOutcome] = useState(/** @type {{ key?: string, value?: T, error?: Problem }} */ ({}));
  const [reloads, setReloads] = useState(0);
  const key = JSON.stringify([inputs, reloads]);

  useLayoutEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    async function attempt() {
      const next = await load(signal).then(
        (value) => ({ value }),
        (error) => ({ value: undefined, error: Problem.from(error) }),
      );
      if (signal.aborted) return;
      // A repeat that fails leaves the last value in view.
      setOutcome((last) => ({ ...next, key, value: "error" in next && last.key === key ? last.value : next.value }));
      const delay = repeatAfter?.(next.value);
      // A hidden tab gets no frames, and so asks nothing until it is shown again.
      if (delay) setTimeout(() => requestAnimationFrame(() => void attempt()), delay);
    }
    void busyUntil(attempt());
    return () => controller.abort();
  }, [key]);

  const loading = outcome.key !== key;
  return {
    value: outcome.value,
    error: loading ? undefined : outcome.error,
    loading,
    reload: () => setReloads((n) => n + 1),
  };
}
