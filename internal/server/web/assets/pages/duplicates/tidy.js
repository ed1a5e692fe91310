import { h } from "preact";
import { useState } from "preact/hooks";
import { getDuplicatesStatus } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { count, locationOf, number } from "../../core/format.js";
import { closeDialog } from "../../core/history.js";
import { useLoad } from "../../core/load.js";
import { Copyable } from "../../parts/copyable.js";
import { Dialog } from "../../parts/dialog.js";
import { field } from "../../parts/form.js";
import { warning } from "../../parts/notice.js";
import { membersWith, settlement } from "./verdict.js";

/** @typedef {import("./verdict.js").Judged} Judged */

/**
 * Gives the commands that move the removable files. The server itself never changes a source.
 * @param {{ job: API.Job, collection: API.Summary, judged: Judged[] }} props
 */
export function Tidy({ job, collection: { name, source }, judged }) {
  const [place, setPlace] = useState(locationOf(source, "set-aside"));
  const newest = useLoad((signal) => getDuplicatesStatus(name, "", signal), []);
  const unreviewed = judged.filter(({ group, verdict }) => !settlement(group, verdict)).length;
  /** @type {(heading: string, flag: string) => Child} */
  const step = (heading, flag) =>
    el("section", el("h3", heading), h(Copyable, { text: `nearset tidy ${name} --to=${quoted(place)}${flag}` }));

  const content = el(
    "div.stack",
    el(
      "p",
      "Run these where the files are, with this server's NEARSET_STORE. They honour your decisions, and delete nothing.",
    ),
    expectation(job, newest, judged),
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
 * Says how many files the commands will move, if this result can tell.
 * @type {(job: API.Job, newest: import("../../core/load.js").Loaded<API.DuplicatesStatus>, judged: Judged[]) => Child}
 */
function expectation(job, { value: newest, loading }, judged) {
  if (loading) return null;
  if (newest?.job !== job.id) return warning("They follow the collection's newest search, which is not this one.");
  if (newest.changes.some((change) => change.startsWith("collection ")))
    return warning("The images have changed, so they search again, and may move files that this page does not show.");
  /** @param {"removable" | "at risk"} fate */
  const files = (fate) =>
    new Set(judged.flatMap(({ group, verdict }) => membersWith(group, verdict, fate)).map(({ key }) => key)).size;
  const atRisk = files("at risk");
  return el(
    "p",
    el("b", `${count(files("removable"), "file")} will move`),
    atRisk > 0 && `, and up to ${number(atRisk)} more if nothing is lost by it`,
    ".",
  );
}

/**
 * Makes text one word for a POSIX shell.
 * @param {string} text
 */
const quoted = (text) => (/^[\w/.:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
