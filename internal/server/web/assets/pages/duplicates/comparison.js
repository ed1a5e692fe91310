import { h } from "preact";
import { useState } from "preact/hooks";
import { getAttributes, getDifferences } from "../../core/api.js";
import { el } from "../../core/dom.js";
import { count, date, label } from "../../core/format.js";
import { cornersOf, identity, project, whole } from "../../core/geometry.js";
import { useLoad } from "../../core/load.js";
import { facts } from "../../parts/figures.js";
import { icon } from "../../parts/icon.js";
import { outlines } from "../../parts/picture.js";
import { fitted, ZoomPane, zoomed } from "../../parts/zoom.js";
import { commandButton, useKeys } from "./commands.js";
import { fate, numberOf, pathOf, relationOf, sizeOf } from "./member.js";
import { fateOf } from "./verdict.js";

/**
 * @typedef {import("../../parts/zoom.js").View} View
 * @typedef {import("./verdict.js").Judged} Judged
 */

/** @type {API.Differences} */
const noDifferences = { aligned: true, to_other: identity, from_other: identity, regions: [] };

/**
 * Shows the proposed keeper and a member, side by side or one over the other. Both zoom to the same part of the picture.
 * @param {{ judged: Judged, member: number }} props
 */
export function Comparison({ judged, member }) {
  const keeper = judged.group.members[0];
  const other = judged.group.members[member];
  const isTwin = Boolean(other.digest) && other.digest === keeper.digest;
  const loaded = useLoad(
    async (signal) => (isTwin ? noDifferences : getDifferences(keeper, other, signal)),
    [keeper, other],
  );
  const differences = (!loaded.loading && loaded.value) || noDifferences;

  // The view is of the keeper, and stays while the members beside it change.
  const [held, setHeld] = useState({ keeper, view: fitted });
  const view = held.keeper === keeper ? held.view : fitted;
  /** @param {View} next */
  const setView = (next) => setHeld({ keeper, view: next });
  const [onTop, setOnTop] = useState(/** @type {"keeper" | "other" | null} */ (null));
  const [isMarked, setMarked] = useState(true);

  const commands = [
    { key: "f", text: "Flip", run: () => setOnTop(onTop === "other" ? "keeper" : "other"), isPressed: onTop !== null },
    { key: "s", text: "Side by side", run: () => setOnTop(null), isPressed: onTop === null },
    { key: "d", text: "Differences", run: () => setMarked(!isMarked), isPressed: isMarked },
    {
      key: "-",
      text: "Zoom out",
      symbol: icon("minus"),
      run: () => setView(zoomed(view, 1 / 2)),
      isOff: view.zoom === 1,
    },
    { key: "+", text: "Zoom in", symbol: icon("plus"), run: () => setView(zoomed(view, 2)) },
  ];
  useKeys(commands);

  const boxes = differences.regions.map(cornersOf);
  /** @type {(projection: number[], own: Point[][]) => Child} */
  const marks = (projection, own) => isMarked && [el("div.overlap", outlines(overlapUnder(projection))), outlines(own)];
  const isLinked = view.zoom > 1 || onTop !== null;
  const keeperPane = h(ZoomPane, { image: keeper, view, setView, overlay: marks(differences.from_other, boxes) });
  const otherPane = h(ZoomPane, {
    image: other,
    view: isLinked ? { ...view, ...project(differences.to_other, view) } : fitted,
    setView: (next) => setView(next.zoom === 1 ? fitted : { ...next, ...project(differences.from_other, next) }),
    scale: isLinked
      ? { ratio: keeper.width / keeper.height, widths: widthIn(keeper, differences.from_other) }
      : undefined,
    overlay: marks(
      differences.to_other,
      boxes.map((box) => box.map((corner) => project(differences.to_other, corner))),
    ),
  });

  return [
    el(
      "div.bar.looking",
      el("p.muted", { role: "status" }, isTwin ? "The two files have the same bytes." : finding(loaded)),
      el("div.actions.end", commands.map(commandButton)),
    ),
    el(
      "div.compared",
      { "data-on-top": onTop ?? undefined },
      el("figure.keeper", keeperPane, h(Caption, { judged, place: 0, beside: member })),
      el("figure.other", otherPane, h(Caption, { judged, place: member, beside: 0 })),
    ),
  ];
}

/** @param {import("../../core/load.js").Loaded<API.Differences>} loaded */
function finding({ value, error, loading }) {
  if (error) return `The two cannot be compared: ${error.message}`;
  if (loading || !value) return "Looking for differences…";
  if (!value.aligned) return "One cannot be laid over the other.";
  const found =
    value.regions.length > 0
      ? `they differ in ${count(value.regions.length, "place")}.`
      : "no spot differs, apart from size, compression and overall colour.";
  const isPartial = [value.to_other, value.from_other].some((projection) => overlapUnder(projection).length > 0);
  return isPartial ? `One shows more than the other. Where they overlap, ${found}` : label(found);
}

/**
 * Returns the outline of one picture in the other, unless it is just the other's own.
 * @param {number[]} projection
 */
function overlapUnder(projection) {
  const corners = cornersOf(whole).map((corner) => project(projection, corner));
  /** @param {number} share */
  const isAtAnEdge = (share) => Math.min(Math.abs(share), Math.abs(1 - share)) < 0.01;
  return corners.every(({ x, y }) => isAtAnEdge(x) && isAtAnEdge(y)) ? [] : [corners];
}

/**
 * Measures the width of a picture that is projected onto the keeper, in the keeper's widths.
 * @type {(keeper: API.Duplicate, projection: number[]) => number}
 */
function widthIn({ width, height }, projection) {
  const left = project(projection, { x: 0, y: 0.5 });
  const right = project(projection, { x: 1, y: 0.5 });
  return Math.hypot(right.x - left.x, ((right.y - left.y) * height) / width);
}

/** @param {{ judged: Judged, place: number, beside: number }} props */
function Caption({ judged, place, beside }) {
  const member = judged.group.members[place];
  const { value, loading } = useLoad((signal) => getAttributes(member, signal), [member]);
  /** @type {Partial<Record<string, string>>} */
  const { taken, camera, format } = (!loading && value?.attributes) || {};
  const reason = ["removable", "at risk"].includes(fateOf(judged.group, judged.verdict, place)) ? "" : member.reason;
  const because = place === 0 ? "Put ahead of 2 because" : "Stays because";
  return el(
    "figcaption",
    el(
      "div.tags",
      numberOf(place),
      fate(judged, place),
      el("span", relationOf(member)),
      reason && el("span.muted", `${because} ${reason}.`),
    ),
    pathOf(judged.group, place, beside),
    facts({
      Size: [sizeOf(member), format && ` · ${format.toUpperCase()}`],
      Taken: taken && [date(taken), camera && ` · ${camera}`],
      Modified: member.modified && date(member.modified),
    }),
  );
}
