// The words for a group's members, in the list and in the review.

import { el } from "../../core/dom.js";
import { bytes, label } from "../../core/format.js";
import { wholePath } from "../../parts/path.js";
import { fateOf } from "./verdict.js";

/** @typedef {import("./verdict.js").Judged} Judged */

const badges = {
  keep: ["good", "Keep"],
  kept: ["good", "Keep too"],
  apart: ["good", "Not the same"],
  stays: ["", "Stays"],
  "at risk": ["caution", "Goes only if nothing is lost"],
  removable: ["bad", "Removable"],
};

/**
 * Says what becomes of a member. A result of 0.1.0, which has no relations, cannot tell.
 * @type {(judged: Judged, place: number) => Child}
 */
export function fate({ group, verdict }, place) {
  const [tone, text] = badges[fateOf(group, verdict, place)];
  return group.members[place].relation && el("span.badge", { class: tone }, text);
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
