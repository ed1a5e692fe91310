import { h } from "preact";
import { getDuplicatesStatus } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { bytes, linesOf, number } from "../../core/format.js";
import { Problem } from "../../core/http.js";
import { field, select, textOf } from "../../parts/form.js";
import { againstField, useReport } from "../../parts/report.js";
import { Groups } from "./groups.js";

/** @type {[API.DuplicatesRequest["match"] & string, string][]} */
const matches = [
  ["identical", "Identical files"],
  ["copy", "Copies too"],
  ["edited", "Edits too"],
  ["similar", "Similar shots too"],
];

/** @type {import("../../parts/report.js").Report<API.DuplicatesRequest, API.DuplicatesResult>} */
const report = {
  kind: "duplicates",
  route: "duplicates",
  action: "Find duplicates",
  invitation: [
    "Find the copies",
    "Groups the images that show the same picture, even resized, cropped or mirrored. Nothing is deleted.",
  ],
  fields: (last, _, others) => [
    againstField(others, last.against),
    field("Report", select("match", matches, last.match ?? "edited")),
    rules(last),
  ],
  request: (data) => ({
    against: textOf(data, "against"),
    match: matches.find(([match]) => match === textOf(data, "match"))?.[0],
    protect: linesOf(textOf(data, "protect")),
    prefer: linesOf(textOf(data, "prefer")),
    where: linesOf(textOf(data, "where")),
  }),
  headline,
  files: ({ files }) => ({ CSV: files.csv, JSON: "result.json" }),
  body: (finished) => h(Groups, { ...finished, action: report.action }),
  hasResult,
};

/** @param {import("../frame.js").PageProps} props */
export const DuplicatesPage = ({ collection }) => useReport(collection, report);

/**
 * The last search's rules are offered again, since tidy follows the newest search.
 * @param {API.DuplicatesRequest} last
 */
function rules({ protect = [], prefer = [], where = [] }) {
  /** @type {(name: string, lines: string[], placeholder: string) => Child} */
  const list = (name, lines, placeholder) =>
    el("textarea", { name, placeholder, rows: 2, defaultValue: lines.join("\n"), autocapitalize: "none" });
  const inForce = protect.length + prefer.length + where.length;
  return el(
    "details.rules",
    el("summary.button", "Rules", inForce > 0 && el("span.badge", inForce)),
    el(
      "div.panel.stack",
      field(
        "Protect",
        list("protect", protect, "originals/"),
        "Keys that start with one of these lines are never removable.",
      ),
      field(
        "Prefer",
        list("prefer", prefer, "sorted/"),
        "These are kept before others, unless another file is better.",
      ),
      field("Only images with", list("where", where, "taken>=2020"), "One condition a line."),
    ),
  );
}

/** @param {API.DuplicatesResult} result */
function headline({ match, against, images, already_there: there, groups, copies, copy_bytes: freed }) {
  return {
    Groups: number(groups.length),
    // A result of 0.1.0 has no match, and its copies are not all removable.
    "Already there": match && against && `${number(there)} of ${number(images)}`,
    Removable: match && number(copies),
    "Space to free": match && bytes(freed),
  };
}

/**
 * A collection that is made again under an old name starts with no result.
 * @type {(collection: string, signal: AbortSignal) => Promise<boolean>}
 */
function hasResult(collection, signal) {
  return getDuplicatesStatus(collection, "", signal).then(
    () => true,
    (error) => Problem.from(error).status !== 404,
  );
}
