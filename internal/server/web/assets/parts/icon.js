import { el } from "../core/dom.js";

const paths = {
  check: "M4 10.5l4 4 8-9",
  close: "M5 5l10 10M15 5L5 15",
  copy: "M7 7h9v9H7zM13 7V4H4v9h3",
  download: "M10 3v10M6 9l4 4 4-4M4 16.5h12",
  enlarge: "M11.5 4H16v4.5M16 4l-4.5 4.5M8.5 16H4v-4.5M4 16l4.5-4.5",
  image: "M3 6a2 2 0 0 1 2-2h10a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM3.5 14l4-4.5 4 4.5 2-2 3 3M13 7.7v.1",
  info: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14M10 9.5v4M10 6.7v.1",
  left: "M12.5 4.5L7 10l5.5 5.5",
  minus: "M4.5 10h11",
  outside: "M7 5h8v8M15 5L5 15",
  plus: "M10 4.5v11M4.5 10h11",
  right: "M7.5 4.5L13 10l-5.5 5.5",
  warning: "M10 3l8 13.5H2zM10 8.5v3.5M10 14.3v.1",
};

/** @typedef {keyof typeof paths} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  el("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": "true" }, el("path", { d: paths[name] }));
