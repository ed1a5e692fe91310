import { controlJob, getJob, getJobs } from "../core/api.js";
import { el } from "../core/dom.js";
import { ago, duration, label, number, secondsBetween } from "../core/format.js";
import { imagesLink, pageLink, resultLink } from "../core/links.js";
import { useLoad } from "../core/load.js";
import { actionButton } from "./form.js";
import { prose, warning } from "./notice.js";

/** @param {API.Job} job */
export const hasEnded = (job) => job.state !== "queued" && job.state !== "running";

/**
 * Says when to ask again, in milliseconds: soon while a job is at work.
 * @param {API.JobPage | undefined} page
 */
export const pollingPace = (page) => (page?.jobs.every(hasEnded) === false ? 500 : 4000);

export const noWorker = () =>
  warning(
    "No worker is alive, so jobs are waiting. Start `nearset worker` with the same NEARSET_REDIS and NEARSET_STORE.",
  );

/** @typedef {{ job?: API.Job, workers?: number } & Omit<import("../core/load.js").Loaded<unknown>, "value">} Followed */

/**
 * Follows a collection's job of some kind: the one with an ID, or else the newest.
 * @type {(collection: string, kind: string, id?: string) => Followed}
 */
export function useJob(collection, kind, id) {
  const { value, ...rest } = useLoad(
    async (signal) => {
      const page = await getJobs({ collection, kind, limit: 1 }, signal);
      return id && page.jobs[0]?.id !== id ? { ...page, jobs: [await getJob(id, signal)] } : page;
    },
    [collection, kind, id],
    pollingPace,
  );
  return { ...rest, job: value?.jobs[0], workers: value?.workers };
}

/**
 * Shows a job that is being followed, unless it has succeeded.
 * @param {Followed} followed
 */
export function liveJob({ job, workers, reload }) {
  return (
    job &&
    job.state !== "succeeded" &&
    el("div.live", el("div.panel", jobRow(job, reload)), job.state === "queued" && workers === 0 && noWorker())
  );
}

/** @type {(job: API.Job, reload: () => void) => Child} */
export function jobRow(job, reload) {
  return el(
    "div.job",
    { key: job.id, "data-state": job.state },
    el("span.badge", { role: "status" }, label(job.state)),
    el(
      "div.what",
      el("b", label(job.kind)),
      " ",
      el("a", { href: imagesLink(job.collection) }, job.collection),
      el("small", ago(job.created)),
    ),
    el(
      "div.status",
      el("p.message", prose(statusOf(job))),
      !hasEnded(job) && el("progress", { "aria-label": "Progress", value: job.total > 0 ? job.done / job.total : 0 }),
    ),
    el("div.controls", controlsOf(job, reload)),
  );
}

/** @param {API.Job} job */
function statusOf(job) {
  switch (job.state) {
    case "succeeded":
      return `Took ${duration(secondsBetween(job.started ?? job.created, job.finished ?? job.updated))}`;
    case "failed":
      return job.error ?? "";
    case "cancelled":
      return "A retry goes on from the finished parts";
    default: {
      const phase = label(job.phase ?? (job.state === "queued" ? "waiting for a worker" : "working"));
      return job.total > 0 ? `${phase} · ${number(job.done)} of ${number(job.total)}` : phase;
    }
  }
}

/** @type {(job: API.Job, reload: () => void) => Child} */
function controlsOf(job, reload) {
  const id = `job-${job.id}`;
  if (job.state === "succeeded") return el("a.button", { id, href: pageOf(job) }, "View");
  const verb = hasEnded(job) ? "retry" : "cancel";
  return actionButton(label(verb), () => controlJob(job, verb).then(reload), { id });
}

/** @param {API.Job} job */
function pageOf(job) {
  if (job.kind === "index") return pageLink(job.collection, "index");
  const hasPage = ["duplicates", "audit", "matrix", "evaluation"].includes(job.kind);
  return hasPage ? pageLink(job.collection, job.kind, { job: job.id }) : resultLink(job);
}
