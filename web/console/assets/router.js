// Addresses live in the fragment, as `#/section/part?name=value`, so none of them reaches a server.

import { fill, h } from "./ui/dom.js";
import { problemNotice } from "./ui/feedback.js";
import { emptyState, page } from "./ui/layout.js";

/** @typedef {{ parts: string[], query: URLSearchParams }} Place The address below its section. */
/** @typedef {import("./sections.js").Section} Section */

/** @type {() => Promise<void>} */
let show;

/** Loads the current page again. */
export const refresh = () => show();

/** @param {string} address */
export function go(address) {
  if (location.hash === address) refresh();
  else location.hash = address;
}

/**
 * @param {Section[]} sections
 * @param {HTMLElement} main
 */
export function startRouter(sections, main) {
  let latest = 0;
  let shownPath = "";
  show = async () => {
    const ticket = ++latest;
    const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
    const [name, ...parts] = path.split("/");
    const section = name ? sections.find((each) => each.name === name) : sections[0];
    markCurrent(section);
    main.ariaBusy = "true";
    const content = await load(section, { parts, query: new URLSearchParams(search) });
    if (ticket !== latest) return;

    const focusedId = document.activeElement?.id;
    fill(main, content);
    main.ariaBusy = "false";
    document.title = `${main.querySelector("h1")?.textContent} · Forgium`;
    if (path !== shownPath) scrollTo(0, 0);
    shownPath = path;
    // A control that reloads its page keeps the focus, if it has an id.
    (document.getElementById(focusedId ?? "") ?? main).focus({ preventScroll: true });
  };
  addEventListener("hashchange", show);
  show();
}

/** @param {Section} [section] */
function markCurrent(section) {
  for (const link of document.querySelectorAll(".sections a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${section?.name}` ? "page" : null;
  }
}

/**
 * @param {Section | undefined} section
 * @param {Place} place
 */
async function load(section, place) {
  if (!section) {
    const home = h("a", { class: "button", href: "#/" }, "Go to the first page");
    const advice = "The address is wrong, or this key's scope does not cover the page.";
    return page({ title: "Not found" }, emptyState("search", "There is no such page", advice, home));
  }
  try {
    return await section.page(place);
  } catch (error) {
    const retry = h("button", { class: "button", onclick: refresh }, "Try again");
    return page({ title: section.title }, problemNotice(error, retry));
  }
}
