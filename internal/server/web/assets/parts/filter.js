import { useLayoutEffect, useState } from "preact/hooks";
import { el } from "../core/dom.js";
import { go } from "../core/history.js";
import { here, parameter, parameters } from "../core/links.js";
import { icon } from "./icon.js";

/** A changed filter starts its list again. */
const fromTheStart = { page: null, k: null };

/**
 * Edits a parameter of the address. It takes effect on Enter, on leaving the field, and as soon as it is cleared.
 * @param {{ name: string, label: string, placeholder: string }} props
 */
export function TextFilter({ name, label, placeholder }) {
  const applied = parameter(name);
  const [typed, setTyped] = useState(applied);
  useLayoutEffect(() => setTyped(applied), [applied]);

  /** @param {string} text */
  const apply = (text) => text !== parameter(name) && go(here({ ...fromTheStart, [name]: text }));
  return el("input", {
    id: name,
    type: "search",
    value: typed,
    placeholder,
    autocapitalize: "none",
    "aria-label": label,
    onChange: (event) => apply(event.currentTarget.value),
    onInput: ({ currentTarget: { value } }) => {
      setTyped(value);
      if (value === "") apply("");
    },
  });
}

/** Adds a condition on an attribute to the address. */
export function conditionField() {
  return el("input", {
    id: "where",
    type: "text",
    placeholder: "Filter: taken=2023",
    autocapitalize: "none",
    enterkeyhint: "search",
    "aria-label": "Add a filter on an attribute",
    title: "One condition on taken, modified, width, height, bytes, format, camera or an attribute of your own",
    onChange: ({ currentTarget: input }) => {
      const condition = input.value.trim();
      input.value = "";
      if (condition) go(here({ ...fromTheStart, where: [...new Set([...parameters("where"), condition])] }));
    },
  });
}

/** Shows the address's conditions, each as a link that removes it. */
export function conditions() {
  const all = parameters("where");
  return (
    all.length > 0 &&
    el(
      "div.actions",
      all.map((condition) => {
        const href = here({ ...fromTheStart, where: all.filter((other) => other !== condition) });
        return el(
          "a.chip",
          { href, "aria-label": `Remove the filter ${condition}` },
          el("bdi", condition),
          icon("close"),
        );
      }),
    )
  );
}
