// What a person has decided about one group, and the API's decisions that say so.

/**
 * Members count from 0, which is the keeper that the search proposed.
 * @typedef {object} Verdict
 * @property {number} [keeper] The member that was chosen instead.
 * @property {number[]} [kept] Those that are to stay as well.
 * @property {number[]} [apart] Those that are another picture.
 * @property {boolean} [agreed] The rest is right as proposed.
 */

/**
 * A member is either the keeper or one of the kept, as it was last called.
 * @type {(verdict: Verdict, change: Verdict) => Verdict}
 */
export function combined({ keeper, kept = [], apart = [], agreed }, change) {
  if (change.keeper !== undefined) {
    const named = keeperDecision(keeper, change.keeper);
    return { keeper: change.keeper, kept: kept.filter((member) => !named.includes(member)), apart, agreed };
  }
  return {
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
 * Names a verdict that settles its group. Any other has no name.
 * @type {(group: API.DuplicateGroup, verdict: Verdict) => string}
 */
export function settlement({ members }, { keeper, kept = [], apart = [], agreed }) {
  const spared = new Set([keeper ?? 0, ...kept, ...apart]);
  if (spared.size === members.length) return apart.length === members.length - 1 ? "Not the same" : "All kept";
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
 * Returns the decisions that give a group a verdict, whatever it had.
 * @type {(group: API.DuplicateGroup, verdict: Verdict) => API.Decision[]}
 */
export const decisionsToRestore = (group, verdict) => [
  ...decisions("undecided", group.members),
  ...decisionsToAdd(group, {}, verdict),
];
