// Keys travel only in query strings, where any character can be escaped.

/**
 * @param {string} path
 * @param {QueryParameters} [parameters]
 */
export function link(path, parameters = {}) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) if (value) query.append(name, String(value));
  }
  return query.size ? `${path}?${query.toString()}` : path;
}

/** @param {string} name */
export const parameter = (name) => new URLSearchParams(location.search).get(name) ?? "";

/** @param {string} name */
export const parameters = (name) => new URLSearchParams(location.search).getAll(name);

/**
 * Links to the present page, with some of its parameters changed.
 * @param {QueryParameters} changes
 */
export function here(changes) {
  const names = [...new URLSearchParams(location.search).keys()];
  return link(location.pathname, { ...Object.fromEntries(names.map((name) => [name, parameters(name)])), ...changes });
}

/** @type {(name: string, parameters?: QueryParameters) => string} */
export const imagesLink = (name, parameters) => link(`/collections/${name}`, parameters);

/** @type {(name: string, page: string, parameters?: QueryParameters) => string} */
export const pageLink = (name, page, parameters) => link(`/collections/${name}/${page}`, parameters);

/** @type {(name: string, parameters: QueryParameters) => string} */
export const searchLink = (name, parameters) => pageLink(name, "search", parameters);

/** @param {ImageName} image */
export const viewerLink = ({ collection, key }) => here({ view: key, in: collection });

/** @type {(image: ImageName, side: number) => string} */
export const thumbnailLink = ({ collection, key }, side) =>
  link(`/v1/collections/${collection}/thumbnail`, { key, side });

/** @type {(job: API.Job, file?: string) => string} */
export const resultLink = (job, file) => link(`/v1/jobs/${job.id}/result`, { file });
