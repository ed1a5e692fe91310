import { h } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { busyUntil } from "../core/activity.js";
import { el } from "../core/dom.js";
import { Problem } from "../core/http.js";
import { prose } from "./notice.js";

/**
 * Calls submit, once at a time, and shows what that throws beside the buttons.
 * @param {{ class: string, submit: (data: FormData) => Promise<unknown>, fields?: Child, buttons: Child }} props
 */
export function Form({ class: className, submit, fields, buttons }) {
  const [complaint, setComplaint] = useState("");
  const [busy, setBusy] = useState(false);
  const footer = useRef(/** @type {HTMLDivElement | null} */ (null));
  useLayoutEffect(() => {
    if (complaint) footer.current?.scrollIntoView({ block: "nearest" });
  }, [complaint]);

  /** @param {FormData} data */
  async function run(data) {
    setBusy(true);
    setComplaint("");
    await submit(data).catch((error) => setComplaint(Problem.from(error).message));
    setBusy(false);
  }
  return el(
    "form",
    {
      class: className,
      noValidate: true,
      "aria-busy": busy,
      onSubmit: (event) => {
        event.preventDefault();
        if (!busy) void busyUntil(run(new FormData(event.currentTarget)));
      },
    },
    fields,
    el(
      "div.submit",
      { ref: footer },
      complaint && el("p.complaint.message", { role: "alert" }, prose(complaint)),
      el("div.actions", buttons),
    ),
  );
}

/**
 * Is a button whose action may fail.
 * @type {(text: string, action: () => Promise<unknown>, attributes?: AttributesOf<"button">) => Child}
 */
export const actionButton = (text, submit, attributes = {}) =>
  h(Form, { class: "inline", submit, buttons: el("button.button", attributes, text) });

/** @type {(data: FormData, name: string) => string[]} */
export const textsOf = (data, name) => data.getAll(name).filter((value) => typeof value === "string");

/** @type {(data: FormData, name: string) => string} */
export const textOf = (data, name) => textsOf(data, name)[0] ?? "";

/** @type {(label: string, control: Child, hint?: Child) => Child} */
export const field = (label, control, hint) => el("label.field", el("span", label), control, hint && el("small", hint));

/** @typedef {string | [value: string, label: string]} Choice */

/** @type {(choice: Choice) => [value: string, label: string]} */
const spelt = (choice) => (typeof choice === "string" ? [choice, choice] : choice);

/**
 * Is a field of a form, which keeps what the user chooses until it is submitted.
 * @type {(name: string, choices: Choice[], initial?: string) => Child}
 */
export const select = (name, choices, initial) =>
  el(
    "select",
    { name },
    choices.map(spelt).map(([value, text]) => el("option", { value, selected: value === initial }, text)),
  );

/**
 * Is a select that takes effect at once.
 * @type {(id: string, choices: Choice[], value: string, choose: (value: string) => void) => Child}
 */
export const chooser = (id, choices, value, choose) =>
  el(
    "select",
    { id, value, onChange: (event) => choose(event.currentTarget.value) },
    choices.map(spelt).map(([option, text]) => el("option", { value: option }, text)),
  );

/**
 * Is a chooser with all its choices in view.
 * @type {(label: string, choices: Choice[], value: string, choose: (value: string) => void) => Child}
 */
export const segments = (label, choices, value, choose) =>
  el(
    "div.segments",
    { role: "radiogroup", "aria-label": label },
    choices
      .map(spelt)
      .map(([option, text]) =>
        el(
          "label",
          el("input", { type: "radio", name: label, checked: option === value, onChange: () => choose(option) }),
          text,
        ),
      ),
  );

/** @type {(text: Child, attributes: { name: string, value?: string, defaultChecked?: boolean }) => Child} */
export const checkbox = (text, attributes) => el("label.check", el("input", { type: "checkbox", ...attributes }), text);
