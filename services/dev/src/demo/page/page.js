// The host's side of the widget. The page, and not Forgium, performs each change.

const chat = /** @type {HTMLElement & { reset(): void }} */ (document.querySelector("forgium-chat"));
const { user, lang, layout } = Object.fromEntries([...document.querySelectorAll("select")].map((it) => [it.name, it]));

/**
 * Calls this application's own backend, which knows the user by a cookie.
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 * @param {Record<string, string>} [headers]
 */
async function call(method, route, body, headers) {
  const request = { method, headers: { "content-type": "application/json", ...headers }, body: JSON.stringify(body) };
  const response = await fetch(`/demo/${route}`, request);
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

// Each card asks the page to act, and shows what the backend answers.
for (const [action, route] of Object.entries({ select: "select", confirm: "confirm", dismiss: "cancel" })) {
  chat.addEventListener(`forgium-${action}`, (event) => {
    const request = /** @type {CustomEvent & { respondWith(answer: Promise<object>): void }} */ (event);
    const answer = call("POST", route, request.detail);
    request.respondWith(answer);
    answer.then(showExpenses).catch(showProblem);
  });
}

async function showExpenses() {
  const { expenses } = await call("GET", "expenses");
  const table = /** @type {HTMLTableSectionElement} */ (document.querySelector("tbody"));
  table.replaceChildren();
  for (const { concept, period, amount, cancelled } of expenses) {
    const row = table.insertRow();
    row.classList.toggle("cancelled", cancelled);
    for (const text of [concept, period, amount, cancelled ? "Cancelado" : "Vigente"]) row.insertCell().append(text);
  }
}

/** @param {Error} error */
function showProblem(error) {
  document.querySelector("#problem")?.replaceChildren(`The demo refused a request: ${error.message}.`);
}

function applyChoices() {
  chat.lang = lang.value;
  // A page that is drawn for a signed-in user would have this attribute in its HTML.
  chat.setAttribute("session-url", `/demo/session?locale=${lang.value}`);
  chat.toggleAttribute("floating", layout.value === "floating");
  history.replaceState(null, "", `?${new URLSearchParams({ lang: lang.value, layout: layout.value })}`);
}

async function switchUser() {
  await call("PUT", "user", { user_id: user.value });
  chat.reset();
  await showExpenses();
}

/** @param {string | null} key From the link that `forgium dev` printed. It is traded for a cookie, and not kept. */
async function start(key) {
  const signedIn = key
    ? await call("PUT", "user", { user_id: user.value }, { authorization: `Bearer ${key}` })
    : await call("GET", "user");
  user.value = signedIn.user_id;
  await showExpenses();
}

const key = new URLSearchParams(location.hash.slice(1)).get("key");
const choices = new URLSearchParams(location.search);
lang.value = (choices.get("lang") ?? navigator.language).startsWith("es") ? "es" : "en";
layout.value = choices.get("layout") === "floating" ? "floating" : "inline";
history.replaceState(null, "", location.pathname);
for (const select of [lang, layout]) select.addEventListener("change", applyChoices);
// Pasting the link over this page changes only the fragment, which loads nothing.
addEventListener("hashchange", () => location.reload());
user.addEventListener("change", () => switchUser().catch(showProblem));
start(key).catch(showProblem).then(applyChoices);
