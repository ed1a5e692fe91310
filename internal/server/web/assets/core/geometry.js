/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * The step that each arrow key takes.
 * @type {Partial<Record<string, Point>>}
 */
const arrows = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/**
 * With Alt or Command, an arrow is the browser's.
 * @param {KeyboardEvent} event
 */
export const arrowOf = (event) => (event.altKey || event.metaKey ? undefined : arrows[event.key]);

/**
 * Returns where in an element the pointer is, or the nearest point of it.
 * @param {MouseEvent} event
 * @param {Element} element
 * @returns {Point}
 */
export function pointIn(event, element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: clamp((event.clientX - left) / width, 0, 1), y: clamp((event.clientY - top) / height, 0, 1) };
}

/** @type {(region: API.Region) => Point[]} */
export const cornersOf = ({ x, y, width, height }) => [
  { x, y },
  { x: x + width, y },
  { x: x + width, y: y + height },
  { x, y: y + height },
];

/** @type {API.Region} */
export const whole = { x: 0, y: 0, width: 1, height: 1 };

/** A projection is a 3×3 matrix, row by row, on (x, y, 1). */
export const identity = [1, 0, 0, 0, 1, 0, 0, 0, 1];

/** @type {(projection: number[], point: Point) => Point} */
export function project(m, { x, y }) {
  const w = m[6] * x + m[7] * y + m[8];
  return { x: (m[0] * x + m[1] * y + m[2]) / w, y: (m[3] * x + m[4] * y + m[5]) / w };
}
