import { h } from "preact";
import { useState } from "preact/hooks";
import { putCollection, reindex } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { date, linesOf } from "../../core/format.js";
import { Problem } from "../../core/http.js";
import { field, Form } from "../../parts/form.js";
import { methodFields, modelParams, requireMethods } from "../../parts/methods.js";

/** @typedef {import("../../parts/methods.js").MethodChoice & Record<"exclude" | "include" | "schedule", string>} Values */

/**
 * What has been edited stays until it is saved, and the other fields follow the collection.
 * @param {import("../frame.js").PageProps & { catalogue: API.Catalogue }} props
 */
export function Settings({ collection, catalogue, refresh }) {
  const [edits, setEdits] = useState(/** @type {Partial<Values>} */ ({}));
  const [outcome, setOutcome] = useState("");
  const values = { ...valuesOf(collection), ...edits };
  const isEdited = Object.keys(edits).length > 0;
  /** @param {Partial<Values>} changes */
  const edit = (changes) => setEdits({ ...edits, ...changes });

  async function submit() {
    setOutcome(await save(collection, edits).finally(refresh));
    setEdits({});
  }

  /** @type {(name: "exclude" | "include", placeholder: string) => Child} */
  const patterns = (name, placeholder) =>
    el("textarea", {
      name,
      placeholder,
      rows: 3,
      value: values[name],
      autocapitalize: "none",
      spellcheck: false,
      onInput: (event) => edit({ [name]: event.currentTarget.value }),
    });
  const schedule = el("input", {
    name: "schedule",
    value: values.schedule,
    autocapitalize: "none",
    placeholder: "None",
    onInput: (event) => edit({ schedule: event.currentTarget.value }),
  });
  const nextRun = edits.schedule === undefined && collection.next_run;
  const fields = [
    methodFields(catalogue, values, edit),
    field(
      "Exclude",
      patterns("exclude", "drafts/\n*.gif"),
      "One pattern a line, as in .gitignore. Bins and thumbnail folders are left out anyway.",
    ),
    field(
      "Include",
      patterns("include", "Everything else"),
      "Brings back something that is excluded, or else limits what is indexed.",
    ),
    field("Schedule", schedule, nextRun ? `Next run: ${date(nextRun)}` : "@daily, @every 15m, or a cron line in UTC"),
  ];
  const buttons = [
    el("button.button", { id: "save", class: isEdited ? "primary" : undefined }, "Save"),
    isEdited && el("button.button", { type: "button", onClick: () => setEdits({}) }, "Discard"),
    el("small", { role: "status" }, isEdited ? "Not saved yet" : outcome),
  ];
  return h(Form, { class: "stack", submit, fields, buttons });
}

/** @type {(collection: API.Summary) => Values} */
const valuesOf = ({ methods, params = {}, exclude = [], include = [], schedule = "" }) => ({
  methods,
  models: Object.fromEntries(Object.entries(params).map(([method, own]) => [method, own.model])),
  exclude: exclude.join("\n"),
  include: include.join("\n"),
  schedule,
});

/**
 * Sends only what was edited, and says what has become of it.
 * @type {(collection: API.Summary, edits: Partial<Values>) => Promise<string>}
 */
async function save(collection, { methods = collection.methods, models = {}, exclude, include, schedule }) {
  const added = requireMethods(methods).filter((name) => !collection.methods.includes(name));
  const dropped = collection.methods.filter((name) => !methods.includes(name));
  const before = valuesOf(collection).models;
  const remodelled = methods.filter((name) => models[name] !== undefined && models[name] !== before[name]);

  await putCollection(
    collection.name,
    {
      exclude: exclude === undefined ? undefined : linesOf(exclude),
      include: include === undefined ? undefined : linesOf(include),
      schedule: schedule === undefined ? undefined : schedule.trim() || "off",
    },
    collection.etag,
  ).catch(explainConflict);

  // Methods go with a job, so that cancelling it leaves them out.
  if (added.length + dropped.length + remodelled.length > 0) {
    await reindex(collection.name, { methods: added, drop_methods: dropped, params: modelParams(remodelled, models) });
    return "Saved. New methods are listed once the job has built them.";
  }
  return exclude === undefined && include === undefined ? "Saved." : "Saved. Reindex to apply the patterns.";
}

/** @param {unknown} error */
function explainConflict(error) {
  const problem = Problem.from(error);
  throw problem.status === 412
    ? new Problem("Someone has changed the settings meanwhile. Look them over, and save again.")
    : problem;
}
