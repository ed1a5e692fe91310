import { h } from "preact";
import { useState } from "preact/hooks";
import { explain } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { label, percent, score } from "../../core/format.js";
import { closeDialog } from "../../core/history.js";
import { parameter } from "../../core/links.js";
import { useLoad } from "../../core/load.js";
import { Dialog } from "../../parts/dialog.js";
import { chooser, field } from "../../parts/form.js";
import { grid } from "../../parts/grid.js";
import { whenLoaded } from "../../parts/notice.js";
import { shortPath } from "../../parts/path.js";
import { sides, thumbnail } from "../../parts/picture.js";
import { searchable } from "../../parts/tile.js";
import { flowGraphs } from "./flow.js";
import { histograms } from "./histograms.js";
import { OverlaidPair } from "./overlay.js";
import { queryOf } from "./search.js";

/** @typedef {{ view: import("./page.js").SearchView, outcomes: import("./matches.js").Outcome[], match: string }} Props */

/**
 * Explains the match that the address names.
 * @type {(view: Props["view"], outcomes: Props["outcomes"]) => Child}
 */
export function whyDialog(view, outcomes) {
  const match = parameter("why");
  const close = () => closeDialog(["why", "by"]);
  return (
    match &&
    h(Dialog, { key: match, title: "Why they match", class: "why", content: h(Why, { view, outcomes, match }), close })
  );
}

/** @param {Props} props */
function Why({ view: { collection, search, picture }, outcomes, match }) {
  const [method, setMethod] = useState(parameter("by") || search.methods[0]);
  const loaded = useLoad(
    async (signal) => explain(collection.name, { ...(await queryOf(search)), method }, match, signal),
    [method],
  );
  const explanation = loaded.value;
  const listed = outcomes
    .find((outcome) => outcome.method === explanation?.method)
    ?.answer?.matches.find(({ key }) => key === match);
  const pictures = [
    {
      picture: picture || el("q.words", search.text),
      caption: ["Query ", !search.text && shortPath(search.title)],
      region: search.region,
    },
    {
      picture: thumbnail({ collection: collection.name, key: match }, sides.large),
      caption: ["Match ", shortPath(match)],
    },
  ];
  return el(
    "div.stack",
    { "aria-busy": loaded.loading },
    el(
      "div.bar",
      el(
        "div.verdict",
        { role: "status" },
        explanation && [
          el("strong", !explanation.exact && "≈", score((listed ?? explanation).score)),
          el("p", explanation.plain),
        ],
      ),
      field("As seen by", chooser("explainer", collection.searchable, method, setMethod)),
    ),
    h(OverlaidPair, { key: explanation?.method, pictures, overlays: explanation?.overlays ?? [] }),
    whenLoaded(loaded, (value) => evidence(collection.name, value, listed)),
  );
}

/** @type {(collection: string, explanation: API.ExplainedMatch, listed?: API.Match) => Child} */
function evidence(collection, explanation, listed) {
  const {
    method,
    summary,
    parts,
    histograms: colours,
    flow_graph: branches,
    shared_neighbours: neighbours,
  } = explanation;
  const alone = score(explanation.score);
  return [
    colours && section("Colours", histograms(colours)),
    neighbours &&
      section(
        "Both look like these",
        grid(
          "small",
          neighbours.map((key) => el("li", { key }, searchable({ collection, key }, { method }))),
        ),
      ),
    section(
      "In the method's terms",
      el(
        "div.stack",
        el(
          "p.muted",
          summary,
          listed &&
            score(listed.score) !== alone &&
            ` The pair alone scores ${alone}; the search also weighs other images.`,
        ),
        parts && partBars(parts),
        branches && flowGraphs(branches),
      ),
    ),
  ];
}

/** @type {(title: string, content: Child) => Child} */
const section = (title, content) => el("section", el("h3", title), content);

/** @param {API.Part[]} parts */
const partBars = (parts) =>
  el(
    "dl.parts",
    parts.map((part) =>
      el(
        "div",
        el("dt", label(part.name)),
        el("dd", score(part.score)),
        el("dd.meter", { style: { "--share": percent(part.score) } }),
      ),
    ),
  );
