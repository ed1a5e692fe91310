import { enqueue, send } from "../api.js";
import { h } from "../dom.js";
import { imagesLink } from "../links.js";
import { go } from "../router.js";
import { openDialog } from "./dialog.js";
import { chosenMethods, field, form, methodChoices, select } from "./form.js";
import { prose } from "./notice.js";

export function openCreation({ collections, sources }, methods) {
  if (sources.length === 0) {
    const advice = "This server may not read any folder or bucket yet. Start it with `nearset serve FOLDER`, or list the allowed places in NEARSET_SOURCES.";
    return openDialog("New collection", h("p", prose(advice)));
  }
  async function create(data) {
    const name = data.get("name");
    if (collections.some((collection) => collection.name === name)) throw new Error(`there is already a collection ${name}; choose another name`);
    const source = data.get("below") ? `${data.get("source").replace(/\/$/, "")}/${data.get("below").replace(/^\//, "")}` : data.get("source");
    await send("PUT", `/v1/collections/${name}`, { source, methods: chosenMethods(data) });
    await enqueue(name, "index");
    await go(imagesLink(name));
  }
  openDialog("New collection", form("stack", create,
    field("Name", h("input", { name: "name", required: true, autofocus: true, autocapitalize: "none", pattern: "[a-z0-9][a-z0-9_\\-]{0,62}" }),
      "Lower-case letters, digits, - and _"),
    field("Source", select({ name: "source" }, sources)),
    field("Folder within it", h("input", { name: "below", autocapitalize: "none", placeholder: "All of it" })),
    methodChoices(methods, [methods[0].name]),
    h("div.actions", h("button.button.primary", "Create and index"))));
}
