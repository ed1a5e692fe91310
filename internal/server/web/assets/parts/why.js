import { send } from "../api.js";
import { h, replace } from "../dom.js";
import { capitalised, percent, score } from "../format.js";
import { link } from "../links.js";
import { openDialog } from "./dialog.js";
import { flowGraphs } from "./flow.js";
import { field, select } from "./form.js";
import { grid } from "./grid.js";
import { histograms } from "./histograms.js";
import { failure } from "./notice.js";
import { overlaidPair } from "./overlay.js";
import { keyText, largeSide, searchable, thumbnail } from "./picture.js";

// openWhy explains a match of the search in view, by any indexed method.
export function openWhy(view, listedBy, key, listedScore) {
  const { name, searchable: methods } = view.collection;
  const body = h("div.stack");
  const chooser = select({ onchange: () => explain(chooser.value) }, methods, listedBy);
  const verdict = h("div.verdict", { role: "status" });

  function show(explanation) {
    const { overlays = [], parts, histograms: colours, flow_graph: branches, shared_neighbours: neighbours } = explanation;
    replace(body,
      overlaidPair([
        { picture: view.picture(), caption: ["Query ", keyText(view.title)], region: view.region },
        { picture: thumbnail(name, key, largeSide), caption: ["Match ", keyText(key)] },
      ], overlays),
      parts && section("Likeness by part", partBars(parts)),
      colours && section("Colours", histograms(colours)),
      branches && section("Flow graphs", flowGraphs(branches)),
      neighbours && section("Neighbours of both", grid("small", neighbours.map((key) => h("li", searchable(name, key, { method: chooser.value }))))));
  }

  async function explain(method) {
    body.ariaBusy = true;
    const outcome = await send("POST", link(`/v1/collections/${name}/explain`, { match: key }), { ...view.query, method }).catch((error) => error);
    if (method !== chooser.value) return;
    body.ariaBusy = false;
    if (outcome instanceof Error) {
      replace(verdict);
      return replace(body, failure("The match cannot be explained", outcome, h("button.button", { onclick: () => explain(method) }, "Try again")));
    }
    const reranked = method === listedBy && score(listedScore) !== score(outcome.score);
    replace(verdict, h("strong", !outcome.exact && "≈", score(outcome.score)), h("p", outcome.summary,
      reranked && h("span.muted", ` That is the pair alone. The search, which also weighs other images, gave it ${score(listedScore)}.`)));
    show(outcome);
  }

  show({});
  openDialog("Why they match", h("div.stack", h("div.bar", verdict, field("As seen by", chooser)), body), "why");
  explain(listedBy);
}

const section = (title, content) => h("section", h("h3", title), content);

function partBars(parts) {
  return h("dl.parts", parts.map((part) => h("div",
    h("dt", capitalised(part.name.replaceAll("_", " "))), h("dd", score(part.score)), h("dd.meter", { style: { "--share": percent(part.score) } }))));
}
