import { h } from "preact";
import { getCollection, reindex } from "../core/api.js";
import { el } from "../core/dom.js";
import { count, label } from "../core/format.js";
import { go } from "../core/history.js";
import { imagesLink, pageLink, parameter, parameters, searchLink } from "../core/links.js";
import { useLoad } from "../core/load.js";
import { actionButton, textOf } from "../parts/form.js";
import { hasEnded, liveJob, useJob } from "../parts/job.js";
import { failure, notice, whenLoaded } from "../parts/notice.js";
import { Generation } from "../parts/picture.js";
import { uploadButton } from "../parts/upload.js";

/**
 * @typedef {object} PageProps
 * @property {API.Summary} collection
 * @property {API.Job} [indexJob] The newest.
 * @property {() => void} refresh Reads both again, after the page has changed one.
 *
 * @typedef {(props: PageProps) => Child} Page
 */

const tabs = ["images", "duplicates", "audit", "matrix", "evaluation", "index"];

/**
 * Puts a collection's name, tabs and index job above one of its pages.
 * @param {{ name: string, tab: string, page: Page }} props
 */
export function Frame({ name, tab, page }) {
  const indexing = useJob(name, "index");
  const { job } = indexing;
  const loaded = useLoad((signal) => getCollection(name, signal), [tab, job?.id, job?.state]);
  const refresh = () => {
    indexing.reload();
    loaded.reload();
  };
  if (loaded.error?.status === 404) {
    return notice(
      `There is no collection ${name}`,
      "It may have been deleted.",
      el("a.button", { href: "/" }, "Collections"),
    );
  }
  return whenLoaded(loaded, (collection) => {
    const props = { collection, indexJob: job, refresh };
    const isReady = collection.images > 0 && !collection.error;
    return h(
      Generation.Provider,
      { value: collection.generation },
      el(
        "div.stack",
        el(
          "header.frame",
          el(
            "div.title",
            el("h1", { tabIndex: -1 }, name),
            collection.generation > 0 && el("span.muted", count(collection.images, "image")),
          ),
          tabLinks(name, tab),
          isReady && el("div.asking", wordsBox(name), uploadButton(name, "Search by image")),
        ),
        job?.state !== "cancelled" && liveJob(indexing),
        isReady || tab === "index" ? h(page, props) : !loaded.loading && !indexing.loading && whyEmpty(props),
      ),
    );
  });
}

/** @type {(name: string, present: string) => Child} */
function tabLinks(name, present) {
  return el(
    "nav.tabs",
    { "aria-label": "Collection" },
    tabs.map((tab) =>
      el(
        "a",
        {
          id: `tab-${tab}`,
          href: tab === "images" ? imagesLink(name) : pageLink(name, tab),
          "aria-current": tab === (present === "search" ? "images" : present) ? "page" : undefined,
        },
        label(tab),
      ),
    ),
  );
}

/** @param {string} name */
function wordsBox(name) {
  const searched = parameter("text");
  return el(
    "form",
    {
      role: "search",
      onSubmit: (event) => {
        event.preventDefault();
        const text = textOf(new FormData(event.currentTarget), "text").trim();
        if (text) go(searchLink(name, { text, prefix: parameter("prefix"), where: parameters("where") }));
      },
    },
    el("input", {
      key: searched,
      id: "text",
      name: "text",
      type: "search",
      defaultValue: searched,
      placeholder: "Search by words",
      "aria-label": "Search by words",
    }),
  );
}

/** @param {PageProps} props */
function whyEmpty({ collection: { name, error, generation, skipped, source }, indexJob, refresh }) {
  /** @param {string} text */
  const start = (text) => actionButton(text, () => reindex(name).then(refresh), { class: "primary" });
  /** @param {string} text */
  const manage = (text) => el("a.button", { href: pageLink(name, "index") }, text);
  if (indexJob && !hasEnded(indexJob))
    return notice("Indexing", "The images appear here as soon as the job is done. It goes on if you leave this page.");
  if (error) return failure("The index cannot be read", error, start("Reindex"), manage("Manage the index"));
  if (generation === 0 && indexJob?.state === "failed")
    return notice("Indexing failed", "Mend the cause that is named above, and then retry.", manage("Settings"));
  if (generation === 0)
    return notice("Not indexed yet", `Index ${source} to browse and search it.`, start("Index now"));
  return notice(
    "No images were found",
    `Put images in ${source}, and reindex.`,
    start("Reindex"),
    skipped > 0 && manage(`See ${count(skipped, "skipped file")}`),
  );
}
