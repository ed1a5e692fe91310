import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { decide, getDuplicatesStatus } from "../../core/api.js";
import { Problem } from "../../core/http.js";
import { useLoad } from "../../core/load.js";
import { combined, decisionsToAdd, decisionsToRestore } from "./verdict.js";

/**
 * @typedef {import("./verdict.js").Verdict} Verdict
 * @typedef {ReturnType<typeof useDeciding>} Deciding
 */

/**
 * Keeps the verdicts on a result's groups. One shows at once, and is sent behind those before it.
 * When all have been sent, the server's word replaces them, so that what is shown is what is stored.
 * @param {API.Job} job
 * @param {API.DuplicateGroup[]} groups
 * @param {unknown} version Of the collections. The status is read again when it changes.
 */
export function useDeciding(job, groups, version) {
  const [unsent, setUnsent] = useState(0);
  const [failure, setFailure] = useState("");
  const [verdicts, setVerdicts] = useState(/** @type {Map<number, Verdict> | null} */ (null));
  const [undoable, setUndoable] = useState(/** @type {{ group: number, before: Verdict }[]} */ ([]));
  const sending = useRef(Promise.resolve());

  const isSending = unsent > 0;
  const status = useLoad(
    async (signal) => (isSending ? null : getDuplicatesStatus(job.collection, job.id, signal)),
    [version, isSending],
  );
  const [changes, setChanges] = useState(/** @type {string[]} */ ([]));
  useLayoutEffect(() => {
    if (!status.value) return;
    setVerdicts(new Map(status.value.reviews.map((review) => [review.group, review])));
    setChanges(status.value.changes);
  }, [status.value]);
  useWarningOnLeaving(isSending);

  /** @type {(group: number) => Verdict} */
  const verdictOn = (group) => verdicts?.get(group) ?? {};

  /** @type {(group: number, verdict: Verdict, decisions: API.Decision[]) => void} */
  function record(group, verdict, decisions) {
    setVerdicts((all) => new Map(all).set(group, verdict));
    setUnsent((n) => n + 1);
    sending.current = sending.current.then(async () => {
      try {
        for (const decision of decisions) await decide(job.collection, decision);
      } catch (error) {
        setFailure(`The decision about ${groups[group].keys[0]} was not saved: ${Problem.from(error).message}`);
        setVerdicts((all) => new Map(all).set(group, verdictOn(group)));
      }
      setUnsent((n) => n - 1);
    });
  }

  /** @param {number} group */
  const remember = (group) => setUndoable([...undoable, { group, before: verdictOn(group) }]);

  return {
    /** Has a value once the verdicts are known. */
    loaded: { ...status, value: verdicts ?? undefined },
    changes,
    failure,
    isSending,
    verdictOn,
    canUndo: undoable.length > 0,
    dismissFailure: () => setFailure(""),

    /** @type {(group: number, change: Verdict) => Verdict} */
    add(group, change) {
      const verdict = combined(verdictOn(group), change);
      remember(group);
      record(group, verdict, decisionsToAdd(groups[group], verdictOn(group), change));
      return verdict;
    },

    /** @param {number} group */
    reset(group) {
      remember(group);
      record(group, {}, decisionsToRestore(groups[group], {}));
    },

    /** Takes back the last step, and returns its group. */
    undo() {
      const last = undoable.at(-1);
      setUndoable(undoable.slice(0, -1));
      if (last) record(last.group, last.before, decisionsToRestore(groups[last.group], last.before));
      return last?.group;
    },
  };
}

/** @param {boolean} wouldLose */
function useWarningOnLeaving(wouldLose) {
  useLayoutEffect(() => {
    const listening = new AbortController();
    if (wouldLose) addEventListener("beforeunload", (event) => event.preventDefault(), { signal: listening.signal });
    return () => listening.abort();
  }, [wouldLose]);
}
