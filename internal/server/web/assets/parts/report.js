import { allCollections, enqueue, get, latestJob } from "../api.js";
import { h } from "../dom.js";
import { pageLink, resultLink } from "../links.js";
import { adjust } from "../router.js";
import { figures } from "./figures.js";
import { field, form, select } from "./form.js";
import { icon } from "./icon.js";
import { liveJob } from "./job.js";
import { notice, warning } from "./notice.js";

// report is a page that starts jobs of one kind, and shows the one that the query
// string names, or else the newest. headline and files label a result's figures and
// downloads, and draw shows the rest. changes, if given, says why a job's result is stale.
export async function report(query, collection, { kind, route, action, invitation, fields, request, headline, files, changes, draw }) {
  const { name } = collection;
  const job = await (query.has("job") ? get(`/v1/jobs/${encodeURIComponent(query.get("job"))}`) : latestJob(name, kind, 20));
  if (job && (job.kind !== kind || job.collection !== name)) throw new Error("that job belongs to another page; open it from Jobs");
  const start = async (data) => adjust(pageLink(name, kind, { job: (await enqueue(name, route, request(data))).id }));
  const launcher = form("launcher", start, await fields(job?.request ?? {}), h(job ? "button.button" : "button.button.primary", { id: "launch" }, action));
  if (!job) return notice(...invitation, launcher);
  if (job.state !== "succeeded") return [h("div.end", launcher), liveJob(job)];

  const result = await get(resultLink(job));
  const stale = result.generation !== collection.generation || new Date(job.finished) < new Date(collection.published);
  const causes = changes ? await changes(job) : stale ? ["the collection has changed"] : [];
  return [
    h("div.bar.summary", figures(headline(result)), launcher,
      h("div.actions", Object.entries(files(result.files)).map(([label, file]) => file && download(job, label, file)))),
    causes.length > 0 && warning(`This is out of date: ${causes.join("; ")}. Choose “${action}” to bring it up to date.`),
    await draw(result, job),
  ];
}

// againstField offers the other collections, if there are any.
export async function againstField(name, chosen) {
  const others = (await allCollections()).collections.filter((other) => other.name !== name && other.images > 0);
  return others.length > 0 && field("Against", select({ name: "against" }, [["", "Itself"], ...others.map((other) => other.name)], chosen));
}

function download(job, label, file) {
  return h("a.button", { href: resultLink(job, file), download: `${job.collection}-${file}` }, icon("download"), label);
}
