import { useLayoutEffect } from "preact/hooks";
import { el } from "../../core/dom.js";

/**
 * Something that both a button and a single key do.
 * @typedef {object} Command
 * @property {string} key
 * @property {string} text
 * @property {() => unknown} run
 * @property {Child} [symbol] Is shown in place of the text.
 * @property {boolean} [isOff]
 * @property {boolean} [isHidden]
 * @property {boolean} [isPrimary]
 * @property {boolean} [isPressed]
 */

/** @param {Command[]} commands */
export function useKeys(commands) {
  useLayoutEffect(() => {
    /** @param {KeyboardEvent} event */
    function obey(event) {
      const command = commands.find(({ key }) => key.toLowerCase() === event.key.toLowerCase());
      if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      // A letter that is held down would decide about groups that nobody has seen.
      const isHeldLetter = event.repeat && /^\w$/.test(event.key);
      if (!command.isOff && !command.isHidden && !isHeldLetter) command.run();
    }
    addEventListener("keydown", obey);
    return () => removeEventListener("keydown", obey);
  });
}

/** @param {Command} command */
export function commandButton({ key, text, run, symbol, isOff, isHidden, isPrimary, isPressed }) {
  if (isHidden) return null;
  const shared = { key, "aria-keyshortcuts": key, "aria-pressed": isPressed, disabled: isOff };
  if (symbol) return el("button.tool", { ...shared, title: text, "aria-label": text, onClick: run }, symbol);
  // The second click of a double one would fall on the next group.
  return el(
    "button.button",
    { ...shared, class: isPrimary ? "primary" : undefined, onClick: (event) => event.detail < 2 && run() },
    text,
    el("kbd", { "aria-hidden": "true" }, key.toUpperCase()),
  );
}
