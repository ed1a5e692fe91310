import { svg } from "../dom.js";

const paths = {
  close: "M5 5l10 10M15 5L5 15",
  download: "M10 3v10M6 9l4 4 4-4M4 16.5h12",
  image: "M3 6a2 2 0 0 1 2-2h10a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM3.5 14l4-4.5 4 4.5 2-2 3 3M13 7.7v.1",
  info: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14M10 9.5v4M10 6.7v.1",
  minus: "M4.5 10h11",
  outside: "M7 5h8v8M15 5L5 15",
  plus: "M10 4.5v11M4.5 10h11",
  warning: "M10 3l8 13.5H2zM10 8.5v3.5M10 14.3v.1",
};

export const icon = (name) => svg("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: paths[name] }));
