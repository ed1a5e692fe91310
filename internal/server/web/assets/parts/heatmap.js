import { h, replace, setStyle } from "../dom.js";
import { folderOf, percent, score } from "../format.js";
import { arrows } from "./grid.js";
import { keyText, searchable } from "./picture.js";

// A folder is named beside the map if its rows have room for a line of text.
const labelledShare = 0.025;

// heatMap shows a matrix's picture, and beside it the pair of images at a chosen cell.
// Its axes are the rows and the columns, each a collection's name and keys. compare,
// if it is given, scores two keys.
export function heatMap(src, axes, compare) {
  const verdict = h("div.verdict", { role: "status" });
  const cursor = h("div.cursor");
  const pair = h("ul.chosen", { "aria-live": "polite" });
  const map = h("div.map", { tabindex: 0, role: "application", "aria-label": "Heat map; the arrow keys choose a pair", onclick, onkeydown },
    h("img", { src, alt: "", draggable: "false" }), cursor);
  const sizes = axes.map(({ keys }) => keys.length);
  let cell;

  function choose(...wanted) {
    cell = wanted.map((at, i) => Math.min(Math.max(Math.floor(at), 0), sizes[i] - 1));
    setStyle(cursor, { top: percent((cell[0] + 0.5) / sizes[0], 2), left: percent((cell[1] + 0.5) / sizes[1], 2) });
    replace(pair, axes.map(({ name, keys }, i) =>
      h("li.tile", h("h3", i ? "Column" : "Row"), searchable(name, keys[cell[i]]), keyText(keys[cell[i]]))));
    if (compare) showScore(cell);
  }

  async function showScore(asked) {
    const outcome = await compare(...axes.map(({ keys }, i) => keys[asked[i]])).catch(() => null); // an image may be gone by now
    if (asked === cell) replace(verdict, outcome && [h("strong", score(outcome.score)), h("span.muted", `by ${outcome.method}`)]);
  }

  function onclick(event) {
    const { left, top, width, height } = map.getBoundingClientRect();
    choose(((event.clientY - top) / height) * sizes[0], ((event.clientX - left) / width) * sizes[1]);
  }

  function onkeydown(event) {
    if (!arrows[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [across, down] = arrows[event.key];
    const stride = (i) => (event.shiftKey ? Math.ceil(sizes[i] / 20) : 1);
    choose(cell[0] + down * stride(0), cell[1] + across * stride(1));
  }

  choose(sizes[0] * 0.53, sizes[1] * 0.57);
  return h("div.heat.panel",
    h("div.axis", folderLabels(axes[0].keys)), map,
    h("div.stack", compare && verdict, pair, h("p.help", "Images are in key order, and brighter is more alike. Choose a point to see its pair.")));
}

function folderLabels(keys) {
  const folders = keys.map(folderOf);
  const starts = [...folders.keys()].filter((row) => folders[row] !== folders[row - 1]);
  return starts.map((row, i) => {
    const share = ((starts[i + 1] ?? keys.length) - row) / keys.length;
    return share >= labelledShare && h("div", { title: folders[row], style: { top: percent(row / keys.length), height: percent(share) } },
      h("bdi.clipped", folders[row].slice(0, -1)));
  });
}
