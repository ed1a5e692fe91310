import { h } from "../dom.js";
import { bytes, capitalised, count, number } from "../format.js";
import { gradually } from "../parts/gradual.js";
import { grid } from "../parts/grid.js";
import { notice } from "../parts/notice.js";
import { keyText, searchable } from "../parts/picture.js";
import { againstField, report } from "../parts/report.js";

export function duplicatesPage(query, collection) {
  return report(query, collection, {
    kind: "duplicates", route: "duplicates", action: "Find duplicates",
    invitation: ["Find the copies", "Groups the images that show the same picture, even resized, cropped or mirrored. Nothing is deleted."],
    fields: (last) => againstField(collection.name, last.against),
    request: (data) => ({ against: data.get("against") ?? "" }),
    headline: ({ groups, copies, copy_bytes }) => ({ Groups: number(groups.length), Copies: number(copies), "Their size": bytes(copy_bytes) }),
    files: ({ csv }) => ({ CSV: csv, JSON: "result.json" }),
    draw,
  });
}

function draw(result) {
  if (result.groups.length === 0) {
    return notice("No duplicates", `None of the ${count(result.images, "image")} is a copy of ${result.against ? `one in ${result.against}` : "another"}. To find images that only look alike, choose one under Images.`);
  }
  return gradually(h("ul.groups"), result.groups, 30, ({ members }) => h("li.panel", { style: { "--members": Math.min(members.length, 6) } },
    gradually(grid("members", []), members, 12, (member) => memberTile(member, member === members[0], result.against))));
}

function memberTile({ collection, key, width, height, size, identical, differences }, kept, against) {
  return h("li.tile", searchable(collection, key), keyText(key),
    h("small", against && `${collection} · `, `${width} × ${height} · ${bytes(size)}`),
    h("div.tags", kept ? h("span.badge.good", "Best copy") : (identical ? ["identical"] : differences ?? []).map((word) => h("span.badge", capitalised(word)))));
}
