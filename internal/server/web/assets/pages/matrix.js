import { get, send } from "../api.js";
import { number } from "../format.js";
import { link, resultLink } from "../links.js";
import { field, select } from "../parts/form.js";
import { heatMap } from "../parts/heatmap.js";
import { notice } from "../parts/notice.js";
import { againstField, report } from "../parts/report.js";

export function matrixPage(query, collection) {
  return report(query, collection, {
    kind: "matrix", route: "matrices", action: "Compute the matrix",
    invitation: ["Compare everything with everything", "Scores every pair of images, draws the scores as a heat map, and exports them for NumPy or a spreadsheet."],
    fields: async (last) => [
      field("Method", select({ name: "method" }, collection.searchable, last.method)),
      await againstField(collection.name, last.against),
      field("Keep", select({ name: "top" }, [[0, "Every pair"], [10, "The best 10 of each"], [100, "The best 100 of each"]], last.top)),
      field("Format", select({ name: "format" }, [["npy", "NumPy"], ["csv", "CSV"]], last.format)),
    ],
    request: (data) => ({ ...Object.fromEntries(data), top: Number(data.get("top")) }),
    headline: ({ rows, columns, top, estimated }) => ({ Scores: `${number(rows)} × ${number(top || columns)}`, Estimated: estimated && number(estimated) }),
    files: (files) => ({ Scores: files.matrix, Neighbours: files.neighbours, Keys: files.keys, "Column keys": files.column_keys }),
    draw,
  });
}

async function draw({ method, against, files }, job) {
  if (!files.heat_map) return notice("The best matches are ready", "Download them above. A heat map needs every pair.");
  const rows = { name: job.collection, keys: await get(resultLink(job, files.keys)) };
  const columns = files.column_keys ? { name: against, keys: await get(resultLink(job, files.column_keys)) } : rows;
  const compare = (key, match) => send("POST", link(`/v1/collections/${rows.name}/explain`, { match }), { key, method, params: job.request?.params });
  return heatMap(resultLink(job, files.heat_map), [rows, columns], columns === rows && compare);
}
