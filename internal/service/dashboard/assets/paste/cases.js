// The paste box's cases: each starts the program with an input, or calls a function with arguments.
import {h} from '../dom.js';
import {field} from '../parts.js';
import {parseExactly} from '../text/json.js';

const WORDS = {program: ['Input', 'Expected output'], call: ['Arguments, as a JSON list', 'Expected value, as JSON']};

/**
 * @param {string} name
 * @returns {HTMLTextAreaElement}
 */
export const textBox = name => h('textarea', {name, rows: 3, spellcheck: 'false', autocapitalize: 'off', wrap: 'off'});

/**
 * caseEditor starts with the cases that a draft's fields have. Its update must be called when the form changes.
 * @param {Record<string, string>} kept
 * @returns {{element: HTMLElement, update: () => void, count: () => number}}
 */
export function caseEditor(kept) {
  const call = h('input', {name: 'call', placeholder: 'name or Class.method', spellcheck: 'false', autocapitalize: 'off'});
  const list = h('div.stack');
  const changed = () => element.dispatchEvent(new Event('input', {bubbles: true}));
  const keys = caseKeys(Object.keys(kept));
  let lastKey = Math.max(0, ...keys);

  const caseView = (/** @type {number} */ key) => {
    const remove = () => {
      view.remove();
      add.focus();
      changed();
    };
    const view = h('fieldset.case', null, h('legend'),
      h('div.sides', null, field('', textBox(`given-${key}`)), field('', textBox(`expected-${key}`))),
      h('div.row', null,
        h('label.option', null, h('input', {type: 'checkbox', name: `hidden-${key}`}), 'Hidden'),
        h('button', {type: 'button', onclick: remove}, 'Remove')));
    return view;
  };
  const onclick = () => {
    list.appendChild(caseView(++lastKey)).querySelector('textarea').focus();
    changed();
  };
  const add = h('button', {type: 'button', onclick}, 'Add a case');
  const element = h('div.stack', null, list, h('div.filters', null, add, field('Function to call, in place of the program', call)));
  list.append(...keys.map(caseView));

  function update() {
    const words = call.value.trim() ? WORDS.call : WORDS.program;
    for (const [n, view] of [...list.children].entries()) {
      view.querySelector('legend').textContent = `Case ${n + 1}`;
      for (const [i, label] of [...view.querySelectorAll('.field > span')].entries()) label.textContent = words[i];
    }
  }
  return {element, update, count: () => list.childElementCount};
}

/** @param {string[]} names */
const caseKeys = names => names.filter(name => name.startsWith('given-')).map(name => Number(name.slice('given-'.length)));

// Mistake is something in the form that cannot be sent.
export class Mistake extends Error {}

/**
 * testsOf returns a submission's tests, if the form has any. It throws a Mistake.
 * @param {FormData} form
 */
export function testsOf(form) {
  const text = (/** @type {string} */ name) => String(form.get(name) ?? '');
  const call = text('call').trim();
  const cases = caseKeys([...form.keys()]).map((key, i) => {
    const [given, expected, hidden] = [text(`given-${key}`), text(`expected-${key}`), form.has(`hidden-${key}`)];
    if (!call) return {stdin: given, expect: {stdout: expected}, hidden};
    return {
      arguments: json(given.trim() || '[]', `The arguments of case ${i + 1} are not JSON. Write them as a list, such as [2, "text"].`),
      expect: {value: json(expected, `The expected value of case ${i + 1} is not JSON. Write it as 3, "text", true, null or [1, 2].`)},
      hidden,
    };
  });
  if (call && cases.length === 0) throw new Mistake('Add a case to call the function with.');
  return cases.length > 0 ? {call: call || undefined, cases} : undefined;
}

/**
 * @param {string} text
 * @param {string} otherwise
 */
function json(text, otherwise) {
  try {
    return parseExactly(text);
  } catch {
    throw new Mistake(otherwise);
  }
}
