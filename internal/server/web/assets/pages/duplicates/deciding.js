import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { decide, getDuplicatesStatus } from "../../core/api.js";
import { Problem } from "../../core/http.js";
import { useLoad } from "../../core/load.js";
import { combined, decisionsToAdd, decisionsToRestore, ownPart } from "./verdict.js";

/**
 * @typedef {import("./verdict.js").Verdict} Verdict
 * @typedef {import("./verdict.js").Judged} Judged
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
  const [undoable, setUndoable] = useState(
    /** @type {{ group: number, before: Verdict, neighbours: Judged[] }[]} */ ([]),
  );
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

  /** @type {(place: number) => Judged[]} */
  const neighboursOf = (place) =>
    overlapping(groups, place).map((other) => ({ group: groups[other], verdict: verdictOn(other) }));

  /** @param {number} group */
  const remember = (group) =>
    setUndoable([...undoable, { group, before: verdictOn(group), neighbours: neighboursOf(group) }]);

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
      const spared = neighboursOf(group).map((other) => ({ ...other, verdict: ownPart(other.verdict) }));
      record(group, {}, decisionsToRestore(groups[group], spared));
    },

    /** Takes back the last step, and returns its group. */
    undo() {
      const last = undoable.at(-1);
      if (!last) return undefined;
      const { group, before, neighbours } = last;
      setUndoable(undoable.slice(0, -1));
      const restored = [{ group: groups[group], verdict: before }, ...neighbours];
      record(group, before, decisionsToRestore(groups[group], restored));
      return group;
    },
  };
}

/**
 * Returns the places of the groups that share a file with one. That file is the keeper of one of the two.
 * @type {(groups: API.DuplicateGroup[], place: number) => number[]}
 */
function overlapping(groups, place) {
  const own = groups[place].members;
  const ownDigests = new Set(own.map(({ digest }) => digest));
  /** @param {API.Duplicate[]} members */
  const overlaps = (members) =>
    ownDigests.has(members[0].digest) || members.some(({ digest }) => digest === own[0].digest);
  return [...groups.keys()].filter((other) => other !== place && overlaps(groups[other].members));
}

/** @param {boolean} wouldLose */
function useWarningOnLeaving(wouldLose) {
  useLayoutEffect(() => {
    const listening = new AbortController();
    if (wouldLose) addEventListener("beforeunload", (event) => event.preventDefault(), { signal: listening.signal });
    return () => listening.abort();
  }, [wouldLose]);
}
