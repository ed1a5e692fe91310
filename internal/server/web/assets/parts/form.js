import { h, replace } from "../dom.js";
import { prose } from "./notice.js";

// form calls submit with its FormData, once at a time, and shows what that throws.
export function form(className, submit, ...fields) {
  const complaint = h("p.complaint.message", { role: "alert" });
  const element = h(`form.${className}`, { onsubmit }, fields, complaint);
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = true;
    replace(complaint);
    try {
      await submit(new FormData(element, event.submitter));
    } catch (error) {
      replace(complaint, prose(error.message));
    }
    element.ariaBusy = null;
  }
  return element;
}

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

// select takes each option as a value, or as a value and its label.
export function select(attributes, options, chosen) {
  return h("select", attributes, options.map((option) => {
    const [value, label = value] = [option].flat();
    return h("option", { value, selected: value === chosen }, label);
  }));
}

export const checkbox = (name, value, checked) => h("input", { type: "checkbox", name, value, checked });

export function methodChoices(methods, chosen) {
  const names = h("span.muted", chosen.join(", "));
  const onchange = ({ target }) => replace(names, new FormData(target.form).getAll("methods").join(", "));
  return h("details", { onchange }, h("summary", h("b", "Methods "), names),
    h("div.methods", methods.map(({ name, summary }) => h("label", checkbox("methods", name, chosen.includes(name)), h("b", name), h("small", summary)))));
}

export function chosenMethods(data) {
  if (!data.has("methods")) throw new Error("choose at least one method");
  return data.getAll("methods");
}
