// The words for a group's members, in the list and in the review.

import { el } from "../../core/dom.js";
import { bytes, label } from "../../core/format.js";
import { wholePath } from "../../parts/path.js";

/** @typedef {{ group: API.DuplicateGroup, verdict: import("./verdict.js").Verdict }} Judged */

/**
 * Says what becomes of a member: by the verdict if that speaks of it, and otherwise by the search.
 * @type {(judged: Judged, place: number) => Child}
 */
export function fate({ group, verdict: { keeper, kept = [], apart = [] } }, place) {
  const { removable } = group.members[place];
  if (place === (keeper ?? 0)) return el("span.badge.good", "Keep");
  if (apart.includes(place)) return el("span.badge.good", "Not the same");
  if (kept.includes(place)) return el("span.badge.good", "Keep too");
  // Only the next search can tell what another keeper holds.
  if (keeper) return el("span.badge.caution", "Goes if the keeper holds it");
  return removable ? el("span.badge.bad", "Removable") : el("span.badge", "Stays");
}

/**
 * Shows a member's whole path, and stresses where it differs from another member's.
 * @type {(group: API.DuplicateGroup, place: number, other?: number) => Child}
 */
export function pathOf({ members }, place, other = place === 0 ? 1 : 0) {
  const isMixed = members.some(({ collection }) => collection !== members[0].collection);
  /** @param {API.Duplicate} member */
  const spelt = ({ collection, key }) => (isMixed ? `${collection}:${key}` : key);
  return wholePath(spelt(members[place]), spelt(members[other]));
}

/**
 * Is what the review's buttons call a member.
 * @param {number} place
 */
export const numberOf = (place) => el("b.number", place + 1);

/** @param {API.Duplicate} member */
export const sizeOf = ({ width, height, size }) => `${width} × ${height} · ${bytes(size)}`;

/**
 * A member of a result of 0.1.0 has no relation, and may have no differences.
 * @param {Partial<API.Duplicate>} member
 */
export function relationOf({ relation, differences }) {
  const words = [relation !== "keep" && relation, differences?.join(", ")];
  return label(words.filter(Boolean).join(": "));
}
