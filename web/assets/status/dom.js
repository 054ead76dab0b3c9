// Views build fresh elements, and `patch` carries the differences over, which keeps focus, selection and scrolling.
// A string only ever becomes a text node or an attribute's value, so nothing from a cluster is parsed as HTML.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | readonly (Leaf | readonly (Leaf | readonly Leaf[])[])[]} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

const HANDLERS = /** @type {const} */ (["onclick", "oninput", "onsubmit"]);

/**
 * @param {string} selector A tag and its classes, as in `p.muted`.
 * @param {Attributes | null} [attributes] `data-key` tells an element from its siblings across updates.
 * @param {...Content} content
 */
export function h(selector, attributes, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const leaf of content.flat(3)) {
    if (leaf || leaf === 0) element.append(leaf instanceof Node ? leaf : String(leaf));
  }
  return element;
}

/**
 * Makes what is inside `shown` equal to what is inside `wanted`, which is used up.
 * @param {Element} shown
 * @param {Element} wanted
 */
export function patch(shown, wanted) {
  const reusable = Map.groupBy(shown.childNodes, identity);
  const children = [...wanted.childNodes].map((child) => {
    const old = reusable.get(identity(child))?.shift();
    return old ? update(old, child) : child;
  });
  for (const unused of [...reusable.values()].flat()) unused.remove();
  let next = shown.firstChild;
  for (const child of children) {
    // An element loses the focus when it is moved, so its siblings move around it.
    if (child === next || child.contains(document.activeElement)) next = child.nextSibling;
    else shown.insertBefore(child, next);
  }
}

/** @param {Node} node */
function identity(node) {
  return node instanceof HTMLElement ? `${node.nodeName} ${node.dataset.key ?? node.classList[0]}` : node.nodeName;
}

/**
 * @param {ChildNode} old
 * @param {ChildNode} fresh
 */
function update(old, fresh) {
  if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    for (const handler of HANDLERS) Object.assign(old, { [handler]: fresh[handler] });
    // An open menu picks by position, so its entries must not shift under the reader.
    if (!(old instanceof HTMLSelectElement && old === document.activeElement)) patch(old, fresh);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
  return old;
}
