import { link } from "./links.js";
import { duringVisit } from "./visit.js";

async function call(method, path, body, signal, headers = {}) {
  // The origin leaves out a password in the address bar, which fetch would refuse.
  const response = await fetch(location.origin + path, {
    method, signal, body: JSON.stringify(body), headers: body ? { "Content-Type": "application/json", ...headers } : headers,
  }).catch(() => {
    throw new Error("the server does not answer; check that `nearset serve` is still running");
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const problem = await response.json().catch(() => ({ detail: `the server answered ${response.status}` }));
  const message = [problem.detail, ...(problem.errors ?? []).map((error) => error.message)].join(": ");
  throw Object.assign(new Error(message), { status: response.status });
}

// send goes on even if the page is left; get and search do not.
export const send = (method, path, body) => call(method, path, body);
export const get = (path, parameters) => duringVisit((signal) => call("GET", link(path, parameters), undefined, signal));
export const search = (name, query) => duringVisit((signal) => call("POST", `/v1/collections/${name}/search`, query, signal));

// saveSettings is refused if the collection has changed since it was read.
export const saveSettings = ({ name, etag }, settings) => call("PUT", `/v1/collections/${name}`, settings, undefined, { "If-Match": etag });

export const enqueue = (name, route, request = {}) => send("POST", `/v1/collections/${name}/${route}`, request);

let catalogue;

export async function allMethods() {
  catalogue ??= await get("/v1/methods");
  return catalogue.methods;
}

export async function allCollections() {
  const collections = [];
  let page;
  do {
    page = await get("/v1/collections", { after: page?.next });
    collections.push(...page.collections);
  } while (page.next);
  return { collections, sources: page.sources };
}

// latestJob looks through the newest jobs, a page at a time.
export async function latestJob(name, kind, pages) {
  let page;
  do {
    page = await get("/v1/jobs", { limit: 50, after: page?.next });
    const job = page.jobs.find((job) => job.collection === name && job.kind === kind);
    if (job) return job;
  } while (page.next && --pages > 0);
}
