// Small helpers for the document. Text only ever enters it as text nodes.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page has no fitting #${id}`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Replaces what one element holds with a copy of a template.
 * @param {string} id
 * @param {string} templateId
 */
export function fill(id, templateId) {
  byId(id).replaceChildren(byId(templateId, HTMLTemplateElement).content.cloneNode(true));
}

/** @type {WeakMap<Element, string>} */
const sources = new WeakMap();

/**
 * Gives `parent` one child for each item, and returns them. The child of an unchanged item stays
 * in place, so that it keeps the focus, and a screen reader does not read it again.
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items No two may be equal.
 * @param {(item: Item) => Element} build
 */
export function showList(parent, items, build) {
  const keys = items.map((item) => JSON.stringify(item));
  const wanted = new Set(keys);
  for (const child of [...parent.children]) {
    if (!wanted.has(sources.get(child) ?? "")) child.remove();
  }
  let next = parent.firstElementChild;
  keys.forEach((key, index) => {
    if (next && sources.get(next) === key) next = next.nextElementSibling;
    else sources.set(parent.insertBefore(build(items[index]), next), key);
  });
  while (parent.children.length > keys.length) parent.lastElementChild?.remove();
  return [...parent.children];
}

/**
 * Sets a message's text, and hides the element while there is none.
 * @param {HTMLElement} target
 * @param {string} text
 */
export function showText(target, text) {
  target.textContent = text;
  target.hidden = !text;
}
