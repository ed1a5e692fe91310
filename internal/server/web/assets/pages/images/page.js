import { h } from "preact";
import { getImages } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { folderOf, number } from "../../core/format.js";
import { clamp } from "../../core/geometry.js";
import { go } from "../../core/history.js";
import { here, imagesLink, parameter, parameters } from "../../core/links.js";
import { useLoad } from "../../core/load.js";
import { conditionField, conditions, TextFilter } from "../../parts/filter.js";
import { grid } from "../../parts/grid.js";
import { failure, notice, whenLoaded } from "../../parts/notice.js";
import { shortPath, wholePath } from "../../parts/path.js";
import { searchable, viewButton } from "../../parts/tile.js";
import { Folders } from "./folders.js";

const pageSize = 60;

/** @param {import("../frame.js").PageProps} props */
export function ImagesPage({ collection }) {
  const { name, generation } = collection;
  const filter = { prefix: parameter("prefix"), contains: parameter("contains"), where: parameters("where") };
  const offset = pageSize * (Math.max(1, Math.floor(Number(parameter("page"))) || 1) - 1);
  const loaded = useLoad(
    (signal) => getImages(name, { ...filter, offset, limit: pageSize }, signal),
    [generation, filter, offset],
  );
  const isFiltered = filter.contains !== "" || filter.where.length > 0;
  const showAll = el("a.button", { href: imagesLink(name) }, "Show all images");

  return [
    el(
      "div.bar",
      trail(name, filter.prefix),
      el(
        "div.filters",
        h(TextFilter, { name: "contains", label: "Find by name", placeholder: "Find by name" }),
        conditionField(),
      ),
    ),
    conditions(),
    !isFiltered && h(Folders, { key: filter.prefix, collection, prefix: filter.prefix }),
    loaded.error?.status === 422
      ? failure("This filter cannot be used", loaded.error.message)
      : whenLoaded(loaded, (page) =>
          page.images.length > 0
            ? [
                filter.contains
                  ? namedTiles(name, page.images)
                  : grid(
                      "rows",
                      page.images.map((image) => imageTile(name, image)),
                    ),
                pager(page),
              ]
            : notice("No images here", "Try a shorter name, fewer filters or another folder.", showAll),
        ),
  ];
}

/** @type {(name: string, prefix: string) => Child} */
function trail(name, prefix) {
  const folders = folderOf(prefix).split("/").slice(0, -1);
  return el(
    "nav.trail",
    { "aria-label": "Folders" },
    el("a", { href: imagesLink(name) }, "All images"),
    folders.map((folder, i) =>
      el("a", { href: imagesLink(name, { prefix: `${folders.slice(0, i + 1).join("/")}/` }) }, el("bdi", folder)),
    ),
  );
}

/** @type {(collection: string, image: API.Image) => Child} */
function imageTile(collection, { key, width, height }) {
  return el(
    "li.tile",
    { key, style: { "--shape": clamp(width / height, 0.6, 2.5) } },
    searchable({ collection, key }),
    el("div.marks", viewButton({ collection, key })),
    shortPath(key),
  );
}

/** @type {(collection: string, images: API.Image[]) => Child} */
function namedTiles(collection, images) {
  return grid(
    "gallery",
    images.map(({ key }) =>
      el(
        "li.tile",
        { key },
        searchable({ collection, key }),
        el("div.marks", viewButton({ collection, key })),
        wholePath(key),
      ),
    ),
  );
}

/** @param {API.ImagePage} page */
function pager({ offset, images, total }) {
  const present = 1 + Math.floor(offset / pageSize);
  const last = Math.ceil(total / pageSize);
  const jump = el("input", {
    key: present,
    id: "page",
    type: "number",
    min: 1,
    max: last,
    defaultValue: present,
    onChange: (event) => go(here({ page: clamp(Math.floor(event.currentTarget.valueAsNumber) || 1, 1, last) })),
  });
  return el(
    "nav.pager",
    { "aria-label": "Pages" },
    present > 1 && el("a.button", { rel: "prev", href: here({ page: present - 1 }) }, "Previous"),
    last > 1 && el("label", "Page ", jump, ` of ${number(last)}`),
    present < last && el("a.button", { rel: "next", href: here({ page: present + 1 }) }, "Next"),
    el("span.muted", `${number(offset + 1)}–${number(offset + images.length)} of ${number(total)}`),
  );
}
