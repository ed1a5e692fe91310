import { h } from "preact";
import { useState } from "preact/hooks";
import { getDuplicatesStatus } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { count, locationOf } from "../../core/format.js";
import { closeDialog } from "../../core/history.js";
import { useLoad } from "../../core/load.js";
import { Copyable } from "../../parts/copyable.js";
import { Dialog } from "../../parts/dialog.js";
import { field } from "../../parts/form.js";
import { warning } from "../../parts/notice.js";

/**
 * Gives the commands that move the removable files. The server itself never changes a source.
 * @param {{ job: API.Job, collection: API.Summary, unreviewed: number }} props
 */
export function Tidy({ job, collection: { name, source }, unreviewed }) {
  const [place, setPlace] = useState(locationOf(source, "set-aside"));
  const newest = useLoad((signal) => getDuplicatesStatus(name, "", signal), []).value;
  /** @type {(heading: string, flag: string) => Child} */
  const step = (heading, flag) =>
    el("section", el("h3", heading), h(Copyable, { text: `nearset tidy ${name} --to=${quoted(place)}${flag}` }));

  const content = el(
    "div.stack",
    el(
      "p",
      "Run these where the files are, with this server's NEARSET_STORE. They honour your decisions, and delete nothing.",
    ),
    newest && newest.job !== job.id && warning("They follow the collection's newest search, and this is an older one."),
    unreviewed > 0 &&
      warning(
        `${count(unreviewed, "group has", "groups have")} not been reviewed. Removable files are moved from those too.`,
      ),
    field(
      "Move them to",
      el("input", {
        name: "place",
        value: place,
        autocapitalize: "none",
        onInput: (event) => setPlace(event.currentTarget.value),
      }),
    ),
    step("List what would move", ""),
    step("Move it", " --apply"),
    step("Put it back", " --undo"),
  );
  return h(Dialog, { title: "Clear the copies", class: "tidy", content, close: () => closeDialog(["tidy"]) });
}

/**
 * Makes text one word for a POSIX shell.
 * @param {string} text
 */
const quoted = (text) => (/^[\w/.:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
