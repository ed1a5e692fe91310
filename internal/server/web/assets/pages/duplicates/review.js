import { h } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { el } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { amend, closeDialog } from "../../core/history.js";
import { here } from "../../core/links.js";
import { Dialog } from "../../parts/dialog.js";
import { gradually } from "../../parts/gradual.js";
import { icon } from "../../parts/icon.js";
import { warning } from "../../parts/notice.js";
import { sides, thumbnail } from "../../parts/picture.js";
import { commandButton, useKeys } from "./commands.js";
import { Comparison } from "./comparison.js";
import { fate, numberOf, pathOf } from "./member.js";
import { isEmpty, settlement } from "./verdict.js";

/**
 * @typedef {object} Props
 * @property {API.DuplicateGroup[]} groups
 * @property {number} place That of the group in view.
 * @property {number[]} order The places that the review goes through.
 * @property {(place: number) => boolean} isOpen
 * @property {boolean} onlyOpen It passes over the groups that are settled.
 * @property {Child} progress
 * @property {import("./deciding.js").Deciding} deciding
 */

const close = () => closeDialog(["group"]);

/** @param {number | undefined} place */
const turnTo = (place) => place !== undefined && amend(here({ group: place + 1 }));

/**
 * Sets a group's proposed keeper beside one other member at a time, and takes the verdict.
 * @param {Props} props
 */
export function Review({ groups, place, order, isOpen, onlyOpen, progress, deciding }) {
  const group = groups[place];
  const judged = { group, verdict: deciding.verdictOn(place) };
  const [chosen, setChosen] = useState({ place, member: 1 });
  const member = chosen.place === place ? chosen.member : 1;
  const last = group.members.length - 1;
  /** @param {number} wanted */
  const show = (wanted) => setChosen({ place, member: wanted > last ? 1 : wanted || last });

  const position = order.indexOf(place);
  /** @param {number} other */
  const isVisited = (other) => !onlyOpen || isOpen(other);
  const previous = order.findLast((other, i) => i < position && isVisited(other));
  const next = order.find((other, i) => i > position && isVisited(other));

  /** @param {import("./verdict.js").Verdict} change */
  function decide(change) {
    if (settlement(group, deciding.add(place, change))) turnTo(next);
    else show(member + 1);
  }
  const isTwin = group.members[member].digest === group.members[0].digest;
  // Kept alone, the member would become the next search's keeper, and the present one could go.
  const keptToo = judged.verdict.keeper === undefined ? [0, member] : [member];
  const isPair = last === 1;
  const isKeeper = member === judged.verdict.keeper;
  const verdicts = [
    { key: "a", text: "Agree", run: () => decide({ agreed: true }), isPrimary: true },
    { key: "k", text: `Keep ${member + 1} instead`, run: () => decide({ keeper: member }), isOff: isKeeper },
    {
      key: "t",
      text: `Keep ${member + 1} too`,
      run: () => decide({ kept: keptToo }),
      isOff: isKeeper,
      isHidden: isPair,
    },
    { key: "b", text: isPair ? "Keep both" : "Keep all", run: () => decide({ kept: [...group.members.keys()] }) },
    { key: "n", text: "Not the same", run: () => decide({ apart: [member] }), isOff: isTwin },
    { key: "r", text: "Reset", run: () => deciding.reset(place), isHidden: isEmpty(judged.verdict) },
    { key: "u", text: "Undo", run: () => turnTo(deciding.undo()), isOff: !deciding.canUndo },
  ];
  const back = {
    key: "ArrowLeft",
    text: "Previous group",
    symbol: icon("left"),
    run: () => turnTo(previous),
    isOff: previous === undefined,
  };
  const forward = {
    key: "ArrowRight",
    text: "Next group",
    symbol: icon("right"),
    run: () => turnTo(next),
    isOff: next === undefined,
  };
  useKeys([
    ...verdicts,
    back,
    forward,
    { key: "ArrowUp", text: "Previous member", run: () => show(member - 1) },
    { key: "ArrowDown", text: "Next member", run: () => show(member + 1) },
  ]);
  useLayoutEffect(() => {
    document.querySelector(".strip [aria-pressed=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [member]);

  const settled = settlement(group, judged.verdict);
  const content = [
    h(Comparison, { judged, member }),
    group.members.length > 2 && strip(judged, place, member, show),
    el(
      "footer",
      deciding.failure &&
        el(
          "div.bar",
          { role: "alert" },
          warning(deciding.failure),
          el("button.button", { onClick: deciding.dismissFailure }, "Dismiss"),
        ),
      el("div.actions", verdicts.map(commandButton)),
    ),
    next !== undefined &&
      el(
        "div",
        { hidden: true },
        groups[next].members.slice(0, 2).map((ahead) => thumbnail(ahead, sides.large)),
      ),
  ];
  const tools = el(
    "div.actions",
    commandButton(back),
    commandButton(forward),
    el("span.badge.good", { role: "status" }, settled, settled && next === undefined && " · that was the last group"),
    deciding.isSending && el("small", { "data-saving": "" }, "Saving…"),
    progress,
  );
  const title = position < 0 ? "Group" : `Group ${number(position + 1)} of ${number(order.length)}`;
  return h(Dialog, { title, class: "whole review", tools, content, close });
}

/**
 * Offers the members that can be set beside the keeper.
 * @type {(judged: import("./verdict.js").Judged, place: number, present: number, show: (member: number) => void) => Child}
 */
function strip(judged, place, present, show) {
  const [shown, more] = gradually(`members-${place}`, judged.group.members.slice(1), 24);
  const buttons = shown.map((member, i) =>
    el(
      "button",
      { key: `${place}-${i}`, "aria-pressed": i + 1 === present, onClick: () => show(i + 1) },
      el("span.mount", thumbnail(member)),
      el("span", pathOf(judged.group, i + 1), el("span.tags", numberOf(i + 1), fate(judged, i + 1))),
    ),
  );
  return el("div.strip", { role: "group", "aria-label": "Members; the up and down arrows choose one" }, buttons, more);
}
