// Every element is made here. Children that are not nodes become text, so no
// data is ever read as markup.

// h makes an element from "tag.class.class", attributes if there are any, and
// children. Attributes named on… are listeners, and style is an object, which the
// content security policy allows where it forbids the attribute.
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, content);
}

export function svg(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, content);
}

function fill(element, classes, content) {
  element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") setStyle(element, value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return replace(element, content);
}

export function setStyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
}

// replace sets an element's children. If one of the old ones had the focus, the
// new one with its id gets it.
export function replace(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  return element;
}

const isPresent = (value) => value !== undefined && value !== null && value !== false;
