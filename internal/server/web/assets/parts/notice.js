import { el } from "../core/dom.js";
import { icon } from "./icon.js";

/**
 * Shows a message as it is, with its `commands` as code.
 * @param {string} message
 */
export const prose = (message) =>
  message.split(/`(nearset [^`]*)`/).map((piece, i) => (i % 2 ? el("code", piece) : piece));

/**
 * Stands where content would be, and says what to do next.
 * @type {(title: string, advice: string, ...actions: Child[]) => Child}
 */
export const notice = (title, advice, ...actions) =>
  el("div.notice", icon("image"), el("h2", title), el("p", prose(advice)), el("div.actions", ...actions));

/** @type {(title: string, message: string, ...actions: Child[]) => Child} */
export const failure = (title, message, ...actions) =>
  el(
    "div.notice.failure",
    { role: "alert" },
    icon("warning"),
    el("h2", title),
    el("p", prose(message)),
    el("div.actions", ...actions),
  );

/**
 * Is one line above content that is still of use.
 * @param {string} message
 */
export const warning = (message) =>
  el("div.warning", { role: "status" }, icon("warning"), el("p.message", prose(message)));

/**
 * Shows a value once it has been loaded, or why it cannot be.
 * @template T
 * @param {import("../core/load.js").Loaded<T>} loaded
 * @param {(value: T) => Child} show
 * @returns {Child}
 */
export function whenLoaded({ value, error, reload }, show) {
  if (value !== undefined) return [error && warning(error.message), show(value)];
  return error && failure("This cannot be shown", error.message, el("button.button", { onClick: reload }, "Try again"));
}
