import { h } from "preact";
import { getMethods, preview, search } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { amend } from "../../core/history.js";
import { Problem } from "../../core/http.js";
import { here, imagesLink } from "../../core/links.js";
import { useLoad } from "../../core/load.js";
import { failure, notice, prose, whenLoaded } from "../../parts/notice.js";
import { Picture, sides, thumbnail } from "../../parts/picture.js";
import { uploadButton } from "../../parts/upload.js";
import { matchColumn } from "./matches.js";
import { batch, queryOf, readSearch } from "./search.js";
import { Seen } from "./seen.js";
import { sidebar } from "./sidebar.js";
import { whyDialog } from "./why.js";

/**
 * A search, with all that its parts show of it.
 * @typedef {import("../frame.js").PageProps & { search: Search, catalogue: API.Catalogue, picture: Child }} SearchView
 * @typedef {import("./search.js").Search} Search
 */

/** In base64, this is just within a request's limit. */
const largestUpload = 180e6;

/** @param {import("../frame.js").PageProps} props */
export function SearchPage(props) {
  const { name } = props.collection;
  const asked = readSearch(props.collection);
  const { key, text, file, upload } = asked;
  const catalogue = useLoad(getMethods, []);
  const previewed = useLoad(async (signal) => file && previewOf(file, signal), [upload]);

  if (!key && !text && !file) {
    return notice(
      "Choose an image to search with",
      "Drop or paste one anywhere on this page. Your own images are not kept, so a reload forgets them.",
      uploadButton(name, "Choose a file"),
      el("a.button", { href: imagesLink(name) }, "Browse the images"),
    );
  }
  if (file && previewed.error) return unusable(name, file, previewed.error, previewed.reload);
  if (file && previewed.loading) return null;
  const picture = key
    ? thumbnail({ collection: name, key }, sides.large)
    : file && previewed.value && h(Picture, { file: previewed.value, alt: file.name });
  return whenLoaded(catalogue, (value) => h(Results, { ...props, search: asked, catalogue: value, picture }));
}

/** @type {(file: File, signal: AbortSignal) => Promise<Blob>} */
async function previewOf(file, signal) {
  if (file.size === 0) throw new Problem("The file is empty.", 422);
  if (file.size > largestUpload)
    throw new Problem("It is too large for the browser to send. Use `nearset query` instead.", 413);
  return preview(file, signal);
}

/** @type {(collection: string, file: File, problem: Problem, retry: () => void) => Child} */
function unusable(collection, file, { status, message }, retry) {
  const another = uploadButton(collection, "Choose another file");
  if (status !== 422)
    return failure(
      `${file.name} cannot be sent`,
      message,
      another,
      el("button.button", { onClick: retry }, "Try again"),
    );
  return failure(
    `${file.name} cannot be read as a picture`,
    "Choose a JPEG, PNG, WebP, HEIC, AVIF, GIF, TIFF or BMP file.",
    another,
    el("details.cause", el("summary", "Details"), el("p.muted.message", prose(message))),
  );
}

/** @param {SearchView} view */
function Results(view) {
  const { collection, catalogue, search: asked } = view;
  const { file, upload, where } = asked;
  const loaded = useLoad(
    async (signal) => {
      const query = await queryOf(asked);
      return Promise.all(asked.methods.map((method) => ask(collection, catalogue, { ...query, method }, signal)));
    },
    [collection.generation, asked],
  );

  return el(
    "div.search",
    sidebar(view),
    el(
      "div.stack",
      file && h(Seen, { key: upload, collection, file, where, picture: view.picture }),
      whenLoaded(loaded, (outcomes) => [
        el(
          "div.columns",
          { "aria-busy": loaded.loading },
          outcomes.map((outcome, i) => matchColumn(view, outcome, outcomes[1 - i])),
        ),
        outcomes.some(({ answer }) => answer?.matches.length === asked.k || loaded.loading) &&
          el("button.button.more", { id: "more", onClick: () => amend(here({ k: asked.k + 2 * batch })) }, "Show more"),
        whyDialog(view, outcomes),
      ]),
    ),
  );
}

/**
 * @param {API.Summary} collection
 * @param {API.Catalogue} catalogue
 * @param {API.Query & { method: string }} query
 * @param {AbortSignal} signal
 * @returns {Promise<import("./matches.js").Outcome>}
 */
async function ask(collection, catalogue, query, signal) {
  const { method } = query;
  const missing = catalogue.methods.find(({ name }) => name === method && !collection.searchable.includes(name));
  if (missing) return { method, missing };
  return search(collection.name, query, signal).then(
    (answer) => ({ method, answer }),
    (error) => ({ method, error: Problem.from(error) }),
  );
}
