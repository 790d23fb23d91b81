// The fourth step: what tells the API who is asking, and what else every call carries.

import { button, field, fields, iconButton, input, select } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { card, row } from "../../ui/layout.js";

/** @typedef {import("./plan.js").Binding} Binding */

/**
 * @param {import("./plan.js").Plan} plan
 * @param {import("../../api/shapes.js").Candidate[]} candidates
 * @param {() => void} onChange
 */
export function bindingsStep(plan, candidates, onChange) {
  const inputs = new Set(candidates.flatMap((candidate) => candidate.inputs));
  const suggestions = h(
    "datalist",
    { id: "inputs" },
    [...inputs].map((value) => h("option", { value })),
  );

  /** @param {Binding} binding */
  function entry(binding) {
    const place = select(
      Object.entries({ input: "An input", header: "A header" }),
      binding.isHeader ? "header" : "input",
    );
    const name = input({ value: binding.name, required: true, list: suggestions.id });
    const attribute = input({ value: binding.attribute, placeholder: "The user's ID" });
    const remove = iconButton("close", "Remove this binding", () => {
      plan.bindings = plan.bindings.filter((other) => other !== binding);
      element.remove();
      onChange();
    });
    const element = h(
      "div",
      { class: "row entry" },
      field("Fill", place),
      field("Named", name),
      field("With the attribute", attribute),
      remove,
    );
    element.addEventListener("input", () => {
      Object.assign(binding, { isHeader: place.value === "header", name: name.value, attribute: attribute.value });
      onChange();
    });
    return element;
  }

  const list = h("div", { class: "stack" }, plan.bindings.map(entry));
  function add() {
    const binding = { isHeader: false, name: "", attribute: "" };
    plan.bindings.push(binding);
    list.append(entry(binding));
    onChange();
  }
  const lead =
    "With one credential and no binding, every user can read whatever that credential can. Code fills a binding in, and no model can change it.";
  const adder = row(button([icon("plus"), "Add a binding"], add));
  return card({ title: "4. Say who is asking", lead }, suggestions, list, adder, rareOptions(plan, onChange));
}

/**
 * @param {import("./plan.js").Plan} plan
 * @param {() => void} onChange
 */
function rareOptions(plan, onChange) {
  const domain = input({ value: plan.domain, maxlength: 128 });
  const headers = h("textarea", { rows: 2, spellcheck: "false", placeholder: "X-Version: 2" }, plan.headers);
  const oninput = () => {
    Object.assign(plan, { domain: domain.value, headers: headers.value });
    onChange();
  };
  const controls = fields(
    field("Domain", domain, "If blank, it comes from the source's title."),
    field("Fixed headers", headers, "One a line, and no secrets."),
  );
  const open = Boolean(plan.domain || plan.headers);
  return h("details", { class: "more", open, oninput }, h("summary", {}, "Domain and fixed headers"), controls);
}
