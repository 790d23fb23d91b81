// Addresses live in the fragment, as `#/section/part?name=value`, so none of them reaches a server.

import { Problem } from "./api/client.js";
import { onTextWithdrawn } from "./api/watch.js";
import { fill, h } from "./ui/dom.js";
import { problemNotice } from "./ui/feedback.js";
import { emptyState, page } from "./ui/layout.js";

/** @typedef {{ parts: string[], query: URLSearchParams }} Place The address below its section. */
/** @typedef {import("./sections.js").Section} Section */

/** Loading the same address again cannot mend these. */
const FINAL_CODES = ["not_found", "forbidden", "invalid_request"];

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
  let showsUserText = false;
  show = async () => {
    const ticket = ++latest;
    const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
    const [name, ...parts] = path.split("/");
    const section = name ? sections.find((each) => each.name === name) : sections[0];
    markCurrent(section);
    main.ariaBusy = "true";
    const place = { parts, query: new URLSearchParams(search) };
    showsUserText = section?.showsUserText?.(place) ?? false;
    const content = await load(section, place);
    if (ticket !== latest) return;

    const focused = document.activeElement;
    fill(main, content);
    main.ariaBusy = "false";
    document.title = `${main.querySelector("h1")?.textContent} · Forgium`;
    if (path !== shownPath) scrollTo(0, 0);
    shownPath = path;
    restoreFocus(focused, main);
  };
  onTextWithdrawn(() => showsUserText && show());
  addEventListener("hashchange", show);
  show();
}

/**
 * A control that is drawn again keeps the focus and its cursor, if it has an id.
 * @param {Element | null} old
 * @param {HTMLElement} main
 */
function restoreFocus(old, main) {
  const successor = document.getElementById(old?.id ?? "") ?? main;
  successor.focus({ preventScroll: true });
  if (old instanceof HTMLTextAreaElement && successor instanceof HTMLTextAreaElement) {
    successor.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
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
    const isFinal = error instanceof Problem && FINAL_CODES.includes(error.code);
    const remedy = isFinal
      ? h("a", { class: "button", href: `#/${section.name}` }, `Go to ${section.title}`)
      : h("button", { class: "button", onclick: refresh }, "Try again");
    return page({ title: section.title }, problemNotice(error, remedy));
  }
}
