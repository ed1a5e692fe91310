// What a person has decided about one group, and the API's decisions that say so.

/**
 * Members count from 0, which is the keeper that the search proposed.
 * @typedef {object} Verdict
 * @property {number} [keeper] The member that was chosen instead.
 * @property {number[]} [kept] Those that are to stay as well.
 * @property {number[]} [apart] Those that are another picture.
 * @property {boolean} [agreed] The rest is right as proposed.
 * @property {number[]} [removable] Those that the server foresees will go, whatever the search said.
 * @property {number[]} [at_risk] Those of which only the next search can tell.
 *
 * @typedef {{ group: API.DuplicateGroup, verdict: Verdict }} Judged
 */

/**
 * A member is either the keeper or one of the kept, as it was last called.
 * @type {(verdict: Verdict, change: Verdict) => Verdict}
 */
export function combined(verdict, change) {
  const { keeper, kept = [], apart = [], agreed, at_risk: atRisk = [] } = verdict;
  if (change.keeper !== undefined) {
    const named = keeperDecision(keeper, change.keeper);
    return {
      ...verdict,
      keeper: change.keeper,
      kept: kept.filter((member) => !named.includes(member)),
      at_risk: [...atRisk, ...named], // until the server has said more
    };
  }
  return {
    ...verdict,
    keeper: change.kept?.some((member) => member === keeper) ? undefined : keeper,
    kept: [...new Set([...kept, ...(change.kept ?? [])])],
    apart: [...new Set([...apart, ...(change.apart ?? [])])],
    agreed: change.agreed ?? agreed,
  };
}

/**
 * Returns the members that a choice of keeper names: that one, and the one that it displaces.
 * @type {(earlier: number | undefined, chosen: number) => number[]}
 */
const keeperDecision = (earlier, chosen) => [chosen, [earlier ?? 0, 0].find((member) => member !== chosen) ?? 1];

/**
 * Says what tidy will do with a member.
 * @type {(group: API.DuplicateGroup, verdict: Verdict, place: number) => "keep" | "kept" | "apart" | "stays" | "at risk" | "removable"}
 */
export function fateOf({ members }, { keeper, kept = [], apart = [], removable, at_risk: atRisk }, place) {
  const isKeeper = place === (keeper ?? 0);
  if (place === keeper || kept.includes(place)) return isKeeper ? "keep" : "kept";
  if (removable?.includes(place)) return "removable";
  if (atRisk?.includes(place)) return "at risk";
  if (apart.includes(place)) return "apart";
  if (isKeeper) return "keep";
  return members[place].removable ? "removable" : "stays";
}

/**
 * Returns the members that have a fate.
 * @type {(group: API.DuplicateGroup, verdict: Verdict, fate: ReturnType<typeof fateOf>) => API.Duplicate[]}
 */
export const membersWith = (group, verdict, fate) =>
  group.members.filter((_, place) => fateOf(group, verdict, place) === fate);

/**
 * Names a verdict that settles its group. Any other has no name.
 * @type {(group: API.DuplicateGroup, verdict: Verdict) => string}
 */
export function settlement(group, verdict) {
  if (isEmpty(verdict)) return "";
  const { keeper, apart = [], agreed } = verdict;
  if (apart.length === group.members.length - 1) return "Not the same";
  /** @param {number} place */
  const isSpared = (place) => apart.includes(place) || ["keep", "kept"].includes(fateOf(group, verdict, place));
  if (group.members.every((_, place) => isSpared(place))) return "All kept";
  if (keeper !== undefined) return "Keeper chosen";
  return agreed ? "Agreed" : "";
}

/** @param {Verdict} verdict */
export const isEmpty = ({ keeper, kept = [], apart = [], agreed }) =>
  keeper === undefined && kept.length + apart.length === 0 && !agreed;

/** @type {(as: API.Decision["as"], members: API.Duplicate[]) => API.Decision[]} */
const decisions = (as, members) =>
  members.length > 0 ? [{ as, images: members.map(({ collection, key }) => ({ collection, key })) }] : [];

/**
 * Returns the decisions that add a change to a group's verdict.
 * @type {(group: API.DuplicateGroup, verdict: Verdict, change: Verdict) => API.Decision[]}
 */
export function decisionsToAdd({ members }, verdict, { keeper, kept = [], apart = [], agreed }) {
  const contents = [...new Map(members.map((member) => [member.digest, member])).values()];
  // A member is set apart from all the others, or it could be called a copy of one of those next time.
  const pairs = apart.flatMap((i) =>
    contents.filter(({ digest }) => digest !== members[i].digest).map((other) => [members[i], other]),
  );
  return [
    ...(keeper === undefined
      ? []
      : decisions(
          "keeper",
          keeperDecision(verdict.keeper, keeper).map((i) => members[i]),
        )),
    ...decisions(
      "keep-all",
      kept.map((i) => members[i]),
    ),
    ...pairs.flatMap((pair) => decisions("different", pair)),
    ...(agreed ? decisions("agreed", members) : []),
  ];
}

/**
 * Returns the decisions that clear a group, and then give verdicts to it and to those that share a file with it.
 * @type {(cleared: API.DuplicateGroup, restored: Judged[]) => API.Decision[]}
 */
export function decisionsToRestore(cleared, restored) {
  // A choice of keeper clears the member that it displaces. For the first member, that may be any other.
  const inOrder = restored.toSorted((a, b) => (a.verdict.keeper ?? 0) - (b.verdict.keeper ?? 0));
  const all = inOrder.flatMap(({ group, verdict }) => decisionsToAdd(group, {}, verdict));
  return [
    ...decisions("undecided", cleared.members),
    ...all.filter(({ as }) => as === "keeper"),
    ...all.filter(({ as }) => as !== "keeper"),
  ];
}

/**
 * Returns the part of a verdict that must outlive the reset of another group, which shares one file with it.
 * @type {(verdict: Verdict) => Verdict}
 */
export const ownPart = ({ kept = [], agreed }) => ({ kept: kept.length > 1 ? kept : [], agreed });
