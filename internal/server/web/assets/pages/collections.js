import { allCollections, allMethods, get } from "../api.js";
import { h, replace } from "../dom.js";
import { ago, count } from "../format.js";
import { imagesLink } from "../links.js";
import { openCreation } from "../parts/create.js";
import { icon } from "../parts/icon.js";
import { notice } from "../parts/notice.js";
import { thumbnail } from "../parts/picture.js";

const coverPictures = 5;

export async function collectionsPage() {
  const [listing, methods] = await Promise.all([allCollections(), allMethods()]);
  const create = h("button.button.primary", { onclick: () => openCreation(listing, methods) }, icon("plus"), "New collection");
  const any = listing.collections.length > 0;
  return h("div.stack",
    h("header.bar.heading", h("h1", { tabindex: -1 }, "Collections"), any && create),
    any ? h("ul.cards", listing.collections.map(card))
      : notice("No collections yet", "A collection is a folder or a bucket of images to search. To look around first, run `nearset demo`.", create));
}

function card({ name, source, images, published, error }) {
  const cover = h("div.cover", { "aria-hidden": "true" }, icon("image"));
  if (images > 0) fillCover(cover, name).catch(() => replace(cover, icon("warning")));
  const state = error ? "The index cannot be read" : published ? `${count(images, "image")} · indexed ${ago(published)}` : "Not indexed yet";
  return h("li", h("a.panel.card", { href: imagesLink(name) },
    cover, h("h2", name), h("p", state), h("p.muted.clipped", { title: source }, source)));
}

// The first images of different folders show more of a collection than its very first.
async function fillCover(cover, name) {
  const { images, folders = [] } = await get(`/v1/collections/${name}/images`, { limit: coverPictures });
  const keys = new Set([...folders.map((folder) => folder.first), ...images.map((image) => image.key)]);
  replace(cover, [...keys].slice(0, coverPictures).map((key) => thumbnail(name, key)));
}
