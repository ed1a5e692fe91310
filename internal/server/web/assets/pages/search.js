import { allMethods, search } from "../api.js";
import { h } from "../dom.js";
import { folderOf } from "../format.js";
import { imagesLink, searchLink } from "../links.js";
import { field, form, select } from "../parts/form.js";
import { icon } from "../parts/icon.js";
import { matchColumn } from "../parts/matches.js";
import { notice } from "../parts/notice.js";
import { keyText, largeSide, picture, thumbnail } from "../parts/picture.js";
import { regionPicker } from "../parts/region.js";
import { base64, uploadButton, uploadOf } from "../parts/upload.js";
import { adjust } from "../router.js";

const batch = 24;

// The query string holds the whole search, so that it can be shared and gone back to.
export async function searchPage(query, collection) {
  const state = { ...Object.fromEntries(query), like: query.getAll("like"), unlike: query.getAll("unlike") };
  if (!state.key && !uploadOf(state.upload)) {
    return notice("Choose an image to search with", "Drop or paste one anywhere on this page. Your own images are not kept, so a reload forgets them.",
      uploadButton(), h("a.button", { href: imagesLink(collection.name) }, "Browse the images"));
  }
  const [view, methods] = await Promise.all([viewOf(collection, state), allMethods()]);
  const chosen = new Set([state.method || collection.searchable[0], state.versus].filter(Boolean));
  const outcomes = await Promise.all([...chosen].map((method) => ask(view, method, methods)));
  return h("div.search",
    sidebar(view, methods, [...chosen]),
    h("div.stack",
      h("div.columns", outcomes.map((outcome, i) => matchColumn(view, outcome, outcomes[1 - i]))),
      outcomes.some(({ answer }) => answer?.matches.length === view.query.k) &&
        h("button.button.more", { id: "more", onclick: () => view.change({ k: view.query.k + 2 * batch }) }, "Show more")));
}

// A view is a search: its state in the query string, the API's form of it, and its picture.
async function viewOf(collection, state) {
  const upload = !state.key && uploadOf(state.upload);
  const region = state.region?.split(",").map(Number);
  const examples = (keys) => keys.map((key) => ({ key }));
  return {
    collection, state, region,
    query: {
      ...(upload ? { image: await base64(upload.file) } : { key: state.key }),
      region: region && { x: region[0], y: region[1], width: region[2], height: region[3] },
      like: examples(state.like), unlike: examples(state.unlike), prefix: state.prefix, k: Number(state.k) || batch,
    },
    title: upload ? upload.file.name : state.key,
    picture: () => upload ? picture(upload.url, upload.file.name, "This browser cannot show the file.") : thumbnail(collection.name, state.key, largeSide),
    change: (changes) => adjust(searchLink(collection.name, { ...state, ...changes })),
  };
}

async function ask({ collection, query }, method, methods) {
  if (methods.some(({ name }) => name === method) && !collection.searchable.includes(method)) return { method };
  return search(collection.name, { ...query, method }).then((answer) => ({ method, answer }), (error) => ({ method, error }));
}

function sidebar(view, methods, [method, versus]) {
  const { collection, state, change } = view;
  const options = methods.map(({ name }) => [name, collection.searchable.includes(name) ? name : `${name} (not indexed)`]);
  const chooser = (id, options, chosen) => select({ id, onchange: (event) => change({ [id]: event.target.value }) }, options, chosen);
  const summaryOf = (chosen) => methods.find(({ name }) => name === chosen)?.summary;
  const [picker, help] = regionPicker(view.picture(), view.region, (region) => change({ region: region?.join(",") }));
  return h("aside.query", { "aria-label": "Query" },
    h("div",
      picker, h("h2", keyText(view.title)), help,
      h("div.actions",
        view.region && h("button.button", { onclick: () => change({ region: null }) }, "Use the whole image"))),
    marked(view, "like", "More like"),
    marked(view, "unlike", "Less like"),
    h("div.choices",
      field("Method", chooser("method", options, method), summaryOf(method)),
      field("Side by side with", chooser("versus", [["", "None"], ...options.filter(([name]) => name !== method)], versus), summaryOf(versus)),
      form("within", (data) => change({ prefix: data.get("prefix") }),
        field("Only keys that start with", h("input", {
          id: "prefix", name: "prefix", type: "search", value: state.prefix, autocapitalize: "none", placeholder: folderOf(view.title) && `Such as ${folderOf(view.title)}`,
        })))));
}

function marked({ collection, state, change }, list, label) {
  return state[list].length > 0 && h(`section.marked.${list}`, h("h3", label), state[list].map((key) =>
    h("button.mount", { title: `Forget ${key}`, "aria-label": `Forget ${key}`, onclick: () => change({ [list]: state[list].filter((other) => other !== key) }) },
      thumbnail(collection.name, key), icon("close"))));
}
