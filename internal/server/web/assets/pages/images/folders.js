import { getImages } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { count, folderOf } from "../../core/format.js";
import { setShown, shownOf } from "../../core/history.js";
import { imagesLink } from "../../core/links.js";
import { useLoad } from "../../core/load.js";
import { grid } from "../../parts/grid.js";
import { thumbnail } from "../../parts/picture.js";

const atFirst = 10;
const step = 200;

/** @param {{ collection: API.Summary, prefix: string }} props */
export function Folders({ collection: { name, generation }, prefix }) {
  const shown = shownOf("folders") ?? atFirst;
  const folders = useLoad((signal) => atLeast(shown + 1, name, prefix, signal), [generation, shown]).value ?? [];
  const more = el(
    "li",
    el("button.button", { id: "more-folders", onClick: () => setShown("folders", shown + step) }, "More folders"),
  );
  return (
    folders.length > 0 &&
    grid(shown === atFirst ? "folders few" : "folders", [
      folders.slice(0, shown).map((folder) => folderTile(name, folder, prefix)),
      folders.length > shown && more,
    ])
  );
}

/** @type {(wanted: number, name: string, prefix: string, signal: AbortSignal) => Promise<API.Folder[]>} */
async function atLeast(wanted, name, prefix, signal) {
  /** @type {API.Folder[]} */
  const folders = [];
  /** @type {string | undefined} */
  let after;
  do {
    const page = await getImages(name, { prefix, folders_after: after, limit: 1 }, signal);
    folders.push(...(page.folders ?? []));
    after = page.next_folders;
  } while (after && folders.length < wanted);
  return folders;
}

/** @type {(collection: string, folder: API.Folder, parent: string) => Child} */
function folderTile(collection, { prefix, images, first }, parent) {
  return el(
    "li",
    { key: prefix },
    el(
      "a.folder",
      { href: imagesLink(collection, { prefix }), title: prefix },
      el("span.mount", { "aria-hidden": "true" }, thumbnail({ collection, key: first })),
      el("bdi.clipped", prefix.slice(folderOf(parent).length, -1)),
      el("small", count(images, "image")),
    ),
  );
}
