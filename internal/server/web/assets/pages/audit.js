import { el } from "../core/dom.js";
import { count, label, number } from "../core/format.js";
import { adjust } from "../core/history.js";
import { here, parameter } from "../core/links.js";
import { foldedOnPhone } from "../parts/folded.js";
import { checkbox, field, segments, select, textOf } from "../parts/form.js";
import { gradually } from "../parts/gradual.js";
import { grid } from "../parts/grid.js";
import { notice, warning } from "../parts/notice.js";
import { shortPath, wholePath } from "../parts/path.js";
import { thumbnail } from "../parts/picture.js";
import { changesSince, outOfDate, useReport } from "../parts/report.js";
import { viewable } from "../parts/tile.js";

/** @type {Record<API.Finding["kind"], string>} */
const meanings = {
  blurry: "These have no sharp detail anywhere.",
  dark: "These are almost black.",
  bright: "These are almost white.",
  blank: "These show nothing.",
  tiny: "These have very few pixels.",
  outlier: "These are unlike every other image.",
  mislabelled: "The images most like these have another label.",
  conflicting_labels: "A copy of each of these has another label.",
};

/** @type {import("../parts/report.js").Report<API.AuditRequest, API.AuditResult>} */
const report = {
  kind: "audit",
  route: "audits",
  action: "Audit",
  invitation: [
    "Look for faults",
    "Finds blurry, dark and blank pictures, outliers and wrong labels, and sorts the images into clusters.",
  ],
  fields: (last, collection) => [
    field("Method", select("method", [["", "The best indexed"], ...collection.searchable], last.method)),
    checkbox("Folders are labels", { name: "folders", defaultChecked: last.labels?.folders }),
  ],
  request: (data) => ({ method: textOf(data, "method"), labels: data.has("folders") ? { folders: true } : undefined }),
  headline: ({ images, findings, clusters }) => ({
    Images: number(images),
    Findings: number(findings.length),
    Clusters: number(clusters.length),
  }),
  files: ({ files }) => ({ CSV: files.csv, JSON: "result.json" }),
  body: (finished) => [
    outOfDate(changesSince(finished), report.action),
    finished.result.warnings && foldedOnPhone("How far to trust this", finished.result.warnings.map(warning)),
    galleries(finished.collection.name, finished.result),
  ],
};

/** @param {import("./frame.js").PageProps} props */
export const AuditPage = ({ collection }) => useReport(collection, report);

/** @type {(collection: string, result: API.AuditResult) => Child} */
function galleries(collection, { findings, clusters }) {
  const byKind = Map.groupBy(findings, (finding) => String(finding.kind));
  /** @type {[string, string][]} */
  const choices = [...byKind].map(([kind, found]) => [kind, `${label(kind)} ${number(found.length)}`]);
  if (clusters.length > 0) choices.push(["clusters", `Clusters ${number(clusters.length)}`]);
  if (choices.length === 0) return notice("Nothing was found", "No picture is blurry, dark, bright, blank or tiny.");

  const [shown] = choices.find(([kind]) => kind === parameter("show")) ?? choices[0];
  const found = byKind.get(shown);
  return [
    segments("Show", choices, shown, (show) => adjust(here({ show, cluster: null }))),
    found ? findingGallery(collection, found) : clusterGallery(collection, clusters),
  ];
}

/** @type {(collection: string, findings: API.Finding[]) => Child} */
function findingGallery(collection, findings) {
  const [{ kind }] = findings;
  const [shown, more] = gradually(kind, findings, 60);
  return [
    el("p.muted", `${meanings[kind]} The clearest cases come first.`),
    grid(
      "gallery",
      shown.map(({ key, label: own, likely_label: likely, copy_key: copy, copy_label: other }) =>
        el(
          "li.tile",
          { key },
          viewable({ collection, key }),
          wholePath(key),
          likely && el("small", "Labelled ", el("bdi", own), ", and looks like ", el("b", el("bdi", likely))),
          copy &&
            el(
              "small",
              "Labelled ",
              el("bdi", own),
              ", but its copy ",
              wholePath(copy),
              " is ",
              el("b", el("bdi", other)),
            ),
        ),
      ),
    ),
    more,
  ];
}

/** @type {(collection: string, clusters: API.Cluster[]) => Child} */
function clusterGallery(collection, clusters) {
  const place = Number(parameter("cluster"));
  const opened = place > 0 && clusters.at(place - 1);
  if (opened) {
    const [shown, more] = gradually(`cluster-${place}`, opened.keys, 60);
    return [
      el(
        "div.bar",
        el("a.button", { href: here({ cluster: null }) }, "All clusters"),
        el("span.muted", `Cluster ${place}: ${count(opened.keys.length, "image")}, the most typical first`),
      ),
      grid(
        "gallery",
        shown.map((key) => el("li.tile", { key }, viewable({ collection, key }), shortPath(key))),
      ),
      more,
    ];
  }
  const [shown, more] = gradually("clusters", clusters, 30);
  const cards = shown.map(({ keys }, i) =>
    el(
      "li",
      el(
        "a.panel.card",
        { href: here({ show: "clusters", cluster: i + 1 }) },
        el(
          "div.cover",
          { "aria-hidden": "true" },
          keys.slice(0, 5).map((key) => thumbnail({ collection, key })),
        ),
        el("p", el("b", `Cluster ${i + 1}`), ` · ${count(keys.length, "image")}`),
      ),
    ),
  );
  return [grid("cards clusters", cards), more];
}
