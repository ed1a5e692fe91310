import { h } from "../dom.js";
import { count, number, score } from "../format.js";
import { indexButton } from "./frame.js";
import { grid } from "./grid.js";
import { icon } from "./icon.js";
import { failure, notice } from "./notice.js";
import { keyText, searchable } from "./picture.js";
import { openWhy } from "./why.js";

// matchColumn shows one method's outcome: an answer, an error, or neither if the
// collection lacks the method. rival is the outcome beside it, if there is one.
export function matchColumn(view, outcome, rival) {
  const { method, answer, error } = outcome;
  const { name } = view.collection;
  if (error) return failure(`The search with ${method} failed`, error, h("a.button", { href: `/collections/${name}` }, "Browse the images"));
  if (!answer) {
    return notice(`${method} is not indexed`, "Adding it reads every image once more. The other methods keep working meanwhile.",
      indexButton(name, `Add ${method}`, { methods: [method] }));
  }
  if (answer.matches.length === 0) {
    return notice("No matches", view.state.prefix ? "No other image's key starts with that. Shorten it, or clear it." : "The collection has no other image. Add some, and reindex.");
  }
  const rivalKeys = new Set(rival?.answer?.matches.map((match) => match.key));
  const inBoth = answer.matches.filter((match) => rivalKeys.has(match.key)).length;
  return h("section.column", { "aria-label": `Matches by ${method}` },
    h("header.bar",
      h("h2", rival ? method : "Look-alikes"),
      h("span.muted", count(answer.matches.length, "match", "matches"),
        rival ? rival.answer && `, ${number(inBoth)} in both` : ` by ${method}`,
        answer.shortlist && `, from the ${number(answer.shortlist.size)} best by ${answer.shortlist.method}`),
      !rival && h("span.muted.end.roomy", "Choose a score to see why")),
    grid("matches", answer.matches.map((match, rank) => tile(view, method, match, rank, rival?.answer && !rivalKeys.has(match.key)))));
}

function tile(view, method, { key, score: value, estimated }, rank, onlyHere) {
  const { state } = view;
  // Ids go by rank, so that the focus stays in its place when the list changes.
  const mark = (list, label, symbol) => h("button.tool", {
    id: `${list}-${method}-${rank}`, title: label, "aria-label": `${label}: ${key}`, onclick: () => view.change({ [list]: [...state[list], key] }),
  }, icon(symbol));
  return h("li.tile",
    searchable(view.collection.name, key, { method: state.method, versus: state.versus, prefix: state.prefix }),
    onlyHere && h("span.flag", "Only here"),
    h("div.marks", mark("like", "More like this", "plus"), mark("unlike", "Less like this", "minus")),
    h("div.caption", keyText(key), h("button.score", {
      title: estimated ? "An estimate. See why it matched" : "See why it matched", onclick: () => openWhy(view, method, key, value),
    }, estimated && "≈", score(value), icon("info"))));
}
