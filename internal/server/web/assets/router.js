import { h, replace } from "./dom.js";
import { failure, notice } from "./parts/notice.js";
import { duringVisit, leave } from "./visit.js";

const main = document.querySelector("main");
let routes;

// start takes pages by their paths, in which * stands for a collection's name. A
// page is an async function from the query string and that name to its content.
export function start(pages) {
  routes = Object.entries(pages).map(([path, page]) => ({ page, pattern: new RegExp(`^${path.replace("*", "([a-z0-9_-]+)")}$`) }));
  history.scrollRestoration = "manual";
  addEventListener("click", followLink);
  addEventListener("popstate", () => arrive(history.state?.scroll ?? 0));
  refresh();
}

// go moves to another page.
export function go(url) {
  push(url);
  return arrive(0);
}

// adjust shows the same page with other parameters, keeping the scroll and the focus.
export function adjust(url) {
  push(url);
  return refresh();
}

// refresh leaves the old content in view until the new is ready.
export async function refresh() {
  leave();
  main.ariaBusy = true;
  const content = await duringVisit(draw);
  replace(main, content);
  main.ariaBusy = false;
  document.title = [main.querySelector("h1")?.textContent, "nearset"].filter(Boolean).join(" · ");
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  }
}

async function draw() {
  const route = routeOf(location.pathname);
  const home = h("a.button", { href: "/" }, "See all collections");
  if (!route) return notice("There is no such page", "Check the address, or start from a collection.", home);
  try {
    return await route.page(new URLSearchParams(location.search), location.pathname.match(route.pattern)[1]);
  } catch (error) {
    return failure("This page cannot be shown", error, h("button.button", { onclick: refresh }, "Try again"), home);
  }
}

const routeOf = (path) => routes.find((route) => route.pattern.test(path));

function push(url) {
  history.replaceState({ scroll: scrollY }, "");
  history.pushState(null, "", url);
}

async function arrive(scroll) {
  document.querySelector("dialog")?.close();
  await refresh();
  scrollTo(0, scroll);
  if (!main.contains(document.activeElement)) main.querySelector("h1")?.focus({ preventScroll: true });
}

function followLink(event) {
  const link = event.target.closest("a");
  if (!link || !routeOf(link.pathname) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.pathname + link.search);
}
