import { h, setStyle } from "../dom.js";
import { percent } from "../format.js";
import { arrows } from "./grid.js";

// A region is [x, y, width, height] in fractions of a picture.
const smallest = 0.04;
const step = 0.05;
const middle = [0.25, 0.25, 0.5, 0.5];

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function place(element, [x, y, width, height]) {
  setStyle(element, { left: percent(x), top: percent(y), width: percent(width), height: percent(height) });
  return element;
}

// regionPicker returns a picture to draw on, and its instructions. It calls choose with
// the rectangle drawn, or with nothing for the whole picture.
export function regionPicker(picture, region, choose) {
  const box = h("div.region");
  const picker = h("div.canvas.picker", {
    id: "region", tabindex: 0, role: "application", "aria-label": "The part of the image to search for", "aria-describedby": "region-help",
    onpointerdown, onkeydown,
  }, picture, box);
  function show(next) {
    region = next;
    box.hidden = !region;
    if (region) place(box, region);
  }
  // Rounding down keeps the rectangle within the picture.
  const commit = () => choose(region?.map((value) => Math.floor(value * 1000 + 1e-6) / 1000));

  function pointOf(event) {
    const { left, top, width, height } = picker.getBoundingClientRect();
    return [clamp((event.clientX - left) / width, 0, 1), clamp((event.clientY - top) / height, 0, 1)];
  }

  function onpointerdown(down) {
    if (down.button !== 0) return;
    const [before, [x0, y0]] = [region, pointOf(down)];
    picker.setPointerCapture(down.pointerId);
    picker.onpointermove = (move) => {
      const [x, y] = pointOf(move);
      show([Math.min(x, x0), Math.min(y, y0), Math.abs(x - x0), Math.abs(y - y0)]);
    };
    picker.onpointerup = picker.onpointercancel = (end) => {
      picker.onpointermove = picker.onpointerup = picker.onpointercancel = null;
      if (end.type === "pointerup" && region !== before && Math.min(region[2], region[3]) >= smallest) commit();
      else show(before);
    };
  }

  function onkeydown(event) {
    if (event.altKey || event.metaKey) return;
    if (arrows[event.key]) show(region ? nudged(region, arrows[event.key], event.shiftKey) : middle);
    else if (event.key === "Enter") commit();
    else if (event.key === "Escape") choose();
    else return;
    event.preventDefault();
  }

  show(region);
  return [picker, h("p.help", { id: "region-help" },
    h("span.by-pointer", "Drag a rectangle to search for a part."),
    h("span.by-keys", "Arrows move the rectangle, Shift and arrows size it, Enter searches, Escape clears."))];
}

function nudged([x, y, width, height], [across, down], resizing) {
  return resizing
    ? [x, y, clamp(width + across * step, step, 1 - x), clamp(height + down * step, step, 1 - y)]
    : [clamp(x + across * step, 0, 1 - width), clamp(y + down * step, 0, 1 - height), width, height];
}
