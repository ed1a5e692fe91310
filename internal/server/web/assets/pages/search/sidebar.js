import { h } from "preact";
import { el } from "../../core/dom.js";
import { folderOf } from "../../core/format.js";
import { go } from "../../core/history.js";
import { here, viewerLink } from "../../core/links.js";
import { conditionField, conditions, TextFilter } from "../../parts/filter.js";
import { foldedOnPhone } from "../../parts/folded.js";
import { chooser, field } from "../../parts/form.js";
import { icon } from "../../parts/icon.js";
import { wholePath } from "../../parts/path.js";
import { thumbnail } from "../../parts/picture.js";
import { RegionPicker } from "./region.js";
import { spellRegion } from "./search.js";

/** @typedef {import("./page.js").SearchView} SearchView */

/** @param {SearchView} view */
export function sidebar(view) {
  return el(
    "aside.query",
    { "aria-label": "Query" },
    example(view),
    marked(view, "like", "More like"),
    marked(view, "unlike", "Less like"),
    foldedOnPhone(["Method and filters", view.search.prefix && " · some keys only"], options(view)),
    conditions(),
  );
}

/** @param {SearchView} view */
function example({ collection, search: { key, text, title, region }, picture }) {
  if (text) return el("h2.words", el("q", text));
  return h(RegionPicker, {
    key: title,
    picture,
    region,
    caption: el("h2", wholePath(title)),
    buttons:
      key && el("a.button", { href: viewerLink({ collection: collection.name, key }), "data-move": "dialog" }, "View"),
    choose: (chosen) => go(here({ region: chosen && spellRegion(chosen), k: null })),
  });
}

/** @type {(view: SearchView, list: "like" | "unlike", heading: string) => Child} */
function marked({ collection, search }, list, heading) {
  const keys = search[list];
  // IDs go by place, so that the focus passes to the example that moves into it.
  return (
    keys.length > 0 &&
    el(
      "section.marked",
      { class: list },
      el("h3", heading),
      keys.map((key, place) =>
        el(
          "a.mount",
          {
            key,
            id: `${list}-example-${keys.length - place}`,
            title: `Forget ${key}`,
            "aria-label": `Forget ${key}`,
            href: here({ [list]: keys.filter((other) => other !== key) }),
            "data-move": "adjust",
          },
          thumbnail({ collection: collection.name, key }),
          icon("close"),
        ),
      ),
    )
  );
}

/** @param {SearchView} view */
function options({ collection, catalogue, search: { key, methods } }) {
  const [method, versus = ""] = methods;
  const names = new Set([...collection.searchable, ...catalogue.methods.map(({ name }) => name)]);
  /** @type {[string, string][]} */
  const choices = [...names].map((name) => [
    name,
    collection.searchable.includes(name) ? name : `${name} (not indexed)`,
  ]);
  /** @type {(label: string, id: string, offered: [string, string][], chosen: string) => Child} */
  const methodField = (label, id, offered, chosen) =>
    field(
      label,
      chooser(id, offered, chosen, (name) => go(here({ [id]: name, k: null }))),
      catalogue.methods.find(({ name }) => name === chosen)?.summary,
    );
  const label = "Only keys that start with";
  return el(
    "div.choices",
    methodField("Method", "method", choices, method),
    methodField("Side by side with", "versus", [["", "None"], ...choices.filter(([name]) => name !== method)], versus),
    field(label, h(TextFilter, { name: "prefix", label, placeholder: folderOf(key) && `Such as ${folderOf(key)}` })),
    field("Only images with", conditionField()),
  );
}
