// Signs in, then shows the page that the address names.

import { Problem } from "./api/client.js";
import { identify, identity } from "./api/identity.js";
import { currentKey, forgetKey, signOutWhenRefused, takeKeyFromAddress, wasLockedOut } from "./api/key.js";
import { watchAccount } from "./api/watch.js";
import { signInPage } from "./pages/sign-in.js";
import { startRouter } from "./router.js";
import { permittedSections } from "./sections.js";
import { shell } from "./shell.js";
import { ignoreHeldEnter, ignoreStrayClicks } from "./ui/controls.js";
import { h } from "./ui/dom.js";
import { askBeforeLeaving } from "./ui/drafts.js";
import { applyTheme } from "./ui/theme.js";

function open() {
  const main = h("main", { tabindex: -1 });
  const sections = permittedSections();
  document.body.replaceChildren(shell(identity(), sections, main));
  signOutWhenRefused();
  askBeforeLeaving();
  watchAccount();
  startRouter(sections, main);
}

async function start() {
  applyTheme();
  ignoreStrayClicks();
  ignoreHeldEnter();
  await takeKeyFromAddress();
  addEventListener("hashchange", async () => (await takeKeyFromAddress()) && location.reload());
  if (!currentKey()) {
    const detail = "It has been revoked or has expired. Unsaved work waits for another key of the same account.";
    const reason = wasLockedOut() ? new Problem({ code: "unauthorized", detail }) : undefined;
    document.body.replaceChildren(signInPage(open, reason));
    return;
  }
  try {
    await identify();
    open();
  } catch (error) {
    if (error instanceof Problem && error.code === "unauthorized") forgetKey();
    document.body.replaceChildren(signInPage(open, error));
  }
}

start();
