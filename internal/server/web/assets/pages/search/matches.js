import { reindex } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { count, number, score } from "../../core/format.js";
import { adjust } from "../../core/history.js";
import { here, imagesLink, parameter } from "../../core/links.js";
import { actionButton } from "../../parts/form.js";
import { grid } from "../../parts/grid.js";
import { icon } from "../../parts/icon.js";
import { hasEnded } from "../../parts/job.js";
import { failure, notice } from "../../parts/notice.js";
import { pathAmong } from "../../parts/path.js";
import { searchable, viewButton } from "../../parts/tile.js";
import { textMethod } from "./search.js";

/**
 * What came of one method: an answer, an error, or that the collection lacks it.
 * @typedef {{ method: string, answer?: API.Answer, error?: Error, missing?: API.MethodInfo }} Outcome
 * @typedef {import("./page.js").SearchView} SearchView
 */

/**
 * @param {SearchView} view
 * @param {Outcome} outcome
 * @param {Outcome} [rival] The one beside it.
 */
export function matchColumn(view, { method, answer, error, missing }, rival) {
  if (missing) return offerMethod(view, missing);
  if (!answer) return failure(rival ? `${method} cannot answer` : "This search cannot be made", error?.message ?? "");
  if (answer.matches.length === 0) {
    const isFiltered = view.search.prefix !== "" || view.search.where.length > 0;
    return notice(
      "No matches",
      isFiltered ? "No other image passes the filters." : "The collection has no other image. Add some, and reindex.",
    );
  }
  const rivalKeys = rival?.answer && new Set(rival.answer.matches.map((match) => match.key));
  const keys = [view.search.key, ...answer.matches.map((match) => match.key)];
  const inBoth = answer.matches.filter((match) => rivalKeys?.has(match.key)).length;
  return el(
    "section.column",
    { "aria-label": `Matches by ${method}` },
    el(
      "header.bar",
      el("h2", rival ? method : "Look-alikes"),
      el(
        "span.muted",
        count(answer.matches.length, "match", "matches"),
        rival ? rivalKeys && `, ${number(inBoth)} in both` : ` by ${method}`,
        answer.shortlist && `, from the ${number(answer.shortlist.size)} best by ${answer.shortlist.method}`,
      ),
      !rival && el("span.muted.end.roomy", "Choose a score to see why"),
    ),
    grid(
      "matches",
      answer.matches.map((match, rank) =>
        tile(view, method, match, {
          rank,
          path: pathAmong(match.key, keys),
          isOnlyHere: rivalKeys?.has(match.key) === false,
        }),
      ),
    ),
  );
}

/** @type {(view: SearchView, method: API.MethodInfo) => Child} */
function offerMethod({ collection, indexJob, refresh, search }, { name, summary }) {
  const needsIt = search.text && name === textMethod;
  return notice(
    needsIt ? `Searching by words needs the method ${name}` : `${name} is not indexed`,
    `${summary} Adding it reads every image once more. The other methods keep working meanwhile.`,
    (!indexJob || hasEnded(indexJob)) &&
      actionButton(`Add ${name}`, () => reindex(collection.name, { methods: [name] }).then(refresh), {
        class: "primary",
      }),
    needsIt &&
      el("a.button", { href: imagesLink(collection.name, { contains: search.text }) }, "Find files by this name"),
  );
}

/** @type {(view: SearchView, method: string, match: API.Match, place: { rank: number, path: Child, isOnlyHere: boolean }) => Child} */
function tile({ collection, search }, method, { key, score: value, estimated }, { rank, path, isOnlyHere }) {
  const image = { collection: collection.name, key };
  const isMarked = search.like.includes(key) || search.unlike.includes(key);

  /** @type {(list: "like" | "unlike", title: string, symbol: "plus" | "minus") => Child} */
  const mark = (list, title, symbol) =>
    el(
      "button.tool",
      {
        id: `${list}-${method}-${rank}`, // by rank, so that the focus stays in its place when the list changes
        title,
        "aria-label": `${title}: ${key}`,
        // By the second click of a double one, another match may lie under the pointer.
        onClick: (event) => event.detail < 2 && !isMarked && adjust(here({ [list]: [...search[list], key] })),
      },
      icon(symbol),
    );

  const why = {
    href: here({ why: key, by: method }),
    "data-move": "dialog",
    title: estimated ? "An estimate. See why it matched" : "See why it matched",
  };
  return el(
    "li.tile",
    { key, class: isMarked ? "leaving" : undefined },
    searchable(image, {
      method: parameter("method"),
      versus: parameter("versus"),
      prefix: search.prefix,
      where: search.where,
    }),
    isOnlyHere && el("span.flag", "Only here"),
    el(
      "div.marks",
      viewButton(image),
      mark("like", "More like this", "plus"),
      mark("unlike", "Less like this", "minus"),
    ),
    el("div.caption", path, el("a.score", why, estimated && "≈", score(value), icon("info"))),
  );
}
