import { h } from "preact";
import { useState } from "preact/hooks";
import { getAttributes, getCollection } from "../core/api.js";
import { el } from "../core/dom.js";
import { bytes, date, folderOf, locationOf, nameOf } from "../core/format.js";
import { closeDialog } from "../core/history.js";
import { imagesLink, parameter, searchLink } from "../core/links.js";
import { useLoad } from "../core/load.js";
import { Copyable } from "./copyable.js";
import { Dialog } from "./dialog.js";
import { facts } from "./figures.js";
import { whenLoaded } from "./notice.js";
import { fitted, ZoomPane } from "./zoom.js";

/** Shows the image that the address names, above any page. */
export function viewer() {
  const image = { collection: encodeURIComponent(parameter("in")), key: parameter("view") };
  return image.key && h(Viewer, { key: `${image.collection}/${image.key}`, image });
}

/** @param {{ image: ImageName }} props */
function Viewer({ image }) {
  const [view, setView] = useState(fitted);
  const loaded = useLoad(
    (signal) => Promise.all([getCollection(image.collection, signal), getAttributes(image, signal)]),
    [],
  );
  const content = whenLoaded(loaded, ([{ source }, { attributes }]) =>
    el(
      "div.viewing",
      h(ZoomPane, {
        image: { ...image, width: Number(attributes.width), height: Number(attributes.height) },
        view,
        setView,
      }),
      details(image, source, attributes),
    ),
  );
  const title = nameOf(image.key);
  return h(Dialog, { title, class: "whole viewer", content, close: () => closeDialog(["view", "in"]) });
}

/** @type {(image: ImageName, source: string, attributes: Partial<Record<string, string>>) => Child} */
function details({ collection, key }, source, attributes) {
  const { width, height, bytes: size, format, taken, modified, camera, ...own } = attributes;
  /** @type {(name: string, value?: string) => Child} */
  const filter = (name, value) =>
    value &&
    el(
      "a.link",
      { href: imagesLink(collection, { where: `${name}=${value.replaceAll(",", "\\,")}` }) },
      el("bdi", value),
    );
  return el(
    "div.stack.details",
    h(Copyable, { text: locationOf(source, key) }),
    facts({
      Size: `${width} × ${height} · ${bytes(Number(size))}`,
      Format: format?.toUpperCase(),
      Taken: taken && date(taken),
      Modified: modified && date(modified),
      Camera: filter("camera", camera),
    }),
    Object.keys(own).length > 0 &&
      el(
        "section",
        el("h3", "Attributes"),
        facts(Object.fromEntries(Object.entries(own).map(([name, value]) => [name, filter(name, value)]))),
      ),
    el(
      "div.actions",
      el("a.button.primary", { href: searchLink(collection, { key }) }, "Find look-alikes"),
      el("a.button", { href: imagesLink(collection, { prefix: folderOf(key) }) }, "Show its folder"),
    ),
  );
}
