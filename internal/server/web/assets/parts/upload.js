import { useLayoutEffect, useState } from "preact/hooks";
import { el } from "../core/dom.js";
import { go } from "../core/history.js";
import { Problem } from "../core/http.js";
import { parameter, parameters, searchLink } from "../core/links.js";
import { icon } from "./icon.js";

/**
 * Uploads are kept only by this tab, so that Back leads to the earlier ones.
 * @type {Map<string, File>}
 */
const uploads = new Map();

/** @param {string} id */
export const uploadOf = (id) => uploads.get(id);

/**
 * Gives a file as the API takes it within a query.
 * @type {(file: File) => Promise<string>}
 */
export const base64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve(typeof reader.result === "string" ? reader.result.slice(reader.result.lastIndexOf(",") + 1) : "");
    reader.onerror = () => reject(new Problem("The file cannot be read. Choose it again."));
    reader.readAsDataURL(file);
  });

/** @type {(collection: string, file: File) => void} */
function searchWith(collection, file) {
  const upload = Math.random().toString(36).slice(2);
  uploads.set(upload, file);
  go(
    searchLink(collection, {
      upload,
      method: parameter("method"),
      versus: parameter("versus"),
      where: parameters("where"),
    }),
  );
}

/** @type {(collection: string, text: string) => Child} */
export const uploadButton = (collection, text) =>
  el(
    "label.button.primary.upload",
    { title: "Or drop or paste an image anywhere on the page" },
    icon("image"),
    el("span", text),
    el("input", {
      type: "file",
      accept: "image/*,.heic,.heif",
      onChange: ({ currentTarget: input }) => {
        if (input.files?.length) searchWith(collection, input.files[0]);
        input.value = ""; // so that the same file can be chosen again
      },
    }),
  );

/**
 * Takes a file that is dropped or pasted anywhere.
 * @param {{ collection?: string }} props
 */
export function DropZone({ collection }) {
  const [isDragging, setDragging] = useState(false);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal };
    /** @type {(event: Event, transfer: DataTransfer | null) => void} */
    function take(event, transfer) {
      setDragging(false);
      if (!transfer?.files.length) return;
      event.preventDefault();
      if (collection) searchWith(collection, transfer.files[0]);
    }
    addEventListener(
      "dragover",
      (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        setDragging(true);
      },
      options,
    );
    addEventListener("dragleave", (event) => event.relatedTarget ?? setDragging(false), options);
    addEventListener("drop", (event) => take(event, event.dataTransfer), options);
    addEventListener("paste", (event) => take(event, event.clipboardData), options);
    return () => listening.abort();
  }, [collection]);
  return (
    isDragging &&
    el("div.dropping", collection ? "Drop the image to search" : "Open a collection first, and then drop the image")
  );
}
