import { get } from "../api.js";
import { h, replace } from "../dom.js";
import { count } from "../format.js";
import { link } from "../links.js";
import { icon } from "../parts/icon.js";
import { hasEnded, jobRow, noWorker } from "../parts/job.js";
import { notice, warning } from "../parts/notice.js";
import { pause } from "../visit.js";

export async function jobsPage(query) {
  const load = () => get("/v1/jobs", { after: query.get("after"), limit: 30 });
  const [workers, trouble, list] = [h("span.muted"), h("div"), h("div.stack")];
  let rows = new Map();

  function show(page) {
    workers.textContent = `${count(page.workers, "worker")} alive`;
    replace(trouble, page.workers === 0 && noWorker());
    const same = list.hasChildNodes() && page.jobs.length === rows.size && page.jobs.every((job) => rows.has(job.id));
    rows = new Map(page.jobs.map((job) => [job.id, rows.get(job.id) ?? jobRow(job)]));
    for (const job of page.jobs) rows.get(job.id).update(job);
    if (same) return;
    replace(list,
      rows.size > 0 ? h("div.panel.jobs", [...rows.values()].map((row) => row.element))
        : notice("No jobs yet", "Indexing a collection, or looking for its duplicates, starts one.", h("a.button", { href: "/" }, "See the collections")),
      page.next && h("a.button.more", { href: link("/jobs", { after: page.next }) }, "Older jobs"));
  }

  async function follow(page) {
    for (;;) {
      await pause(page.jobs.every(hasEnded) ? 3000 : 500);
      await load().then((next) => show(page = next), (error) => replace(trouble, warning(error.message)));
    }
  }

  const first = await load();
  show(first);
  follow(first);
  return h("div.stack",
    h("header.bar.heading", h("div.title", h("h1", { tabindex: -1 }, "Jobs"), workers),
      h("a.button", { href: "/monitor/" }, "Queues in asynqmon", icon("outside"))),
    trouble, list);
}
