import { useRef } from "preact/hooks";
import { el } from "../core/dom.js";
import { clamp, pointIn } from "../core/geometry.js";
import { sides, thumbnail } from "./picture.js";

/**
 * The point of a picture that is in the middle of its pane, and how many times larger it is than would fit.
 * @typedef {Point & { zoom: number }} View
 */

/** @type {View} */
export const fitted = { x: 0.5, y: 0.5, zoom: 1 };

const closest = 32;
const zoomOfAClick = 4;
const shortestDrag = 4; // pixels

/**
 * Zooms in or out, and leaves one point where it is.
 * @type {(view: View, factor: number, point?: Point) => View}
 */
export function zoomed(view, factor, point = view) {
  const zoom = clamp(view.zoom * factor, 1, closest);
  const shrink = view.zoom / zoom;
  return zoom === 1
    ? fitted
    : { zoom, x: point.x + (view.x - point.x) * shrink, y: point.y + (view.y - point.y) * shrink };
}

/**
 * Shows a picture that can be zoomed by wheel or click, and dragged.
 * @param {object} props
 * @param {ImageName & { width: number, height: number }} props.image
 * @param {View} props.view
 * @param {(view: View) => void} props.setView
 * @param {{ ratio: number, widths: number }} [props.scale] Fits a picture of another shape, and is so many of its widths wide.
 * @param {Child} [props.overlay]
 */
export function ZoomPane({ image, view, setView, scale, overlay }) {
  const sheet = useRef(/** @type {HTMLDivElement | null} */ (null));
  const drag = useRef(/** @type {{ from: PointerEvent, view: View, moved: boolean } | null} */ (null));

  /** @param {PointerEvent} event */
  function pan(event) {
    if (!drag.current || !sheet.current) return;
    const { from, view: start } = drag.current;
    const [across, down] = [event.clientX - from.clientX, event.clientY - from.clientY];
    drag.current.moved ||= Math.hypot(across, down) > shortestDrag;
    if (!drag.current.moved || start.zoom === 1) return;
    const { width, height } = sheet.current.getBoundingClientRect();
    setView({ zoom: start.zoom, x: clamp(start.x - across / width, 0, 1), y: clamp(start.y - down / height, 0, 1) });
  }

  /** @type {(event: MouseEvent, factor: number) => void} */
  function zoomAt(event, factor) {
    if (sheet.current) setView(zoomed(view, factor, pointIn(event, sheet.current)));
  }

  const ratio = image.width / image.height;
  const isZoomed = view.zoom > 1;
  return el(
    "div.pane",
    {
      class: isZoomed ? "zoomed" : undefined,
      onWheel: (event) => {
        event.preventDefault();
        zoomAt(event, 2 ** (-event.deltaY / 300));
      },
      onPointerDown: (event) => {
        if (event.button !== 0) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        drag.current = { from: event, view, moved: false };
      },
      onPointerMove: pan,
      onPointerUp: (event) => {
        if (drag.current?.moved === false) zoomAt(event, isZoomed ? 0 : zoomOfAClick);
      },
      onLostPointerCapture: () => {
        drag.current = null;
      },
    },
    el(
      "div.sheet",
      {
        ref: sheet,
        style: {
          "--shape": ratio,
          "--fit": scale?.ratio ?? ratio,
          "--zoom": view.zoom * (scale?.widths ?? 1),
          "--x": view.x,
          "--y": view.y,
        },
      },
      thumbnail(image, sides.large),
      isZoomed && Math.max(image.width, image.height) > sides.large && el("div.detail", thumbnail(image, sides.full)),
      overlay,
    ),
  );
}
