export const number = (n) => n.toLocaleString("en");
export const count = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;
export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
export const score = (value) => value.toFixed(3);
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function bytes(size) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${Number((size / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function duration(seconds) {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} days`;
}

export const secondsBetween = (from, to) => Math.max(0, new Date(to) - new Date(from)) / 1000;

export function ago(time) {
  const seconds = secondsBetween(time, Date.now());
  return seconds < 60 ? "just now" : `${duration(seconds)} ago`;
}

// folderOf ends with the slash, or is empty.
export const folderOf = (key) => key.slice(0, key.lastIndexOf("/") + 1);
