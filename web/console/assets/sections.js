// The console's sections, and what a key must be allowed to do to see each.

import { may } from "./api/identity.js";
import { capabilitiesSection } from "./pages/capabilities/index.js";
import { credentialsPage } from "./pages/credentials.js";
import { gapsPage } from "./pages/gaps/index.js";
import { historyPage } from "./pages/history/index.js";
import { overviewPage } from "./pages/overview/index.js";
import { playgroundPage } from "./pages/playground/index.js";
import { runsSection } from "./pages/runs/index.js";
import { settingsSection } from "./pages/settings/index.js";

/**
 * @typedef {object} Section
 * @property {import("./ui/icons.js").IconName} name It is also the first part of its addresses.
 * @property {string} title
 * @property {import("./api/identity.js").Action} needs
 * @property {(place: import("./router.js").Place) => Promise<HTMLElement>} page
 * @property {(place: import("./router.js").Place) => boolean} [showsUserText] Then an erasure draws it again.
 */

/** @type {Section[]} */
const SECTIONS = [
  { name: "overview", title: "Overview", needs: "read", page: overviewPage },
  { name: "playground", title: "Playground", needs: "converse", page: playgroundPage },
  {
    name: "capabilities",
    title: "Capabilities",
    needs: "read",
    page: capabilitiesSection,
    showsUserText: ({ query }) => query.has("topic"),
  },
  { name: "runs", title: "Conversations", needs: "read", page: runsSection, showsUserText: () => true },
  { name: "gaps", title: "Gaps", needs: "read", page: gapsPage, showsUserText: () => true },
  { name: "history", title: "History", needs: "read", page: historyPage },
  { name: "credentials", title: "Credentials", needs: "read", page: credentialsPage },
  { name: "settings", title: "Settings", needs: "read", page: settingsSection },
];

export const permittedSections = () => SECTIONS.filter((section) => may(section.needs));
