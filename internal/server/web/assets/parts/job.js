import { get, send } from "../api.js";
import { h, replace } from "../dom.js";
import { ago, capitalised, duration, number, secondsBetween } from "../format.js";
import { pageLink, resultLink } from "../links.js";
import { refresh } from "../router.js";
import { pause } from "../visit.js";
import { form } from "./form.js";
import { prose, warning } from "./notice.js";

export const hasEnded = (job) => job.state !== "queued" && job.state !== "running";

export const noWorker = () =>
  warning("No worker is alive, so jobs are waiting. Start `nearset worker` with the same NEARSET_REDIS and NEARSET_STORE.");

// jobRow returns an element, and a function that brings it up to date. Its buttons
// stay in place while the state does, so that no click is lost.
export function jobRow(job) {
  const badge = h("span.badge", { role: "status" });
  const [status, controls, bar, time] = [h("p.message"), h("div.controls"), h("progress", { "aria-label": "Progress" }), h("small")];
  const element = h("div.job", badge,
    h("div.what", h("b", capitalised(job.kind)), " ", h("a", { href: `/collections/${job.collection}` }, job.collection), time),
    h("div.status", status, bar), controls);
  function update(job) {
    if (element.dataset.state !== job.state) {
      element.dataset.state = job.state;
      replace(badge, capitalised(job.state));
      replace(controls, controlsOf(job));
    }
    time.textContent = ago(job.created);
    if (status.dataset.text !== statusOf(job)) replace(status, prose(status.dataset.text = statusOf(job)));
    bar.hidden = hasEnded(job);
    if (job.total > 0) bar.value = job.done / job.total;
  }
  update(job);
  return { element, update };
}

function statusOf(job) {
  switch (job.state) {
    case "succeeded": return `Took ${duration(secondsBetween(job.started ?? job.created, job.finished))}`;
    case "failed": return job.error;
    case "cancelled": return "A retry goes on from the finished parts";
    default: {
      const phase = job.phase ?? (job.state === "queued" ? "waiting for a worker" : "working");
      return job.total > 0 ? `${phase} · ${number(job.done)} of ${number(job.total)}` : phase;
    }
  }
}

function controlsOf(job) {
  const id = `job-${job.id}`;
  if (job.state === "succeeded") {
    const href = job.kind === "query" ? resultLink(job) : pageLink(job.collection, job.kind, { job: job.kind !== "index" && job.id });
    return h("a.button", { id, href }, "View");
  }
  const verb = hasEnded(job) ? "retry" : "cancel";
  return form("inline", () => send("POST", `/v1/jobs/${job.id}/${verb}`).then(refresh), h("button.button", { id }, capitalised(verb)));
}

// liveJob shows a job's progress, and refreshes the page when it ends.
export function liveJob(job) {
  const row = jobRow(job);
  const trouble = h("div");
  async function follow() {
    while (!hasEnded(job)) {
      await pause(400);
      try {
        row.update(job = await get(`/v1/jobs/${job.id}`));
        replace(trouble, job.state === "queued" && (await get("/v1/jobs", { limit: 1 })).workers === 0 && noWorker());
      } catch (error) {
        if (error.status === 404) break;
        replace(trouble, warning(error.message));
      }
    }
    refresh();
  }
  if (!hasEnded(job)) follow();
  return h("div.live", h("div.panel", row.element), trouble);
}
