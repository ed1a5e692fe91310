import { useState } from "preact/hooks";
import { el } from "../core/dom.js";
import { icon } from "./icon.js";

/**
 * Shows text with a button that copies it. Plain HTTP has no clipboard, so one click also selects it all.
 * @param {{ text: string }} props
 */
export function Copyable({ text }) {
  const [copied, setCopied] = useState("");
  const title = copied === text ? "Copied" : "Copy";
  const copy = () => void navigator.clipboard.writeText(text).then(() => setCopied(text));
  return el(
    "div.copyable",
    el("code", text),
    isSecureContext &&
      el("button.tool", { title, "aria-label": title, onClick: copy }, icon(copied === text ? "check" : "copy")),
  );
}
