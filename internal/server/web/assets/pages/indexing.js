import { allMethods, enqueue, get, saveSettings, send } from "../api.js";
import { h } from "../dom.js";
import { ago, bytes, number } from "../format.js";
import { pageLink, resultLink } from "../links.js";
import { openDialog } from "../parts/dialog.js";
import { figures } from "../parts/figures.js";
import { checkbox, chosenMethods, field, form, methodChoices } from "../parts/form.js";
import { prose, warning } from "../parts/notice.js";
import { keyText } from "../parts/picture.js";
import { go } from "../router.js";

export async function indexPage(query, collection, job) {
  const { name, source, images, published, error } = collection;
  const [methods, counts, skips] = await Promise.all([
    allMethods(),
    job?.state === "succeeded" && get(resultLink(job)),
    collection.skipped > 0 && get(`/v1/collections/${name}/skipped`, { after: query.get("after"), limit: 50 }),
  ]);
  return [
    error && warning(error),
    figures({ Images: number(images), Skipped: number(collection.skipped), "Index size": bytes(collection.bytes), "Last change": published && ago(published) }),
    h("div.halves",
      h("section.panel.stack", h("h2", "Reindex"),
        h("p.muted", "Reads what is new or changed in ", h("bdi.source", source), "."),
        settings(collection, methods, counts && h("small", { role: "status" },
          `Last run ${ago(job.finished)}: ${number(counts.indexed)} indexed, ${number(counts.unchanged)} unchanged, ${number(counts.removed)} removed`))),
      h("div.stack",
        h("section.panel.stack", h("h2", "Skipped files"), skips ? skipList(name, skips) : h("p.muted", "None. A file that is not a usable image is listed here, with the reason.")),
        h("section.panel.stack", h("h2", "Delete"), h("p.muted", "Removes the collection and its index. The images stay where they are."),
          h("div.actions", h("button.button.danger", { onclick: () => confirmDeletion(name) }, "Delete collection"))))),
  ];
}

function settings(collection, methods, lastRun) {
  async function reindex(data) {
    const chosen = chosenMethods(data);
    const schedule = data.get("schedule").trim();
    if (schedule !== (collection.schedule ?? "")) {
      Object.assign(collection, await saveSettings(collection, { schedule: schedule || "off" }));
    }
    // Only what was changed here is sent, so that an old page undoes nothing.
    await enqueue(collection.name, "index", {
      methods: chosen.filter((name) => !collection.methods.includes(name)),
      drop_methods: collection.methods.filter((name) => !chosen.includes(name)),
      full: data.has("full"),
    });
    await go(pageLink(collection.name, "index"));
  }
  return form("stack", reindex,
    methodChoices(methods, collection.methods),
    field("Schedule", h("input", { name: "schedule", value: collection.schedule, autocapitalize: "none", placeholder: "None" }),
      collection.next_run ? `Next run: ${new Date(collection.next_run).toLocaleString()}` : "@daily, @every 15m, or a cron line in UTC"),
    h("div.actions", h("button.button.primary", { id: "reindex" }, "Reindex"), h("label.check", checkbox("full"), "Read every image again")),
    lastRun);
}

function skipList(name, { skipped, next }) {
  return [
    h("ul.skips", skipped.map(({ key, reason }) => h("li", keyText(key), h("p.muted.message", prose(reason))))),
    next && h("a.button.more", { href: pageLink(name, "index", { after: next }) }, "Next"),
  ];
}

function confirmDeletion(name) {
  openDialog(`Delete ${name}?`, form("stack", () => send("DELETE", `/v1/collections/${name}`).then(() => go("/")),
    h("p", "Its index is removed, and would have to be built again. No image is touched."),
    h("div.actions", h("button.button.danger", "Delete"))));
}
