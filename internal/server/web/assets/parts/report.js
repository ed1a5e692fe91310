import { h } from "preact";
import { enqueue, getCollections, getJobs, getResult } from "../core/api.js";
import { el } from "../core/dom.js";
import { go } from "../core/history.js";
import { Problem } from "../core/http.js";
import { pageLink, parameter, resultLink } from "../core/links.js";
import { useLoad } from "../core/load.js";
import { figures } from "./figures.js";
import { foldedOnPhone } from "./folded.js";
import { field, Form, select } from "./form.js";
import { icon } from "./icon.js";
import { liveJob, useJob } from "./job.js";
import { notice, warning, whenLoaded } from "./notice.js";

/**
 * A page that starts jobs of one kind, and shows their results.
 * @template {object} Request
 * @template Result
 * @typedef {object} Report
 * @property {string} kind
 * @property {string} route Where the job is started.
 * @property {string} action The text of the button that starts it.
 * @property {[title: string, advice: string]} invitation Is shown until there is a job.
 * @property {(last: Partial<Request>, collection: API.Summary, others: API.Summary[]) => Child} fields
 * @property {(data: FormData, last: Partial<Request>) => Request} request
 * @property {(result: Result) => import("./figures.js").Labelled} headline
 * @property {(result: Result) => Record<string, string | undefined>} files By their labels.
 * @property {(finished: Finished<Result>) => Child} body
 * @property {(collection: string, signal: AbortSignal) => Promise<boolean>} [hasResult] Whether the newest job is still the collection's.
 */

/**
 * @template Result
 * @typedef {{ job: API.Job, result: Result, collection: API.Summary, others: API.Summary[] }} Finished
 */

/**
 * Shows the job that the address names, or else the newest. Unless that has succeeded, the newest that has stays in view.
 * @template {object} Request
 * @template Result
 * @param {API.Summary} collection
 * @param {Report<Request, Result>} report
 * @returns {Child}
 */
export function useReport(collection, report) {
  const { name } = collection;
  const asked = parameter("job");
  const followed = useJob(name, report.kind, asked);
  const { job } = followed;
  const listing = useLoad(getCollections, [job?.id]);
  const outcome = useLoad(
    async (signal) => {
      if (!job) return {};
      if (job.kind !== report.kind || job.collection !== name)
        throw new Problem("That job belongs to another page. Open it from Jobs.");
      if (!asked && report.hasResult && !(await report.hasResult(name, signal))) return {};
      const filter = { collection: name, kind: report.kind, state: "succeeded", limit: 1 };
      const good = job.state === "succeeded" ? job : (await getJobs(filter, signal)).jobs.at(0);
      /** @type {Result | undefined} */
      const result = good && (await getResult(good, undefined, signal));
      return { finished: good && result && { job: good, result } };
    },
    [job?.id, job?.state === "succeeded"],
  );

  if (!job && (followed.loading || followed.error)) return whenLoaded(followed, () => null);
  return whenLoaded(listing, ({ collections }) =>
    whenLoaded(outcome, ({ finished }) => {
      if (!finished && outcome.loading && job?.state === "succeeded") return null;
      const others = collections.filter((other) => other.name !== name);
      const start = launcher(report, job, collection, others);
      if (!finished && (!job || job.state === "succeeded")) return notice(...report.invitation, start);
      return [
        el(
          "div.bar.summary",
          finished
            ? [
                figures(report.headline(finished.result)),
                foldedOnPhone("Run again or download", [start, downloads(finished.job, report.files(finished.result))]),
              ]
            : start,
        ),
        followed.error && warning(followed.error.message),
        liveJob(followed),
        finished && el("div.stack", { key: finished.job.id }, report.body({ ...finished, collection, others })),
      ];
    }),
  );
}

/**
 * @template {object} Request
 * @template Result
 * @param {Report<Request, Result>} report
 * @param {API.Job | undefined} job Its settings are offered again.
 * @param {API.Summary} collection
 * @param {API.Summary[]} others
 */
function launcher({ kind, route, action, fields, request }, job, collection, others) {
  const last = /** @type {Partial<Request>} */ (job?.request ?? {});
  return h(Form, {
    key: job?.id,
    class: "launcher",
    fields: fields(last, collection, others),
    buttons: el("button.button", { id: "launch", class: job ? undefined : "primary" }, action),
    submit: async (data) => {
      const started = await enqueue(collection.name, route, request(data, last));
      go(pageLink(collection.name, kind, { job: started.id }));
    },
  });
}

/** @type {(job: API.Job, files: Record<string, string | undefined>) => Child} */
const downloads = (job, files) =>
  el(
    "div.actions",
    Object.entries(files).map(
      ([text, file]) => file && el("a.button", { href: resultLink(job, file), download: "" }, icon("download"), text),
    ),
  );

/** @type {(others: API.Summary[], initial?: string) => Child} */
export function againstField(others, initial) {
  const names = others.filter((other) => other.images > 0).map((other) => other.name);
  return names.length > 0 && field("Against", select("against", [["", "Itself"], ...names], initial));
}

/** @type {(changes: string[], action: string) => Child} */
export const outOfDate = (changes, action) =>
  changes.length > 0 &&
  warning(`This is out of date: ${changes.join("; ")}. Choose “${action}” to bring it up to date.`);

/**
 * Says which of a result's collections have changed since its job began.
 * @param {Finished<{ generation: number, against?: string }>} finished
 */
export function changesSince({ job, result, collection, others }) {
  /** @type {(summary: API.Summary, time?: string) => boolean} */
  const publishedAfter = (summary, time) => Date.parse(summary.published ?? "") > Date.parse(time ?? "");
  const changes = [];
  if (result.generation !== collection.generation || publishedAfter(collection, job.finished)) {
    changes.push(`collection ${collection.name} has changed`);
  }
  const against = others.find((other) => other.name === result.against);
  if (result.against && !against?.published) changes.push(`collection ${result.against} has been deleted`);
  else if (against && publishedAfter(against, job.started)) changes.push(`collection ${against.name} has changed`);
  return changes;
}
