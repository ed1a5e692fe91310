import { el } from "../core/dom.js";
import { searchLink, viewerLink } from "../core/links.js";
import { icon } from "./icon.js";
import { thumbnail } from "./picture.js";

/**
 * Is a thumbnail that leads to its look-alikes.
 * @type {(image: ImageName, parameters?: QueryParameters) => Child}
 */
export const searchable = (image, parameters) =>
  el(
    "a.mount",
    { href: searchLink(image.collection, { ...parameters, key: image.key }), title: image.key },
    thumbnail(image),
  );

/**
 * Is a thumbnail that opens the viewer.
 * @param {ImageName} image
 */
export const viewable = (image) =>
  el("a.mount", { href: viewerLink(image), "data-move": "dialog", title: image.key }, thumbnail(image));

/** @param {ImageName} image */
export const viewButton = (image) =>
  el(
    "a.tool",
    { href: viewerLink(image), "data-move": "dialog", title: "View", "aria-label": `View ${image.key}` },
    icon("enlarge"),
  );
