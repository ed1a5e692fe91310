import { h } from "preact";
import { deleteCollection, getMethods, getResult, getSkipped, reindex } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { ago, bytes, number } from "../../core/format.js";
import { amend, closeDialog } from "../../core/history.js";
import { here, parameter } from "../../core/links.js";
import { useLoad } from "../../core/load.js";
import { Dialog } from "../../parts/dialog.js";
import { figures } from "../../parts/figures.js";
import { checkbox, Form } from "../../parts/form.js";
import { prose, warning, whenLoaded } from "../../parts/notice.js";
import { wholePath } from "../../parts/path.js";
import { Settings } from "./settings.js";

/** @typedef {import("../frame.js").PageProps} PageProps */

/** @param {PageProps} props */
export function IndexPage(props) {
  const { collection } = props;
  const { images, skipped, published, error } = collection;
  const catalogue = useLoad(getMethods, []);
  return [
    error && warning(error),
    figures({
      Images: number(images),
      Skipped: number(skipped),
      "Index size": bytes(collection.bytes),
      "Last change": published && ago(published),
    }),
    el(
      "div.halves",
      section(
        "Settings",
        whenLoaded(catalogue, (value) => h(Settings, { ...props, catalogue: value })),
      ),
      el(
        "div.stack",
        section("Reindex", h(Reindexing, props)),
        section(
          "Skipped files",
          skipped > 0
            ? h(Skipped, { collection })
            : el("p.muted", "None. A file that is not a usable image is listed here, with the reason."),
        ),
        section("Delete", deletion(collection.name)),
      ),
    ),
  ];
}

/** @type {(title: string, content: Child) => Child} */
const section = (title, content) => el("section.panel.stack", el("h2", title), content);

/** @param {PageProps} props */
function Reindexing({ collection: { name, source }, indexJob, refresh }) {
  const lastRun = useLoad(
    async (signal) => {
      if (indexJob?.state !== "succeeded") return "";
      /** @type {API.IndexResult} */
      const counts = await getResult(indexJob, undefined, signal);
      const outcomes = /** @type {const} */ (["indexed", "unchanged", "moved", "removed", "excluded"]);
      const told = outcomes.filter((outcome) => outcome === "indexed" || counts[outcome] > 0);
      return `Last run ${ago(indexJob.updated)}: ${told.map((outcome) => `${number(counts[outcome])} ${outcome}`).join(", ")}`;
    },
    [indexJob?.id, indexJob?.state],
  ).value;

  return h(Form, {
    class: "stack",
    submit: (data) =>
      reindex(name, { full: data.has("full"), allow_removals: data.has("allow_removals") }).then(refresh),
    fields: [
      el("p.muted", "Reads what is new or changed in ", wholePath(source), "."),
      el(
        "div",
        checkbox("Read every image again", { name: "full" }),
        checkbox("Allow over half of the images to go", { name: "allow_removals" }),
      ),
    ],
    buttons: [el("button.button.primary", { id: "reindex" }, "Reindex"), el("small", { role: "status" }, lastRun)],
  });
}

/** @param {{ collection: API.Summary }} props */
function Skipped({ collection: { name, generation } }) {
  const after = parameter("after");
  const loaded = useLoad((signal) => getSkipped(name, { after, limit: 50 }, signal), [generation, after]);
  return whenLoaded(loaded, ({ skipped, next }) => [
    el(
      "ul.skips",
      skipped.map(({ key, reason }) => el("li", wholePath(key), el("p.muted.message", prose(reason)))),
    ),
    next && el("a.button.more", { href: here({ after: next }) }, "Next"),
  ]);
}

/** @param {string} name */
function deletion(name) {
  const confirmation = h(Form, {
    class: "stack",
    submit: () => deleteCollection(name).then(() => amend("/")),
    fields: el(
      "p",
      "Its index is removed, with its attributes, imported vectors and decisions about duplicates. No image is touched.",
    ),
    buttons: el("button.button.danger", "Delete"),
  });
  return [
    el("p.muted", "Removes the collection and its index. The images stay where they are."),
    el(
      "div.actions",
      el("a.button.danger", { href: here({ confirm: "delete" }), "data-move": "dialog" }, "Delete collection"),
    ),
    parameter("confirm") &&
      h(Dialog, { title: `Delete ${name}?`, content: confirmation, close: () => closeDialog(["confirm"]) }),
  ];
}
