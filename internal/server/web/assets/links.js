// Keys travel only in query strings, where any character can be escaped.

// link leaves out empty parameters, and repeats those that are arrays.
export function link(path, parameters = {}) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) if (value) query.append(name, value);
  }
  return query.size ? `${path}?${query}` : path;
}

export const imagesLink = (name, parameters) => link(`/collections/${name}`, parameters);
export const pageLink = (name, page, parameters) => link(`/collections/${name}/${page}`, parameters);
export const searchLink = (name, parameters) => pageLink(name, "search", parameters);
export const thumbnailLink = (name, key, side) => link(`/v1/collections/${name}/thumbnail`, { key, side });
export const resultLink = (job, file) => link(`/v1/jobs/${job.id}/result`, { file });
