// The entry point of `/widget.js`, which works as a classic script and as a module.

import { ForgiumChat } from "./shell/element.js";

/** @type {string} The bundler puts `styles/widget.css` here. */
// @ts-expect-error
const STYLES = BUNDLED_STYLES;

// A module has no `currentScript`.
const script = document.currentScript ?? document.querySelector('script[src*="/widget.js"]');
ForgiumChat.baseUrl = script instanceof HTMLScriptElement && script.src ? new URL(".", script.src).href : "";
// A constructed sheet needs no `style-src` in the page's security policy.
ForgiumChat.styles.replaceSync(STYLES);

if (!customElements.get("forgium-chat")) customElements.define("forgium-chat", ForgiumChat);
