import { h } from "../dom.js";
import { number, percent } from "../format.js";
import { lineChart, seriesStyle } from "../parts/chart.js";
import { checkbox, chosenMethods } from "../parts/form.js";
import { gradually } from "../parts/gradual.js";
import { report } from "../parts/report.js";
import { row, table } from "../parts/table.js";

export function evaluationPage(query, collection) {
  return report(query, collection, {
    kind: "evaluation", route: "evaluations", action: "Evaluate",
    invitation: ["Which method suits these images?", "If each folder holds one kind of picture, this measures how well each method finds the rest of an image's folder."],
    fields: ({ methods = collection.searchable.slice(0, 1) }) => h("div.segments", { role: "group", "aria-label": "Methods" },
      collection.searchable.map((name) => h("label", checkbox("methods", name, methods.includes(name) || methods.includes("all")), name))),
    request: (data) => ({ methods: chosenMethods(data) }),
    headline: ({ queries, classes }) => ({ Queries: number(queries), Classes: number(classes.length) }),
    files: (files) => ({ Plot: files.precision_recall, JSON: "result.json" }),
    draw,
  });
}

function draw(result) {
  const methods = result.methods.toSorted((a, b) => b.map - a.map);
  const [best] = methods;
  const series = (sharesOf) => methods.map((m) => ({ name: m.method, shares: sharesOf(m) }));
  const meter = (share) => h("span.measure", h("span.meter", { style: { "--share": percent(share) } }), percent(share));
  const [body, more] = gradually(h("tbody"), [...best.classes.keys()], 50, (i) =>
    row(h("bdi", best.classes[i].class), number(best.classes[i].queries), ...methods.map((m) => percent(m.classes[i].map))));
  return [
    h("ul.legend", methods.map((m, i) => h("li.series", { style: seriesStyle(i) }, m.method))),
    h("div.charts",
      lineChart("Precision by recall", "Recall", best.curve.map((_, i) => `${10 * i}%`), series((m) => m.curve)),
      lineChart("Precision by depth", "Matches looked at", best.at_k.map(({ k }) => k), series((m) => m.at_k.map(({ precision }) => precision)))),
    table("Methods", ["Method", "Mean average precision", "Precision at 20"],
      h("tbody", methods.map((m) => row(m.method, meter(m.map), meter(m.precision_at_20))))),
    h("h2", "Mean average precision by class"),
    table("Classes", ["Class", "Queries", ...methods.map((m) => m.method)], body), more,
  ];
}
