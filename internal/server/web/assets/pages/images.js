import { get } from "../api.js";
import { h } from "../dom.js";
import { count, folderOf, number } from "../format.js";
import { imagesLink } from "../links.js";
import { form } from "../parts/form.js";
import { grid } from "../parts/grid.js";
import { notice } from "../parts/notice.js";
import { keyText, searchable, thumbnail } from "../parts/picture.js";
import { go } from "../router.js";

const pageSize = 60;

export async function imagesPage(query, { name }) {
  const prefix = query.get("prefix") ?? "";
  const page = await get(`/v1/collections/${name}/images`, { prefix, after: query.get("after"), limit: pageSize });
  return [
    h("div.bar",
      trail(name, prefix),
      h("span.muted.roomy", "Choose an image to find its look-alikes, or drop or paste your own."),
      form("end", (data) => go(imagesLink(name, { prefix: data.get("prefix") })),
        h("input", { id: "prefix", name: "prefix", type: "search", value: prefix, autocapitalize: "none", placeholder: "Key starts with…", "aria-label": "Key starts with" }))),
    page.folders && grid("folders", page.folders.map((folder) => folderTile(name, folder, prefix))),
    page.images.length > 0
      ? [grid("rows", page.images.map((image) => imageTile(name, image))), pager(name, prefix, page)]
      : notice("No images here", "A key is an image's path below the source, and capitals count. Try a shorter start.",
        h("a.button", { href: imagesLink(name) }, "Show all images")),
  ];
}

function trail(name, prefix) {
  const folders = folderOf(prefix).split("/").slice(0, -1);
  return h("nav.trail", { "aria-label": "Folders" }, h("a", { href: imagesLink(name) }, "All images"), folders.map((folder, i) =>
    h("a", { href: imagesLink(name, { prefix: `${folders.slice(0, i + 1).join("/")}/` }) }, h("bdi", folder))));
}

function folderTile(name, { prefix, images, first }, parent) {
  return h("li", h("a.folder", { href: imagesLink(name, { prefix }), title: prefix },
    h("span.mount", { "aria-hidden": "true" }, thumbnail(name, first)),
    h("bdi.clipped", prefix.slice(folderOf(parent).length, -1)), h("small", count(images, "image"))));
}

function imageTile(name, { key, width, height }) {
  return h("li.tile", { style: { "--ratio": Math.min(Math.max(width / height, 0.6), 2.5) } }, searchable(name, key), keyText(key));
}

function pager(name, prefix, { offset, images, total, previous, next }) {
  const turn = (label, rel, after) => h("a.button", { rel, href: imagesLink(name, { prefix, after }) }, label);
  return h("nav.pager", { "aria-label": "Pages" },
    offset > 0 && turn("Previous", "prev", previous),
    h("span.muted", `${number(offset + 1)}–${number(offset + images.length)} of ${number(total)}`),
    next && turn("Next", "next", next));
}
