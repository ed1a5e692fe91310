/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @type {(n: number, noun: string, plural?: string) => string} */
export const count = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;

/** @type {(share: number, digits?: number) => string} */
export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;

/** @param {number} value */
export const score = (value) => value.toFixed(3);

/**
 * Makes a label of one of nearset's own terms. It is not for messages, which may start with a user's path.
 * @param {string} term
 */
export const label = (term) => term.charAt(0).toUpperCase() + term.slice(1).replaceAll("_", " ");

/** @param {number} size */
export function bytes(size) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${Number((size / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  const [minute, hour, day] = [60, 3600, 86400];
  if (seconds < minute) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  if (seconds < 2 * hour) return `${Math.round(seconds / minute)} min`;
  if (seconds < 2 * day) return `${Math.round(seconds / hour)} h`;
  return `${Math.round(seconds / day)} days`;
}

/** @type {(from: string, to: string | number) => number} */
export const secondsBetween = (from, to) => Math.max(0, new Date(to).getTime() - new Date(from).getTime()) / 1000;

/** @param {string} time */
export function ago(time) {
  const seconds = secondsBetween(time, Date.now());
  return seconds < 60 ? "just now" : `${duration(seconds)} ago`;
}

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/**
 * A time without a zone, as a camera gives it, is shown as it stands.
 * @param {string} time
 */
export function date(time) {
  const parsed = new Date(time);
  return Number.isNaN(parsed.getTime()) ? time : dates.format(parsed);
}

/**
 * Ends with the slash, or is empty.
 * @param {string} key
 */
export const folderOf = (key) => key.slice(0, key.lastIndexOf("/") + 1);

/** @param {string} key */
export const nameOf = (key) => key.slice(folderOf(key).length);

/** @type {(source: string, key: string) => string} */
export const locationOf = (source, key) => `${source.replace(/\/$/, "")}/${key}`;

/** @param {string} text */
export const linesOf = (text) => text.split("\n").filter((line) => line.trim() !== "");
