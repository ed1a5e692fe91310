import { h } from "preact";
import { number } from "../../core/format.js";
import { field, select, textOf } from "../../parts/form.js";
import { notice } from "../../parts/notice.js";
import { againstField, changesSince, outOfDate, useReport } from "../../parts/report.js";
import { HeatMap } from "./heatmap.js";

/** @type {import("../../parts/report.js").Report<API.MatrixRequest, API.MatrixResult>} */
const report = {
  kind: "matrix",
  route: "matrices",
  action: "Compute the matrix",
  invitation: [
    "Compare everything with everything",
    "Scores every pair of images, draws the scores as a heat map, and exports them for NumPy or a spreadsheet.",
  ],
  fields: (last, collection, others) => [
    field("Method", select("method", collection.searchable, last.method)),
    againstField(others, last.against),
    field(
      "Keep",
      select(
        "top",
        [
          ["0", "Every pair"],
          ["10", "The best 10 of each"],
          ["100", "The best 100 of each"],
        ],
        String(last.top),
      ),
    ),
    field(
      "Format",
      select(
        "format",
        [
          ["npy", "NumPy"],
          ["csv", "CSV"],
        ],
        last.format,
      ),
    ),
  ],
  request: (data) => ({
    method: textOf(data, "method"),
    against: textOf(data, "against"),
    top: Number(textOf(data, "top")),
    format: textOf(data, "format") === "csv" ? "csv" : "npy",
  }),
  headline: ({ rows, columns, top, estimated }) => ({
    Scores: `${number(rows)} × ${number(top ?? columns)}`,
    Estimated: estimated > 0 && number(estimated),
  }),
  files: ({ files }) => ({
    Scores: files.matrix,
    Neighbours: files.neighbours,
    Keys: files.keys,
    "Column keys": files.column_keys,
  }),
  body: (finished) => [
    outOfDate(changesSince(finished), report.action),
    finished.result.files.heat_map
      ? h(HeatMap, { job: finished.job, result: finished.result })
      : notice("The best matches are ready", "Download them above. A heat map needs every pair."),
  ],
};

/** @param {import("../frame.js").PageProps} props */
export const MatrixPage = ({ collection }) => useReport(collection, report);
