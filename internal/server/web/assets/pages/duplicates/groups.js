import { h } from "preact";
import { useMemo } from "preact/hooks";
import { el } from "../../core/dom.js";
import { bytes, count, label, number } from "../../core/format.js";
import { adjust } from "../../core/history.js";
import { here, parameter } from "../../core/links.js";
import { chooser, segments } from "../../parts/form.js";
import { gradually } from "../../parts/gradual.js";
import { notice, warning, whenLoaded } from "../../parts/notice.js";
import { thumbnail } from "../../parts/picture.js";
import { outOfDate } from "../../parts/report.js";
import { useDeciding } from "./deciding.js";
import { fate, pathOf, relationOf, sizeOf } from "./member.js";
import { Review } from "./review.js";
import { Tidy } from "./tidy.js";
import { membersWith, settlement } from "./verdict.js";

const relations = ["identical", "copy", "edited", "similar"];
const membersOnACard = 4;

/**
 * Lists a result's groups, and opens the one that the address names. A group is known by its place in the result.
 * @param {import("../../parts/report.js").Finished<API.DuplicatesResult> & { action: string }} props
 */
export function Groups({ job, result, collection, others, action }) {
  const { groups } = result;
  const deciding = useDeciding(job, groups, [collection.published, others.map((other) => other.published)]);
  const relation = parameter("relation");
  const byPath = parameter("sort") === "path";
  const byRelation = useMemo(() => placesByRelation(groups, byPath), [groups, byPath]);

  return whenLoaded(deciding.loaded, () => {
    /** @param {number} place */
    const isOpen = (place) => !settlement(groups[place], deciding.verdictOn(place));
    const order = byRelation.get(relation) ?? [];
    const open = order.filter(isOpen);
    const onlyOpen = parameter("status") === "open";
    const [shown, more] = gradually(`groups-${relation}`, onlyOpen ? open : order, 30);
    const progress = reviewProgress(order.length - open.length, order.length);
    /** @param {number} place */
    const linkTo = (place) => here({ job: job.id, group: place + 1 });
    const opened = Number(parameter("group")) - 1;

    return [
      outOfDate(deciding.changes, action),
      omissions(result),
      opened < 0 && deciding.failure && warning(deciding.failure),
      groups.length === 0
        ? nothingFound(result)
        : [
            el(
              "div.bar",
              el(
                "a.button.primary",
                { id: "review", href: linkTo(open.at(0) ?? order.at(0) ?? 0), "data-move": "dialog" },
                "Review",
              ),
              progress,
              el("a.button.end", { href: here({ tidy: "command" }), "data-move": "dialog" }, "Clear the copies…"),
            ),
            listOptions(byRelation, relation),
            shown.length === 0 &&
              notice("Nothing left to review", "To move the removable files aside, choose “Clear the copies”."),
            el(
              "ul.groups",
              shown.map((place) =>
                card({ group: groups[place], verdict: deciding.verdictOn(place) }, place, linkTo(place)),
              ),
            ),
            more,
          ],
      opened in groups && h(Review, { groups, place: opened, order, isOpen, onlyOpen, progress, deciding }),
      parameter("tidy") &&
        h(Tidy, {
          job,
          collection,
          judged: groups.map((group, place) => ({ group, verdict: deciding.verdictOn(place) })),
        }),
    ];
  });
}

/**
 * Returns the places of the groups that have a member of each relation, and of all of them under "".
 * @type {(groups: API.DuplicateGroup[], byPath: boolean) => Map<string, number[]>}
 */
function placesByRelation(groups, byPath) {
  const all = [...groups.keys()];
  if (!byPath) all.sort((a, b) => groups[b].freed_bytes - groups[a].freed_bytes);
  const byRelation = new Map([["", all]]);
  for (const relation of relations) {
    const places = all.filter((place) => groups[place].members.some((member) => member.relation === relation));
    if (places.length > 0) byRelation.set(relation, places);
  }
  return byRelation;
}

/** @type {(done: number, total: number) => Child} */
const reviewProgress = (done, total) =>
  el(
    "div.reviewed",
    el("small", `${number(done)} of ${count(total, "group")} reviewed`),
    el("progress", { max: total, value: done }),
  );

/** @type {(byRelation: Map<string, number[]>, relation: string) => Child} */
function listOptions(byRelation, relation) {
  /** @type {[string, string][]} */
  const choices = [...byRelation].map(([name, places]) => [name, `${label(name || "all")} ${number(places.length)}`]);
  /** @type {(name: string, offered: [string, string][]) => Child} */
  const option = (name, offered) =>
    el(
      "label",
      { "aria-label": label(name) },
      chooser(name, offered, parameter(name), (value) => adjust(here({ [name]: value }))),
    );
  return el(
    "div.bar",
    segments("Relation", choices, relation, (value) => adjust(here({ relation: value }))),
    el(
      "div.actions.end",
      option("status", [
        ["", "Reviewed or not"],
        ["open", "Not reviewed yet"],
      ]),
      option("sort", [
        ["", "Most space first"],
        ["path", "By path"],
      ]),
    ),
  );
}

/** @param {API.DuplicatesResult} result */
const omissions = ({ changed, warnings = [] }) => [
  changed > 0 && warning(`Left out: ${count(changed, "file")} changed or deleted after indexing.`),
  warnings.map((text) => warning(`Copies may have been missed: ${text}.`)),
];

/** @param {API.DuplicatesResult} result */
function nothingFound({ reviewed, images, against }) {
  if (reviewed > 0) return notice("Nothing left to review", `${count(reviewed, "group")} reviewed and kept.`);
  const original = against ? `one in ${against}` : "another";
  return notice(
    "No duplicates",
    `None of the ${count(images, "image")} is a copy of ${original}. For images that only look alike, choose one under Images.`,
  );
}

/** @type {(judged: import("./verdict.js").Judged, place: number, href: string) => Child} */
function card(judged, place, href) {
  const { group, verdict } = judged;
  const settled = settlement(group, verdict);
  const removable = membersWith(group, verdict, "removable").reduce((sum, { size }) => sum + size, 0);
  const freed = Math.min(removable, group.freed_bytes); // which knows that a hard link frees nothing
  return el(
    "li",
    { key: place },
    el(
      "a.panel.group",
      { id: `group-${place + 1}`, href, "data-move": "dialog" },
      el(
        "header.bar",
        el("b", count(group.members.length, "file")),
        freed > 0 && el("span.muted", `frees ${bytes(freed)}`),
        settled && el("span.badge.good.end", settled),
      ),
      el(
        "ul.members",
        group.members
          .slice(0, membersOnACard)
          .map((member, i) =>
            el(
              "li",
              el("span.mount", thumbnail(member)),
              el(
                "div",
                pathOf(group, i),
                el("small", sizeOf(member)),
                el("div.tags", fate(judged, i), el("small", relationOf(member))),
              ),
            ),
          ),
      ),
      group.members.length > membersOnACard && el("small", `and ${number(group.members.length - membersOnACard)} more`),
    ),
  );
}
