import { useState } from "preact/hooks";
import { getResult } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { folderOf, percent, score } from "../../core/format.js";
import { arrowOf, clamp, pointIn } from "../../core/geometry.js";
import { fetchFile } from "../../core/http.js";
import { resultLink } from "../../core/links.js";
import { useLoad } from "../../core/load.js";
import { whenLoaded } from "../../parts/notice.js";
import { shortPath } from "../../parts/path.js";
import { searchable, viewButton } from "../../parts/tile.js";

/** The most points along a side of the map. Beyond that, several images share one. */
const mostPoints = 1024;

/** A folder is named beside the map if its rows have room for a line of text. */
const labelledShare = 0.025;

/**
 * Shows a matrix's picture, and beside it the pair of images at a chosen point.
 * @param {{ job: API.Job, result: API.MatrixResult }} props
 */
export function HeatMap({ job, result }) {
  const size = { x: Math.min(result.columns, mostPoints), y: Math.min(result.rows, mostPoints) };
  const [at, setPoint] = useState({ x: Math.floor(0.57 * size.x), y: Math.floor(0.53 * size.y) });
  /** @type {(x: number, y: number) => void} */
  const choose = (x, y) => setPoint({ x: clamp(Math.floor(x), 0, size.x - 1), y: clamp(Math.floor(y), 0, size.y - 1) });

  const map = el(
    "div.map",
    {
      id: "map",
      tabIndex: 0,
      role: "application",
      "aria-label": "Heat map; the arrow keys choose a pair",
      onClick: (event) => {
        const { x, y } = pointIn(event, event.currentTarget);
        choose(x * size.x, y * size.y);
      },
      onKeyDown: (event) => {
        const arrow = arrowOf(event);
        if (!arrow) return;
        event.preventDefault();
        /** @param {number} points */
        const stride = (points) => (event.shiftKey ? Math.ceil(points / 20) : 1);
        choose(at.x + arrow.x * stride(size.x), at.y + arrow.y * stride(size.y));
      },
    },
    el("img", { src: resultLink(job, result.files.heat_map), alt: "", draggable: false }),
    el("div.cursor", { style: { left: percent((at.x + 0.5) / size.x, 2), top: percent((at.y + 0.5) / size.y, 2) } }),
  );

  const loaded = useLoad((signal) => readFiles(job, result.files, size.x * size.y, signal), [job.id]);
  return whenLoaded(loaded, ({ rowKeys, columnKeys, scores }) =>
    el(
      "div.heat.panel",
      el("div.axis", folderLabels(rowKeys)),
      map,
      result.heat_scale && colourScale(result.heat_scale),
      el(
        "div.stack",
        { "aria-live": "polite" },
        scores &&
          el("div.verdict", el("strong", score(scores[at.y * size.x + at.x])), el("span.muted", `by ${result.method}`)),
        el(
          "ul.chosen",
          chosenTile("Row", { collection: job.collection, key: rowKeys[Math.floor((at.y * result.rows) / size.y)] }),
          chosenTile("Column", {
            collection: result.against ?? job.collection,
            key: columnKeys[Math.floor((at.x * result.columns) / size.x)],
          }),
        ),
        el("p.help", "Images are in key order. Choose a point to see its pair."),
      ),
    ),
  );
}

/**
 * @param {API.Job} job
 * @param {API.MatrixFiles} files
 * @param {number} points
 * @param {AbortSignal} signal
 */
async function readFiles(job, files, points, signal) {
  /** @type {string[]} */
  const rowKeys = await getResult(job, files.keys, signal);
  /** @type {string[]} */
  const columnKeys = files.column_keys ? await getResult(job, files.column_keys, signal) : rowKeys;
  if (!files.heat_scores) return { rowKeys, columnKeys };
  const file = await fetchFile(resultLink(job, files.heat_scores), { signal });
  const scores = new Float32Array(await file.slice(-points * Float32Array.BYTES_PER_ELEMENT).arrayBuffer()); // they end a .npy file
  return { rowKeys, columnKeys, scores };
}

/** @type {(heading: string, image: ImageName) => Child} */
const chosenTile = (heading, image) =>
  el(
    "li",
    el("h3", heading),
    el("div.tile", searchable(image), el("div.marks", viewButton(image)), shortPath(image.key)),
  );

/** @param {API.HeatScale} scale */
const colourScale = ({ low, high, colours }) =>
  el(
    "div.scale",
    score(low),
    el("span", { style: { background: `linear-gradient(90deg, ${colours.join(", ")})` } }),
    score(high),
  );

/** @param {string[]} keys */
function folderLabels(keys) {
  const folders = keys.map(folderOf);
  const starts = [...folders.keys()].filter((row) => folders[row] !== folders[row - 1]);
  return starts.flatMap((row, i) => {
    const share = ((starts[i + 1] ?? keys.length) - row) / keys.length;
    const style = { top: percent(row / keys.length), height: percent(share) };
    return share < labelledShare
      ? []
      : el("div", { title: folders[row], style }, el("bdi.clipped", folders[row].slice(0, -1)));
  });
}
