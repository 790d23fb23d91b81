// Signs in, then shows the page that the address names.

import { Problem } from "./api/client.js";
import { identify, identity } from "./api/identity.js";
import { currentKey, forgetKey, takeKeyFromAddress } from "./api/key.js";
import { signInPage } from "./pages/sign-in.js";
import { startRouter } from "./router.js";
import { permittedSections } from "./sections.js";
import { shell } from "./shell.js";
import { h } from "./ui/dom.js";
import { applyTheme } from "./ui/theme.js";

function open() {
  const main = h("main", { tabindex: -1 });
  const sections = permittedSections();
  document.body.replaceChildren(shell(identity(), sections, main));
  startRouter(sections, main);
}

async function start() {
  applyTheme();
  await takeKeyFromAddress();
  addEventListener("hashchange", async () => (await takeKeyFromAddress()) && location.reload());
  if (!currentKey()) {
    document.body.replaceChildren(signInPage(open));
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
