import { h } from "preact";
import { useState } from "preact/hooks";
import { getMethods, putCollection, reindex } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { locationOf } from "../../core/format.js";
import { amend, closeDialog, go } from "../../core/history.js";
import { Problem } from "../../core/http.js";
import { imagesLink } from "../../core/links.js";
import { useLoad } from "../../core/load.js";
import { Dialog } from "../../parts/dialog.js";
import { field, Form, select, textOf } from "../../parts/form.js";
import { methodFields, modelParams, requireMethods } from "../../parts/methods.js";
import { prose, whenLoaded } from "../../parts/notice.js";

const noSources =
  "This server may not read any folder or bucket yet. Start it with `nearset serve FOLDER`, or list places in NEARSET_SOURCES.";

/** @typedef {{ collections: API.Summary[], sources: string[] }} Listing */

/** @param {Listing} listing */
export function Creation(listing) {
  return whenLoaded(useLoad(getMethods, []), (catalogue) =>
    h(Dialog, {
      title: "New collection",
      content: listing.sources.length > 0 ? h(CreationForm, { ...listing, catalogue }) : el("p", prose(noSources)),
      close: () => closeDialog(["new"]),
    }),
  );
}

/** @param {Listing & { catalogue: API.Catalogue }} props */
function CreationForm({ collections, sources, catalogue }) {
  const [choice, setChoice] = useState({ methods: [catalogue.methods[0].name], models: {} });

  /** @param {FormData} data */
  async function submit(data) {
    const name = textOf(data, "name").trim();
    checkName(name, collections);
    const folder = textOf(data, "below").replace(/^\//, "");
    const source = folder ? locationOf(textOf(data, "source"), folder) : textOf(data, "source");
    await putCollection(name, {
      source,
      methods: requireMethods(choice.methods),
      params: modelParams(choice.methods, choice.models),
    });
    await reindex(name).catch(() => null); // the collection's page offers it again, and says what fails
    amend("/"); // so that Back does not open the dialog again
    go(imagesLink(name));
  }
  const fields = [
    field(
      "Name",
      el("input", { name: "name", autofocus: true, autocapitalize: "none" }),
      "Lower-case letters, digits, - and _",
    ),
    field("Source", select("source", sources)),
    field("Folder within it", el("input", { name: "below", autocapitalize: "none", placeholder: "All of it" })),
    methodFields(catalogue, choice, (changes) => setChoice({ ...choice, ...changes })),
  ];
  return h(Form, { class: "stack", submit, fields, buttons: el("button.button.primary", "Create and index") });
}

/** @type {(name: string, collections: API.Summary[]) => void} */
function checkName(name, collections) {
  if (collections.some((collection) => collection.name === name))
    throw new Problem(`There is already a collection ${name}. Choose another name.`);
  if (/^[a-z0-9][a-z0-9_-]{0,62}$/.test(name)) return;
  const nearest =
    name
      .normalize("NFKD")
      .toLowerCase()
      .replace(/\p{M}/gu, "")
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 63) ?? "photos";
  throw new Problem(
    `A name has up to 63 lower-case letters, digits, - and _, and starts with a letter or a digit. Try ${nearest}.`,
  );
}
