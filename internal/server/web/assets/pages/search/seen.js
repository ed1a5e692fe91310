import { check } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { viewerLink } from "../../core/links.js";
import { useLoad } from "../../core/load.js";
import { gradually } from "../../parts/gradual.js";
import { icon } from "../../parts/icon.js";
import { warning } from "../../parts/notice.js";
import { wholePath } from "../../parts/path.js";
import { outlines, thumbnail } from "../../parts/picture.js";

/** @type {Record<API.CheckMatch["relation"], string>} */
const relations = {
  identical: "The same file as",
  copy: "A copy of",
  edited: "Made from the same picture as",
  similar: "Another shot or version, and not a copy, of",
};

/**
 * Says whether the collection has an upload already, and where each match lies in it.
 * @param {{ collection: API.Summary, file: File, where: string[], picture: Child }} props
 */
export function Seen({ collection: { name, generation }, file, where, picture }) {
  const { value, error, loading } = useLoad((signal) => check(name, file, where, signal), [generation, where]);
  if (error) return warning(`It cannot be told whether this has been seen before: ${error.message}`);
  if (!value || loading) return el("section.panel.seen", el("h2.muted", "Looking for copies…"));

  const [shown, more] = gradually("seen", value.matches, 1);
  const place = where.length > 0 ? `the images of ${name} that pass the filters` : name;
  return el(
    "section.panel.seen",
    { role: "status", "data-seen": String(value.seen) },
    el(
      "header.bar",
      el("h2", icon(value.seen ? "copy" : "check"), value.seen ? "Seen before" : "Not seen before"),
      !value.seen && el("span.muted", `No copy or edit of it is in ${place}.`),
    ),
    shown.length > 0 &&
      el(
        "ul",
        shown.map((match) => matchRow({ collection: name, key: match.key }, match, picture)),
      ),
    more,
    value.unchecked && warning(`${count(value.unchecked.length, "likely match", "likely matches")} could not be read.`),
  );
}

/** @type {(image: ImageName, match: API.CheckMatch, upload: Child) => Child} */
function matchRow(image, { relation, differences, in_image: inUpload, in_match: inMatch }, upload) {
  /** @type {(picture: Child, corners: Point[], caption: string) => Child} */
  const figure = (picture, corners, caption) =>
    el("figure", el("div.canvas", picture, outlines([corners])), el("figcaption.help", caption));
  return el(
    "li",
    { key: image.key },
    figure(upload, inUpload, "Yours"),
    figure(thumbnail(image), inMatch, "In the collection"),
    el(
      "div",
      el(
        "p",
        `${relations[relation]} `,
        el("a.link", { href: viewerLink(image), "data-move": "dialog" }, wholePath(image.key)),
      ),
      differences.length > 0 && el("p.muted", `Yours differs: ${differences.join(", ")}.`),
      relation === "edited" && el("p.help", "Each outline is where the other picture lies."),
    ),
  );
}
