import { el } from "../core/dom.js";
import { number } from "../core/format.js";
import { setShown, shownOf } from "../core/history.js";

/**
 * Returns as much of a long list as has been asked for, and a button for more.
 * @template T
 * @param {string} list Its name within the page.
 * @param {T[]} items
 * @param {number} step
 * @returns {[shown: T[], more: Child]}
 */
export function gradually(list, items, step) {
  const shown = shownOf(list) ?? step;
  const left = items.length - shown;
  const more = el(
    "button.button.more",
    { id: `more-${list}`, onClick: () => setShown(list, shown + step) },
    `Show more (${number(left)} left)`,
  );
  return [items.slice(0, shown), left > 0 && more];
}
