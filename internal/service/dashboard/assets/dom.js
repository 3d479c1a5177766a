// Every element of the page is made here, and a string is only ever a text node or an attribute's value.

export function h(tag, attributes, ...children) {
  const [name, ...classes] = tag.split('.');
  return fill(document.createElement(name), classes, attributes, children);
}

export function svg(tag, attributes, ...children) {
  const [name, ...classes] = tag.split('.');
  return fill(document.createElementNS('http://www.w3.org/2000/svg', name), classes, attributes, children);
}

function fill(element, classes, attributes, children) {
  if (classes.length) element.setAttribute('class', classes.join(' '));
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
    else if (name === 'style') Object.assign(element.style, value); // the policy forbids the attribute
    else if (value !== false && value != null) element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...nodes(children));
  return element;
}

const nodes = children =>
  children.flat(Infinity).filter(child => child || child === 0).map(child => (child instanceof Node ? child : visible(String(child))));

// visible writes control characters, and the marks that reorder text, as escapes: code must read as it compiles.
export const visible = text =>
  text.replace(/[^\P{Cc}\t\n]|\p{Bidi_Control}/gu, c => '\\u' + c.charCodeAt(0).toString(16).padStart(4, '0'));

// show replaces an element's content, and keeps the keyboard on the same control if that is still there.
export function show(element, ...children) {
  const key = control => control.dataset.key ?? control.getAttribute('href');
  const focused = element.contains(document.activeElement) ? key(document.activeElement) : null;
  element.replaceChildren(...nodes(children));
  if (focused) [...element.querySelectorAll('a, button')].find(control => key(control) === focused)?.focus({preventScroll: true});
}

// shower returns a function that draws data into an element when it has changed, so that a selection outlives a poll.
export function shower(element, draw) {
  let drawn;
  return data => {
    const text = JSON.stringify(data);
    if (text !== drawn) show(element, draw(data));
    drawn = text;
  };
}
