import { createContext, h } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { el } from "../core/dom.js";
import { Problem } from "../core/http.js";
import { thumbnailLink } from "../core/links.js";
import { downloadPicture } from "./downloads.js";
import { icon } from "./icon.js";

/** The longer sides that the server makes. */
export const sides = { small: 400, large: 1200, full: 8192 };

/** Thumbnails are asked for again when the index has a new generation. */
export const Generation = createContext(0);

/**
 * Shows a file, and tells the style sheet its shape.
 * @param {{ file: Blob, alt: string }} props
 */
export function Picture({ file, alt }) {
  const [src, setSource] = useState("");
  const [ratio, setRatio] = useState(1.5);
  useLayoutEffect(() => {
    const url = URL.createObjectURL(file);
    setSource(url);
    return () => URL.revokeObjectURL(url);
  }, [file]);
  return el("img", {
    src: src || undefined,
    alt,
    draggable: false,
    style: { "--ratio": ratio },
    onLoad: ({ currentTarget: image }) => setRatio(image.naturalWidth / image.naturalHeight),
  });
}

/** @type {(image: ImageName, side?: number) => Child} */
export function thumbnail(image, side = sides.small) {
  const url = thumbnailLink(image, side);
  return h(Thumbnail, { key: url, url, alt: image.key, urgent: side > sides.small });
}

/** @param {{ url: string, alt: string, urgent: boolean }} props */
function Thumbnail({ url, alt, urgent }) {
  const placeholder = useRef(/** @type {HTMLSpanElement | null} */ (null));
  const [file, setFile] = useState(/** @type {Blob | null} */ (null));
  const [problem, setProblem] = useState(/** @type {Problem | null} */ (null));
  const [retries, setRetries] = useState(0);
  const wanted = useNearView(placeholder) || urgent || file !== null;
  const generation = useContext(Generation);

  useLayoutEffect(() => {
    if (!wanted) return undefined;
    const controller = new AbortController();
    downloadPicture(url, urgent, controller.signal).then(setFile, (error) => {
      if (controller.signal.aborted) return;
      const cause = Problem.from(error);
      setProblem(cause);
      if (mayPass(cause)) setTimeout(() => setRetries(retries + 1), 1000 * Math.min(2 ** retries, 15));
    });
    return () => controller.abort();
  }, [wanted, retries, generation]);

  if (file) return h(Picture, { file, alt });
  return el(
    "span.missing",
    { ref: placeholder, title: problem?.message },
    problem && [icon("image"), el("small", excuse(problem))],
  );
}

/** @param {Problem} problem */
const mayPass = ({ status }) => status === 0 || status === 429 || status >= 500;

/** @param {Problem} problem */
function excuse(problem) {
  if (mayPass(problem)) return "Not loaded. Trying again…";
  return problem.status === 404 || problem.status === 409 ? "Changed or gone. Reindex to update." : problem.message;
}

/** @param {{ current: Element | null }} element */
function useNearView(element) {
  const [isNear, setNear] = useState(false);
  useLayoutEffect(() => {
    const observer = new IntersectionObserver((changes) => setNear(changes[changes.length - 1].isIntersecting), {
      rootMargin: "100% 0px",
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return isNear;
}

/**
 * Draws shapes over a picture.
 * @param {Point[][]} shapes
 */
export const outlines = (shapes) =>
  el(
    "svg.outlines",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    shapes.map((corners) => el("polygon", { points: corners.map(({ x, y }) => `${x},${y}`).join(" ") })),
  );
