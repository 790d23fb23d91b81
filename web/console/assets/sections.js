// The console's sections, and what a key must be allowed to do to see each.

import { may } from "./api/identity.js";
import { capabilitiesSection } from "./pages/capabilities/index.js";
import { credentialsPage } from "./pages/credentials.js";
import { gapsPage } from "./pages/gaps/index.js";
import { historyPage } from "./pages/history/index.js";
import { overviewPage } from "./pages/overview/index.js";
import { playgroundPage } from "./pages/playground/index.js";

/**
 * @typedef {object} Section
 * @property {"overview" | "playground" | "capabilities" | "credentials" | "history" | "gaps"} name
 * @property {string} title
 * @property {import("./api/identity.js").Action} needs
 * @property {(place: import("./router.js").Place) => Promise<HTMLElement>} page
 */

/** @type {Section[]} */
const SECTIONS = [
  { name: "overview", title: "Overview", needs: "read", page: overviewPage },
  { name: "playground", title: "Playground", needs: "converse", page: playgroundPage },
  { name: "capabilities", title: "Capabilities", needs: "read", page: capabilitiesSection },
  { name: "gaps", title: "Gaps", needs: "read", page: gapsPage },
  { name: "history", title: "History", needs: "read", page: historyPage },
  { name: "credentials", title: "Credentials", needs: "read", page: credentialsPage },
];

export const permittedSections = () => SECTIONS.filter((section) => may(section.needs));
