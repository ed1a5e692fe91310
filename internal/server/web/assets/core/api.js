// The routes of the HTTP API, with their types. A read takes a signal that cancels it.

import { fetchFile, fetchJSON } from "./http.js";
import { link, resultLink } from "./links.js";

/** @type {(name: string, route: string, parameters?: QueryParameters) => string} */
const routeOf = (name, route, parameters) => link(`/v1/collections/${name}/${route}`, parameters);

/** @type {(signal: AbortSignal) => Promise<API.Catalogue>} */
export const getMethods = (signal) => fetchJSON("/v1/methods", { signal });

/** @param {AbortSignal} signal */
export async function getCollections(signal) {
  /** @type {API.CollectionPage} */
  let page = await fetchJSON("/v1/collections", { signal });
  const { collections, sources } = page;
  while (page.next) {
    page = await fetchJSON(link("/v1/collections", { after: page.next }), { signal });
    collections.push(...page.collections);
  }
  return { collections, sources };
}

/** @type {(name: string, signal: AbortSignal) => Promise<API.Summary>} */
export const getCollection = (name, signal) => fetchJSON(`/v1/collections/${encodeURIComponent(name)}`, { signal });

/**
 * With an etag, it is refused if the settings have changed since they were read.
 * @type {(name: string, settings: API.CollectionSettings, etag?: string) => Promise<API.Summary>}
 */
export const putCollection = (name, body, etag) =>
  fetchJSON(`/v1/collections/${name}`, { method: "PUT", body, headers: etag ? { "If-Match": etag } : {} });

/** @param {string} name */
export const deleteCollection = (name) => fetchFile(`/v1/collections/${name}`, { method: "DELETE" });

/** @type {(name: string, parameters: QueryParameters, signal: AbortSignal) => Promise<API.ImagePage>} */
export const getImages = (name, parameters, signal) => fetchJSON(routeOf(name, "images", parameters), { signal });

/** @type {(name: string, parameters: QueryParameters, signal: AbortSignal) => Promise<API.SkippedPage>} */
export const getSkipped = (name, parameters, signal) => fetchJSON(routeOf(name, "skipped", parameters), { signal });

/** @type {(image: ImageName, signal: AbortSignal) => Promise<API.ImageAttributes>} */
export const getAttributes = ({ collection, key }, signal) =>
  fetchJSON(routeOf(collection, "attributes", { key }), { signal });

/** @type {(file: File, signal: AbortSignal) => Promise<Blob>} */
export const preview = (body, signal) => fetchFile("/v1/preview", { body, signal });

/** @type {(name: string, query: API.Query, signal: AbortSignal) => Promise<API.Answer>} */
export const search = (name, body, signal) => fetchJSON(routeOf(name, "search"), { body, signal });

/** @type {(name: string, query: API.Query, match: string, signal: AbortSignal) => Promise<API.ExplainedMatch>} */
export const explain = (name, body, match, signal) => fetchJSON(routeOf(name, "explain", { match }), { body, signal });

/** @type {(name: string, file: File, where: string[], signal: AbortSignal) => Promise<API.CheckResult>} */
export const check = (name, body, where, signal) => fetchJSON(routeOf(name, "check", { where }), { body, signal });

/**
 * Without a job, it asks about the collection's newest search.
 * @type {(name: string, job: string, signal?: AbortSignal) => Promise<API.DuplicatesStatus>}
 */
export const getDuplicatesStatus = (name, job, signal) => fetchJSON(routeOf(name, "duplicates", { job }), { signal });

/** @type {(image: ImageName, other: ImageName, signal: AbortSignal) => Promise<API.Differences>} */
export const getDifferences = ({ collection, key }, other, signal) =>
  fetchJSON(routeOf(collection, "differences", { key, other: other.key, other_collection: other.collection }), {
    signal,
  });

/** @type {(name: string, decision: API.Decision) => Promise<Blob>} */
export const decide = (name, body) => fetchFile(routeOf(name, "decisions"), { body });

/** @type {(name: string, route: string, request: object) => Promise<API.Job>} */
export const enqueue = (name, route, body) => fetchJSON(routeOf(name, route), { body });

/** @type {(name: string, request?: API.IndexRequest) => Promise<API.Job>} */
export const reindex = (name, request = {}) => enqueue(name, "index", request);

/** @type {(parameters: QueryParameters, signal: AbortSignal) => Promise<API.JobPage>} */
export const getJobs = (parameters, signal) => fetchJSON(link("/v1/jobs", parameters), { signal });

/** @type {(id: string, signal: AbortSignal) => Promise<API.Job>} */
export const getJob = (id, signal) => fetchJSON(`/v1/jobs/${encodeURIComponent(id)}`, { signal });

/** @type {(job: API.Job, verb: "cancel" | "retry") => Promise<API.Job>} */
export const controlJob = (job, verb) => fetchJSON(`/v1/jobs/${job.id}/${verb}`, { method: "POST" });

/** @type {<T>(job: API.Job, file: string | undefined, signal: AbortSignal) => Promise<T>} */
export const getResult = (job, file, signal) => fetchJSON(resultLink(job, file), { signal });
