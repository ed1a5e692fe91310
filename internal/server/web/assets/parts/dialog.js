import { useLayoutEffect, useRef } from "preact/hooks";
import { el } from "../core/dom.js";
import { icon } from "./icon.js";

/**
 * Shows content above the page, until Escape, its button or a click outside asks to close it.
 * @param {{ title: string, class?: string, tools?: Child, content: Child, close: () => void }} props
 */
export function Dialog({ title, class: className, tools, content, close }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return el(
    "dialog",
    { ref: dialog, class: className, "aria-label": title, closedby: "any", onClose: close },
    el(
      "header",
      el("h2", { tabIndex: -1 }, title),
      tools,
      el("button.tool", { "aria-label": "Close", onClick: () => dialog.current?.close() }, icon("close")),
    ),
    content,
  );
}
