// What a round broke, what it fixed, and what it did not get far enough to check.
import {h} from '../dom.js';
import {number} from '../format.js';
import {card} from '../parts.js';
import {growing, place, placeButton} from '../source.js';
import {startOf} from '../text/long.js';

/**
 * @typedef {object} Diagnostic
 * @property {string} severity
 * @property {string} message
 * @property {string} [code]
 * @property {string} [path]
 * @property {string} [author]
 * @property {boolean} [new]
 */

const MAX_MESSAGE_CHARS = 200;

/**
 * @param {{diagnostics: Diagnostic[], fixed?: Diagnostic[], unchecked?: Diagnostic[]}} build
 * @param {(place: Diagnostic) => void} reveal
 */
export function changesCard({diagnostics, fixed = [], unchecked = []}, reveal) {
  // The places of the others are in an earlier round's files, so they are not links.
  const oldPlace = (/** @type {Diagnostic} */ d) => h('code.muted', null, place(d));
  const groups = [
    group('New', 'failed', diagnostics.filter(d => d.new), d => placeButton(d, reveal)),
    group('Fixed', 'passed', fixed, oldPlace),
    group('Not checked', 'warning', unchecked, oldPlace, 'This round did not get far enough to tell whether these are still there.'),
  ];
  return groups.some(Boolean) && card('Since the last round', groups);
}

/**
 * @param {string} name
 * @param {string} tone
 * @param {Diagnostic[]} list
 * @param {(d: Diagnostic) => HTMLElement} where
 * @param {string} [note]
 */
function group(name, tone, list, where, note) {
  const item = (/** @type {Diagnostic} */ d) => h('p.change', null,
    d.author && h('span.chip', null, d.author), d.path && where(d), ' ',
    h('b', null, [d.severity, d.code].filter(Boolean).join(' ')), ' ', startOf(d.message, MAX_MESSAGE_CHARS));
  return list.length > 0 && h('div.changes', {'data-tone': tone},
    h('h3', null, `${name} (${number(list.length)})`), note && h('p.muted', null, note), growing(list, item).element);
}
