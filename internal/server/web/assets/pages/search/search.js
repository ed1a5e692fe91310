// The address holds the whole search, so that it can be shared and gone back to.

import { parameter, parameters } from "../../core/links.js";
import { base64, uploadOf } from "../../parts/upload.js";

export const batch = 24;

/** The method that understands words. */
export const textMethod = "clip";

/** @typedef {ReturnType<typeof readSearch>} Search */

/** @param {API.Summary} collection */
export function readSearch(collection) {
  const key = parameter("key");
  const text = key ? "" : parameter("text");
  const upload = key || text ? "" : parameter("upload");
  const file = uploadOf(upload);
  const method = parameter("method") || (text ? textMethod : collection.searchable[0]);
  return {
    key,
    text,
    upload,
    file,
    title: file?.name ?? (key || text),
    methods: [...new Set([method, parameter("versus") || method])],
    region: parseRegion(parameter("region")),
    like: parameters("like"),
    unlike: parameters("unlike"),
    prefix: parameter("prefix"),
    where: parameters("where"),
    k: Number(parameter("k")) || batch,
  };
}

/** @type {(text: string) => API.Region | undefined} */
function parseRegion(text) {
  const [x, y, width, height] = text.split(",").map(Number);
  return height > 0 ? { x, y, width, height } : undefined;
}

/**
 * Rounding down keeps the rectangle within the picture.
 * @param {API.Region} region
 */
export const spellRegion = ({ x, y, width, height }) =>
  [x, y, width, height].map((share) => Math.floor(share * 1000 + 1e-6) / 1000).join(",");

/** @type {(search: Search) => Promise<API.Query>} */
export async function queryOf({ key, text, file, region, like, unlike, prefix, where, k }) {
  /** @param {string[]} keys */
  const examples = (keys) => keys.map((example) => ({ key: example }));
  return {
    key,
    text,
    image: file && (await base64(file)),
    region,
    like: examples(like),
    unlike: examples(unlike),
    prefix,
    where,
    k,
  };
}
