import { enqueue, get, latestJob } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { imagesLink, pageLink } from "../links.js";
import { refresh } from "../router.js";
import { form } from "./form.js";
import { hasEnded, liveJob } from "./job.js";
import { failure, notice } from "./notice.js";
import { uploadButton } from "./upload.js";

// framed puts a collection's name, tabs and index job above a page, which is given
// the query string, the collection and that job.
export function framed(page) {
  return async (query, name) => {
    // In this order, a job that has ended is never shown with the collection from before it.
    const job = await latestJob(name, "index", 1);
    const collection = await get(`/v1/collections/${name}`);
    const ready = collection.images > 0 && !collection.error;
    const content = ready || location.pathname === pageLink(name, "index")
      ? await page(query, collection, job).catch((error) => failure("This page cannot be shown", error, h("button.button", { onclick: refresh }, "Try again")))
      : whyEmpty(collection, job);
    return h("div.stack", { "data-collection": name },
      h("header.frame",
        h("div.title", h("h1", { tabindex: -1 }, name), collection.generation > 0 && h("span.muted", count(collection.images, "image"))),
        tabs(name),
        ready && uploadButton()),
      job && (!hasEnded(job) || job.state === "failed") && liveJob(job),
      content);
  };
}

function tabs(name) {
  const here = location.pathname.replace(pageLink(name, "search"), imagesLink(name));
  return h("nav.tabs", { "aria-label": "Collection" }, ["Images", "Duplicates", "Matrix", "Evaluation", "Index"].map((label, i) => {
    const href = i ? pageLink(name, label.toLowerCase()) : imagesLink(name);
    return h("a", { id: `tab-${i}`, href, "aria-current": href === here && "page" }, label);
  }));
}

export function indexButton(name, label, request) {
  return form("inline", () => enqueue(name, "index", request).then(refresh), h("button.button.primary", label));
}

function whyEmpty({ name, error, generation, skipped, source }, job) {
  const settings = (label) => h("a.button", { href: pageLink(name, "index") }, label);
  if (job && !hasEnded(job)) return notice("Indexing", "The images appear here as soon as the job is done. It goes on if you leave this page.");
  if (error) return failure("The index cannot be read", new Error(error), indexButton(name, "Reindex"), settings("Manage the index"));
  if (generation === 0) return notice("Not indexed yet", `Index ${source} to browse and search it.`, indexButton(name, "Index now"));
  return notice("No images were found", `Put images in ${source}, and reindex.`,
    indexButton(name, "Reindex"), skipped > 0 && settings(`See ${count(skipped, "skipped file")}`));
}
