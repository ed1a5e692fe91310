import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { el } from "../../core/dom.js";
import { percent } from "../../core/format.js";
import { arrowOf, clamp, pointIn } from "../../core/geometry.js";

const smallest = 0.04;
const step = 0.05;
const middle = { x: 0.25, y: 0.25, width: 0.5, height: 0.5 };

/** @param {API.Region} region */
export const placing = ({ x, y, width, height }) => ({
  left: percent(x),
  top: percent(y),
  width: percent(width),
  height: percent(height),
});

/**
 * Shows a picture to draw a rectangle on. A finger scrolls the page instead, until it has asked to draw.
 * @param {{ picture: Child, caption: Child, buttons: Child, region?: API.Region, choose: (region?: API.Region) => void }} props
 */
export function RegionPicker({ picture, caption, buttons, region, choose }) {
  const [drawn, setDrawn] = useState(region);
  const [fingerDraws, setFingerDraws] = useState(false);
  const start = useRef(/** @type {Point | null} */ (null));
  useLayoutEffect(() => setDrawn(region), [JSON.stringify(region)]);

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const arrow = arrowOf(event);
    if (arrow) setDrawn(drawn ? nudged(drawn, arrow, event.shiftKey) : middle);
    else if (event.key === "Enter") choose(drawn);
    else if (event.key === "Escape") finish(undefined);
    else return;
    event.preventDefault();
  }

  /** @param {API.Region | undefined} chosen */
  function finish(chosen) {
    setDrawn(chosen);
    setFingerDraws(false);
    if (chosen !== region) choose(chosen);
  }

  const picker = el(
    "div.canvas.picker",
    {
      id: "region",
      tabIndex: 0,
      role: "application",
      "aria-label": "The part of the image to search for",
      "aria-describedby": "region-help",
      onKeyDown,
      onPointerDown: (event) => {
        if (event.button !== 0 || (event.pointerType === "touch" && !fingerDraws)) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        start.current = pointIn(event, event.currentTarget);
      },
      onPointerMove: (event) => start.current && setDrawn(between(start.current, pointIn(event, event.currentTarget))),
      onPointerUp: (event) => {
        if (!start.current) return;
        const box = between(start.current, pointIn(event, event.currentTarget));
        start.current = null;
        finish(Math.min(box.width, box.height) >= smallest ? box : region);
      },
      onPointerCancel: () => {
        start.current = null;
        finish(region);
      },
    },
    picture,
    drawn && el("div.region", { style: placing(drawn) }),
  );

  return el(
    "div.example",
    { class: fingerDraws ? "drawing" : undefined },
    el("div", picker),
    el(
      "div",
      caption,
      el(
        "p.help",
        { id: "region-help" },
        el("span.by-pointer", "Drag a rectangle to search for a part."),
        el("span.by-keys", "Arrows move the rectangle, Shift and arrows size it, Enter searches, Escape clears."),
      ),
      el(
        "div.actions",
        buttons,
        region
          ? el("button.button", { onClick: () => finish(undefined) }, "Use the whole image")
          : el(
              "button.button.by-finger",
              { onClick: () => setFingerDraws(!fingerDraws) },
              fingerDraws ? "Cancel" : "Choose a part",
            ),
      ),
    ),
  );
}

/** @type {(a: Point, b: Point) => API.Region} */
const between = (a, b) => ({
  x: Math.min(a.x, b.x),
  y: Math.min(a.y, b.y),
  width: Math.abs(a.x - b.x),
  height: Math.abs(a.y - b.y),
});

/** @type {(region: API.Region, arrow: Point, resizing: boolean) => API.Region} */
function nudged({ x, y, width, height }, arrow, resizing) {
  return resizing
    ? { x, y, width: clamp(width + arrow.x * step, step, 1 - x), height: clamp(height + arrow.y * step, step, 1 - y) }
    : { x: clamp(x + arrow.x * step, 0, 1 - width), y: clamp(y + arrow.y * step, 0, 1 - height), width, height };
}
