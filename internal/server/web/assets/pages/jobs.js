import { getJobs } from "../core/api.js";
import { el } from "../core/dom.js";
import { count } from "../core/format.js";
import { link, parameter } from "../core/links.js";
import { useLoad } from "../core/load.js";
import { icon } from "../parts/icon.js";
import { jobRow, noWorker, pollingPace } from "../parts/job.js";
import { notice, whenLoaded } from "../parts/notice.js";

export function JobsPage() {
  const after = parameter("after");
  const loaded = useLoad((signal) => getJobs({ after, limit: 30 }, signal), [after], pollingPace);
  return el(
    "div.stack",
    el(
      "header.bar.heading",
      el(
        "div.title",
        el("h1", { tabIndex: -1 }, "Jobs"),
        loaded.value && el("span.muted", `${count(loaded.value.workers, "worker")} alive`),
      ),
      el("a.button", { href: "/monitor/" }, "Queues in asynqmon", icon("outside")),
    ),
    whenLoaded(loaded, ({ jobs, workers, next }) => [
      workers === 0 && noWorker(),
      jobs.length > 0
        ? el(
            "div.panel.jobs",
            jobs.map((job) => jobRow(job, loaded.reload)),
          )
        : notice(
            "No jobs yet",
            "Indexing a collection, or looking for its duplicates, starts one.",
            el("a.button", { href: "/" }, "Collections"),
          ),
      next && el("a.button.more", { href: link("/jobs", { after: next }) }, "Older jobs"),
    ]),
  );
}
