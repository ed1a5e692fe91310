import { h } from "../dom.js";
import { number } from "../format.js";

// gradually adds items to a list, step at a time, and returns it with a button for more.
export function gradually(list, items, step, draw) {
  const more = h("button.button.more", { onclick: add });
  function add() {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + step).map(draw));
    const left = items.length - list.children.length;
    more.hidden = left === 0;
    more.textContent = `Show more (${number(left)} left)`;
  }
  add();
  return [list, more];
}
