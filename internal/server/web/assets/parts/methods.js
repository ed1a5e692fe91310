import { el } from "../core/dom.js";
import { Problem } from "../core/http.js";
import { field } from "./form.js";

/**
 * @typedef {object} MethodChoice
 * @property {string[]} methods
 * @property {Partial<Record<string, string>>} models Of the methods that have one, where it is not their default.
 */

/**
 * Offers every method, and a model for each chosen one that takes one.
 * @type {(catalogue: API.Catalogue, choice: MethodChoice, change: (changes: Partial<MethodChoice>) => void) => Child}
 */
export function methodFields(catalogue, { methods, models }, change) {
  /** @param {string} name */
  const toggle = (name) =>
    change({ methods: methods.includes(name) ? methods.filter((other) => other !== name) : [...methods, name] });
  const modelFields = catalogue.methods
    .filter(({ name }) => methods.includes(name))
    .map(({ name, params }) => {
      const model = params?.find((param) => param.name === "model");
      return (
        model &&
        field(
          `Model of ${name}`,
          el("input", {
            name: `${name}.model`,
            value: models[name] ?? model.default,
            autocapitalize: "none",
            onInput: (event) => change({ models: { ...models, [name]: event.currentTarget.value } }),
          }),
          model.summary,
        )
      );
    });
  return [
    el(
      "details",
      el("summary", el("b", "Methods "), el("span.muted", methods.join(", "))),
      el(
        "div.methods",
        catalogue.methods.map(({ name, summary }) =>
          el(
            "label",
            el("input", {
              type: "checkbox",
              value: name,
              checked: methods.includes(name),
              onChange: () => toggle(name),
            }),
            el("b", name),
            el("small", summary),
          ),
        ),
      ),
    ),
    modelFields,
  ];
}

/**
 * Returns the models of some methods as the API's params.
 * @type {(methods: string[], models: MethodChoice["models"]) => Record<string, string>}
 */
export const modelParams = (methods, models) =>
  Object.fromEntries(
    methods.flatMap((name) => (models[name] === undefined ? [] : [[`${name}.model`, models[name].trim()]])),
  );

/** @param {string[]} methods */
export function requireMethods(methods) {
  if (methods.length === 0) throw new Problem("Choose at least one method.");
  return methods;
}
