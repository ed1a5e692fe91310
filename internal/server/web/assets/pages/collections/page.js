import { h } from "preact";
import { getCollections, getImages, getJobs } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { ago, count } from "../../core/format.js";
import { imagesLink, parameter } from "../../core/links.js";
import { useLoad } from "../../core/load.js";
import { icon } from "../../parts/icon.js";
import { hasEnded, pollingPace } from "../../parts/job.js";
import { notice, whenLoaded } from "../../parts/notice.js";
import { thumbnail } from "../../parts/picture.js";
import { Creation } from "./creation.js";

const coverPictures = 5;

export function CollectionsPage() {
  // Without Redis there are no jobs to tell of, and the collections are still shown.
  const jobs = useLoad((signal) => getJobs({ kind: "index", limit: 100 }, signal), [], pollingPace).value?.jobs ?? [];
  const loaded = useLoad(
    getCollections,
    jobs.map((job) => job.id + job.state),
  );
  const create = el(
    "a.button.primary",
    { href: "/?new=collection", "data-move": "dialog" },
    icon("plus"),
    "New collection",
  );
  return whenLoaded(loaded, ({ collections, sources }) =>
    el(
      "div.stack",
      el("header.bar.heading", el("h1", { tabIndex: -1 }, "Collections"), collections.length > 0 && create),
      collections.length > 0
        ? el(
            "ul.cards",
            collections.map((collection) =>
              card(
                collection,
                jobs.find((job) => job.collection === collection.name),
              ),
            ),
          )
        : notice(
            "No collections yet",
            "A collection is a folder or a bucket of images. To look around first, run `nearset demo`.",
            create,
          ),
      parameter("new") && h(Creation, { collections, sources }),
    ),
  );
}

/** @type {(collection: API.Summary, indexJob?: API.Job) => Child} */
function card(collection, indexJob) {
  const { name, source } = collection;
  return el(
    "li",
    { key: name },
    el(
      "a.panel.card",
      { href: imagesLink(name) },
      h(Cover, { collection }),
      el("h2", name),
      el("p", stateOf(collection, indexJob)),
      el("p.muted.clipped", { title: source }, source),
    ),
  );
}

/** @type {(collection: API.Summary, indexJob?: API.Job) => string} */
function stateOf({ images, published, error }, job) {
  /** @param {string} state */
  const withSize = (state) => (published ? `${count(images, "image")} · ${state}` : state);
  if (job && !hasEnded(job)) return withSize(job.state === "queued" ? "Waiting to be indexed" : "Indexing…");
  if (error) return "The index cannot be read";
  if (job?.state === "failed") return withSize(`Indexing failed ${ago(job.updated)}`);
  return published ? withSize(`indexed ${ago(published)}`) : "Not indexed yet";
}

/**
 * The first images of different folders show more of a collection than its very first.
 * @param {{ collection: API.Summary }} props
 */
function Cover({ collection: { name, images, generation } }) {
  const page = useLoad(
    async (signal) => (images > 0 ? getImages(name, { limit: coverPictures }, signal) : null),
    [generation],
  ).value;
  const keys = new Set([
    ...(page?.folders ?? []).map((folder) => folder.first),
    ...(page?.images ?? []).map((image) => image.key),
  ]);
  return el(
    "div.cover",
    { "aria-hidden": "true" },
    keys.size > 0
      ? [...keys].slice(0, coverPictures).map((key) => thumbnail({ collection: name, key }))
      : icon("image"),
  );
}
