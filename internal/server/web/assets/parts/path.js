import { el } from "../core/dom.js";
import { folderOf, nameOf } from "../core/format.js";

/**
 * Shows a key on one line. Short of room, it gives up its folder before its file name.
 * @param {string} key
 */
export const shortPath = (key) => el("bdi.key", { title: key }, el("span", folderOf(key)), el("span", nameOf(key)));

/**
 * Is a short path, unless that could be taken for another of some keys.
 * @type {(key: string, keys: string[]) => Child}
 */
export function pathAmong(key, keys) {
  const namesake = keys.find((other) => other !== key && nameOf(other) === nameOf(key));
  return namesake === undefined ? shortPath(key) : wholePath(key, namesake);
}

/**
 * Shows all of a key, and stresses the words that another lacks.
 * @param {string} key
 * @param {string} [other]
 */
export function wholePath(key, other = key) {
  const words = wordsOf(key);
  const shared = sharedWords(words, wordsOf(other));
  /** @type {{ text: string, differs: boolean }[]} */
  const runs = [];
  words.forEach((word, i) => {
    const last = runs.at(-1);
    const differs = !shared.has(i);
    if (last?.differs === differs) last.text += word;
    else runs.push({ text: word, differs });
  });
  return el(
    "bdi.path",
    runs.map(({ text, differs }) => (differs ? el("mark", breakable(text)) : breakable(text))),
  );
}

/** @param {string} key */
const wordsOf = (key) => key.match(/[\p{L}\p{M}\p{N}]+|[^]/gu) ?? [];

/**
 * Lets a line end after any slash.
 * @param {string} text
 */
const breakable = (text) => text.split(/(?<=\/)/).map((segment) => [segment, segment.endsWith("/") && el("wbr")]);

/**
 * Returns the places of the words that two paths have in common at their starts and at their ends.
 * @type {(words: string[], others: string[]) => Set<number>}
 */
function sharedWords(words, others) {
  /** @type {Set<number>} */
  const shared = new Set();
  const most = Math.min(words.length, others.length);
  for (let i = 0; i < most && words[i] === others[i]; i++) shared.add(i);
  for (let back = 1; shared.size < most && words.at(-back) === others.at(-back); back++)
    shared.add(words.length - back);
  return shared;
}
