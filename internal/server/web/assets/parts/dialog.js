import { h } from "../dom.js";
import { icon } from "./icon.js";

// openDialog shows content above the page until Escape, its button or a click outside closes it.
export function openDialog(title, content, className = "narrow") {
  const dialog = h(`dialog.${className}`, { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    h("header", h("h2", title), h("button.tool", { "aria-label": "Close", onclick: () => dialog.close() }, icon("close"))),
    content);
  document.body.append(dialog);
  dialog.showModal();
}
