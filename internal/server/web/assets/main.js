import { h, render } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { el } from "./core/dom.js";
import { useHistory } from "./core/history.js";
import { label } from "./core/format.js";
import { AuditPage } from "./pages/audit.js";
import { CollectionsPage } from "./pages/collections/page.js";
import { DuplicatesPage } from "./pages/duplicates/page.js";
import { EvaluationPage } from "./pages/evaluation/page.js";
import { Frame } from "./pages/frame.js";
import { ImagesPage } from "./pages/images/page.js";
import { IndexPage } from "./pages/index/page.js";
import { JobsPage } from "./pages/jobs.js";
import { MatrixPage } from "./pages/matrix/page.js";
import { SearchPage } from "./pages/search/page.js";
import { notice } from "./parts/notice.js";
import { DropZone } from "./parts/upload.js";
import { viewer } from "./parts/viewer.js";

/**
 * The pages of a collection, by the end of their paths.
 * @type {Map<string, import("./pages/frame.js").Page>}
 */
const collectionPages = new Map(
  Object.entries({
    images: ImagesPage,
    search: SearchPage,
    duplicates: DuplicatesPage,
    audit: AuditPage,
    matrix: MatrixPage,
    evaluation: EvaluationPage,
    index: IndexPage,
  }),
);

/**
 * @param {string} path
 * @returns {{ title: string, content: Child, collection?: string } | undefined}
 */
function route(path) {
  if (path === "/") return { title: "Collections", content: h(CollectionsPage, {}) };
  if (path === "/jobs") return { title: "Jobs", content: h(JobsPage, {}) };
  const [, name, tab = "images"] = /^\/collections\/([a-z0-9_-]+)(?:\/(\w+))?$/.exec(path) ?? [];
  const page = collectionPages.get(tab);
  if (!name || !page) return undefined;
  return { title: `${label(tab)} · ${name}`, content: h(Frame, { key: name, name, tab, page }), collection: name };
}

function App() {
  useHistory((path) => route(path) !== undefined);
  const { title, content, collection } = route(location.pathname) ?? {
    title: "No such page",
    content: notice(
      "There is no such page",
      "Check the address, or start from a collection.",
      el("a.button", { href: "/" }, "Collections"),
    ),
  };
  useLayoutEffect(() => {
    document.title = `${title} · nearset`;
  }, [title]);
  return [masthead(), el("main", content), viewer(), h(DropZone, { collection })];
}

function masthead() {
  /** @type {(href: string, text: string) => Child} */
  const item = (href, text) => el("a", { href, "aria-current": href === location.pathname ? "page" : undefined }, text);
  return el(
    "header.masthead",
    el("a.brand", { href: "/" }, el("img", { src: "/assets/logo.svg", alt: "", width: 26, height: 26 }), "nearset"),
    el("nav", { "aria-label": "Main" }, item("/", "Collections"), item("/jobs", "Jobs")),
  );
}

render(h(App, {}), document.body);
