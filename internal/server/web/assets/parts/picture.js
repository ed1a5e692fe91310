import { h } from "../dom.js";
import { folderOf } from "../format.js";
import { searchLink, thumbnailLink } from "../links.js";
import { icon } from "./icon.js";

export const largeSide = 1200;

// picture tells the style sheet its shape, and makes way for an excuse if it cannot be loaded.
export function picture(src, alt, excuse) {
  const onerror = () => image.replaceWith(h("span.missing", { title: excuse }, icon("image"), h("small", excuse)));
  const onload = () => image.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
  const image = h("img", { loading: "lazy", src, alt, draggable: "false", onerror, onload });
  if (image.naturalWidth) onload(); // it was shown a moment ago
  return image;
}

export const thumbnail = (name, key, side) => picture(thumbnailLink(name, key, side), key, "Changed or gone. Reindex to update.");

// searchable is a thumbnail that leads to its look-alikes.
export function searchable(name, key, parameters) {
  return h("a.mount", { href: searchLink(name, { ...parameters, key }), title: key }, thumbnail(name, key));
}

// keyText keeps a key's own writing direction from disturbing the text around it.
export function keyText(key) {
  const folder = folderOf(key);
  return h("bdi.key", { title: key }, h("span", folder), h("span", key.slice(folder.length)));
}
