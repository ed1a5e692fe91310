import { el } from "../../core/dom.js";
import { number, percent } from "../../core/format.js";
import { checkbox, textsOf } from "../../parts/form.js";
import { gradually } from "../../parts/gradual.js";
import { requireMethods } from "../../parts/methods.js";
import { changesSince, outOfDate, useReport } from "../../parts/report.js";
import { lineChart, seriesStyle } from "./chart.js";

/** @type {import("../../parts/report.js").Report<API.EvaluationRequest, API.EvaluationResult>} */
const report = {
  kind: "evaluation",
  route: "evaluations",
  action: "Evaluate",
  invitation: [
    "Which method suits these images?",
    "If each folder holds one kind of picture, this measures how well each method finds the rest of an image's folder.",
  ],
  fields: (last, { searchable }) => {
    const chosen = last.methods ?? searchable.slice(0, 1);
    return el(
      "div.segments",
      { role: "group", "aria-label": "Methods" },
      searchable.map((name) =>
        checkbox(name, {
          name: "methods",
          value: name,
          defaultChecked: chosen.includes(name) || chosen.includes("all"),
        }),
      ),
    );
  },
  request: (data) => ({ methods: requireMethods(textsOf(data, "methods")) }),
  headline: ({ queries, classes }) => ({ Queries: number(queries), Classes: number(classes.length) }),
  files: ({ files }) => ({ Plot: files.precision_recall, JSON: "result.json" }),
  body: (finished) => {
    const methods = finished.result.methods.toSorted((a, b) => b.map - a.map);
    return [outOfDate(changesSince(finished), report.action), charts(methods), tables(methods)];
  },
};

/** @param {import("../frame.js").PageProps} props */
export const EvaluationPage = ({ collection }) => useReport(collection, report);

/** @param {API.MethodEvaluation[]} methods */
function charts(methods) {
  const [{ curve, at_k: cutoffs }] = methods;
  const byRecall = methods.map((m) => ({ name: m.method, shares: m.curve }));
  const byDepth = methods.map((m) => ({ name: m.method, shares: m.at_k.map(({ precision }) => precision) }));
  return [
    el(
      "ul.legend",
      methods.map((m, i) => el("li.series", { style: seriesStyle(i) }, m.method)),
    ),
    el(
      "div.charts",
      lineChart(
        "Precision by recall",
        "Recall",
        curve.map((_, i) => `${10 * i}%`),
        byRecall,
      ),
      lineChart(
        "Precision by depth",
        "Matches looked at",
        cutoffs.map(({ k }) => number(k)),
        byDepth,
      ),
    ),
  ];
}

/** @param {API.MethodEvaluation[]} methods */
function tables(methods) {
  /** @param {number} share */
  const meter = (share) =>
    el("span.measure", el("span.meter", { style: { "--share": percent(share) } }), percent(share));
  const [classes, more] = gradually("classes", methods[0].classes, 50);
  return [
    table(
      "Methods",
      ["Method", "Mean average precision", "Precision at 20"],
      methods.map((m) => [m.method, meter(m.map), meter(m.precision_at_20)]),
    ),
    el("h2", "Mean average precision by class"),
    table(
      "Classes",
      ["Class", "Queries", ...methods.map((m) => m.method)],
      classes.map((one, i) => [
        el("bdi", one.class),
        number(one.queries),
        ...methods.map((m) => percent(m.classes[i].map)),
      ]),
    ),
    more,
  ];
}

/**
 * Scrolls by itself where it is wider than the screen.
 * @type {(label: string, headings: string[], rows: Child[][]) => Child}
 */
function table(label, headings, rows) {
  return el(
    "div.panel.table",
    { role: "region", "aria-label": label, tabIndex: 0 },
    el(
      "table",
      el(
        "thead",
        el(
          "tr",
          headings.map((heading) => el("th", { scope: "col" }, heading)),
        ),
      ),
      el(
        "tbody",
        rows.map(([heading, ...cells]) =>
          el(
            "tr",
            el("th", { scope: "row" }, heading),
            cells.map((cell) => el("td", cell)),
          ),
        ),
      ),
    ),
  );
}
