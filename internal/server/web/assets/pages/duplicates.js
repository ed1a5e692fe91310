import { get } from "../api.js";
import { h } from "../dom.js";
import { bytes, capitalised, count, number } from "../format.js";
import { gradually } from "../parts/gradual.js";
import { grid } from "../parts/grid.js";
import { notice, warning } from "../parts/notice.js";
import { keyText, searchable } from "../parts/picture.js";
import { againstField, report } from "../parts/report.js";

export function duplicatesPage(query, collection) {
  let settings;
  return report(query, collection, {
    kind: "duplicates", route: "duplicates", action: "Find duplicates",
    invitation: ["Find the copies", "Groups the images that show the same picture, even resized, cropped or mirrored. Nothing is deleted."],
    fields: (last) => {
      settings = last;
      return againstField(collection.name, last.against);
    },
    // What the last search protected stays protected, since tidy follows the newest search.
    request: (data) => ({ ...settings, against: data.get("against") ?? "" }),
    headline,
    files: ({ csv }) => ({ CSV: csv, JSON: "result.json" }),
    changes: async (job) => (await get(`/v1/collections/${collection.name}/duplicates`, { job: job.id })).changes,
    draw: (result) => [omissions(result), groups(result)],
  });
}

function headline({ match, against, images, already_there, groups, copies, copy_bytes }) {
  const figures = { Groups: number(groups.length) };
  if (!match) return figures; // a result of 0.1.0, whose copies are not all removable
  if (against) figures["Already there"] = `${number(already_there)} of ${number(images)}`;
  return { ...figures, Removable: number(copies), "Space to free": bytes(copy_bytes) };
}

function omissions({ changed, warnings = [] }) {
  return [
    changed > 0 && warning(`Left out: ${count(changed, "file")} changed or deleted after indexing.`),
    warnings.map((text) => warning(`Warning: ${text}.`)),
  ];
}

function groups(result) {
  if (result.groups.length === 0 && result.reviewed > 0) {
    return notice("Nothing left to review", `${count(result.reviewed, "group")} reviewed and kept.`);
  }
  if (result.groups.length === 0) {
    return notice("No duplicates", `None of the ${count(result.images, "image")} is a copy of ${result.against ? `one in ${result.against}` : "another"}. To find images that only look alike, choose one under Images.`);
  }
  return gradually(h("ul.groups"), result.groups, 30, ({ members }) => h("li.panel", { style: { "--members": Math.min(members.length, 6) } },
    gradually(grid("members", []), members, 12, (member) => memberTile(member, member === members[0], result.against))));
}

function memberTile({ collection, key, width, height, size, relation, removable, reason, differences }, isKeeper, against) {
  const words = [removable ? "removable" : "stays", relation, ...(differences ?? [])].filter(Boolean);
  return h("li.tile", searchable(collection, key), keyText(key),
    h("small", against && `${collection} · `, `${width} × ${height} · ${bytes(size)}`),
    h("div.tags", isKeeper ? h("span.badge.good", "Keep") : words.map((word) => h("span.badge", capitalised(word)))),
    reason && h("small", `${capitalised(reason)}.`));
}
