import { h } from "../dom.js";
import { searchLink } from "../links.js";
import { go } from "../router.js";
import { openDialog } from "./dialog.js";
import { icon } from "./icon.js";
import { prose } from "./notice.js";

const maxBytes = 180e6; // in base64, this is just within a request's limit

// Uploads are kept only by this tab, so that Back leads to the earlier ones.
const uploads = new Map();

export const uploadOf = (id) => uploads.get(id);

// base64 gives a file as the API takes it within a query.
export function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
    reader.onerror = () => reject(new Error(`${file.name} cannot be read; choose it again`));
    reader.readAsDataURL(file);
  });
}

const openCollection = () => document.querySelector("[data-collection]")?.dataset.collection;

function searchWith(file) {
  const refuse = (reason) => openDialog("Cannot search with this file", h("p", prose(reason)));
  if (!openCollection()) return refuse("Open a collection first, and then drop or paste the image again.");
  if (file.size === 0) return refuse("It is empty. Choose an image file.");
  if (file.size > maxBytes) return refuse("It is too large for the browser to send. Use `nearset query` instead.");
  const upload = Date.now().toString(36);
  uploads.set(upload, { file, url: URL.createObjectURL(file) });
  const present = new URLSearchParams(location.search);
  go(searchLink(openCollection(), { upload, method: present.get("method"), versus: present.get("versus") }));
}

export function uploadButton() {
  const input = h("input", { type: "file", accept: "image/*,.heic,.heif", hidden: true, onchange: () => input.files[0] && searchWith(input.files[0]) });
  const title = "Or drop or paste an image anywhere on the page";
  return [h("button.button.primary", { title, onclick: () => input.click() }, icon("image"), "Search by image"), input];
}

export function acceptDropsAndPastes() {
  const invite = (on) => document.body.classList.toggle("dropping", on);
  const take = (event, transfer) => {
    invite(false);
    if (!transfer.files.length) return;
    event.preventDefault();
    searchWith(transfer.files[0]);
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    invite(Boolean(openCollection()));
  });
  addEventListener("dragleave", (event) => event.relatedTarget || invite(false));
  addEventListener("drop", (event) => take(event, event.dataTransfer));
  addEventListener("paste", (event) => take(event, event.clipboardData));
}
