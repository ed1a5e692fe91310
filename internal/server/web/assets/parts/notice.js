import { h } from "../dom.js";
import { icon } from "./icon.js";

// prose shows a message of the server's, with its `commands` as code.
export function prose(message) {
  return message.split(/`(nearset [^`]*)`/).map((piece, i) => (i % 2 ? h("code", piece) : piece));
}

// notice stands where content would be, and says what to do next.
export function notice(title, advice, ...actions) {
  return h("div.notice", icon("image"), h("h2", title), h("p", prose(advice)), h("div.actions", actions));
}

export function failure(title, error, ...actions) {
  return h("div.notice.failure", { role: "alert" },
    icon("warning"), h("h2", title), h("p.message", prose(error.message)), h("div.actions", actions));
}

// warning is one line above content that is still of use.
export const warning = (message) => h("div.warning", { role: "status" }, icon("warning"), h("p.message", prose(message)));
