// Long text is cut, so that a page stays small, and a button shows the rest.
import {h} from '../dom.js';
import {clip, ends, number} from '../format.js';

/**
 * onRequest returns an element with the short form and a button, which puts the whole in their place.
 * @param {unknown} short
 * @param {string} label
 * @param {() => unknown} whole
 * @returns {HTMLElement}
 */
export function onRequest(short, label, whole) {
  const onclick = () => {
    const shown = h('span.whole', {tabindex: -1}, whole());
    element.replaceWith(shown);
    shown.focus({preventScroll: true});
  };
  const element = h('span', null, short, h('button.link.rest', {type: 'button', onclick}, label));
  return element;
}

/** @param {string} text */
export const showAll = text => `Show all ${number(text.length)} characters`;

/**
 * startOf shows the start of a text.
 * @param {string} text
 * @param {number} limit
 */
export const startOf = (text, limit) => (text.length > limit ? onRequest(clip(text, limit), showAll(text), () => text) : text);

/**
 * outputBox shows the start and the end of what was printed. Its button is below the box, where no scrolling hides it.
 * @param {string} printed
 * @param {number} limit
 * @returns {HTMLElement}
 */
export function outputBox(printed, limit) {
  const text = printed.replaceAll('\r\n', '\n');
  const box = (/** @type {string} */ content) => h('pre.output', {tabindex: 0}, content);
  return text.length > limit ? onRequest(box(ends(text, limit)), showAll(text), () => box(text)) : box(text);
}
