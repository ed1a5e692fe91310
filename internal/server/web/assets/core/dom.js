import { h, isValidElement } from "preact";

/**
 * Describes an element: "tag.class.class", its attributes if it has any, and its children.
 * @template {string} Selector
 * @param {Selector} selector
 * @param {AttributesOf<Selector> | Child} [first]
 * @param {...Child} rest
 * @returns {Described}
 */
export function el(selector, first, ...rest) {
  const [tag, ...classes] = selector.split(".");
  /** @type {{ class?: unknown }} */
  const given = isAttributes(first) ? first : {};
  if (typeof given.class === "string") classes.push(given.class);
  const attributes = { ...given, class: classes.join(" ") || undefined };
  return given === first ? h(tag, attributes, ...rest) : h(tag, attributes, first, ...rest);
}

/** @type {(value: unknown) => value is { class?: unknown }} */
const isAttributes = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !isValidElement(value);
