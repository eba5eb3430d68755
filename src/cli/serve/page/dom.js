// Small helpers over the document. Text only ever enters the page as text.

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} id */
export const dialog = (id) => /** @type {HTMLDialogElement} */ (byId(id));

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * Fills a menu. It shows `chosen` if that is on offer, and otherwise the first option.
 * @param {string} id
 * @param {[string | number, string][]} options Values and labels.
 * @param {string | number} [chosen]
 */
export function fillMenu(id, options, chosen) {
  const menu = field(id);
  menu.replaceChildren(...options.map(([value, label]) => new Option(label, String(value))));
  if (options.some(([value]) => String(value) === String(chosen))) menu.value = String(chosen);
}

/**
 * Shows a message and scrolls to it, or hides its place if it is empty.
 * @param {string} id
 * @param {string} message
 */
export function notify(id, message) {
  byId(id).textContent = message;
  byId(id).hidden = !message;
  byId(id).scrollIntoView({ block: "nearest" });
}

/**
 * Calls `preview` with true while the pointer or the focus is on an element, and with false when it leaves.
 * @param {HTMLElement} element
 * @param {(isOn: boolean) => void} preview
 */
export function onAttention(element, preview) {
  for (const name of ["pointerenter", "focusin"]) element.addEventListener(name, () => preview(true));
  for (const name of ["pointerleave", "focusout"]) element.addEventListener(name, () => preview(false));
}

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
