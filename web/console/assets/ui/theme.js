// Light or dark: the system's, until the user chooses.

const STORED_AS = "forgium.theme";

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(STORED_AS) ?? "system";
}

export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  if ((localStorage.getItem(STORED_AS) ?? system) === system) {
    localStorage.setItem(STORED_AS, system === "dark" ? "light" : "dark");
  } else {
    localStorage.removeItem(STORED_AS);
  }
  applyTheme();
}
