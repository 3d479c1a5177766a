// The options that only some languages have. The file's extension says which of them are offered and sent.
import {h} from '../dom.js';
import {field, select} from '../parts.js';

/**
 * @typedef {object} Option
 * @property {RegExp} files
 * @property {() => HTMLElement} control
 * @property {(form: FormData) => object} read
 */

/** @type {(form: FormData, name: string) => string} */
const text = (form, name) => String(form.get(name) ?? '').trim();

/** @type {(files: RegExp, name: string, label: string, value: boolean) => Option} */
const flag = (files, name, label, value) => ({
  files,
  control: () => h('label.option', null, h('input', {type: 'checkbox', name}), label),
  read: form => (form.has(name) ? {[name]: value} : {}),
});

/** @type {(files: RegExp, name: string, label: string, placeholder: string, parse?: (typed: string) => unknown) => Option} */
const typed = (files, name, label, placeholder, parse = value => value) => ({
  files,
  control: () => field(label, h('input', {name, placeholder, spellcheck: 'false', autocapitalize: 'off'})),
  read: form => (text(form, name) ? {[name]: parse(text(form, name))} : {}),
});

/** @type {(files: RegExp, name: string, choices: string[][]) => Option} */
const depth = (files, name, choices) => ({
  files,
  control: () => field('Check', select(name, choices)),
  read: form => (text(form, name) ? {[text(form, name)]: true} : {}),
});

const CSHARP = /\.cs$/i;
const C_FAMILY = /\.(c|cc|cpp|cxx)$/i;

const OPTIONS = [
  typed(CSHARP, 'framework', 'Framework', 'such as net8.0'),
  flag(CSHARP, 'implicit_usings', 'No implicit usings', false),
  flag(CSHARP, 'nullable', 'Nullable off', false),
  flag(CSHARP, 'unsafe', 'Allow unsafe code', true),
  depth(/\.(py|[cm]?js)$/i, 'script_depth', [['', 'syntax and names'], ['syntax_only', 'syntax only'], ['type_check', 'types too']]),
  depth(/\.([cm]?ts|tsx)$/i, 'typed_depth', [['', 'types'], ['syntax_only', 'syntax only']]),
  typed(C_FAMILY, 'standard', 'Standard', 'such as c17 or c++20'),
  typed(C_FAMILY, 'defines', 'Macros', 'DEBUG N=100', macros => macros.split(/\s+/)),
];

/** @returns {{element: HTMLElement, update: (path: string) => void}} */
export function languageOptions() {
  const controls = OPTIONS.map(({control}) => control());
  const update = (/** @type {string} */ path) => controls.forEach((control, i) => (control.hidden = !OPTIONS[i].files.test(path.trim())));
  return {element: h('div.filters.language', null, controls), update};
}

/** @param {FormData} form */
export const optionsOf = form => Object.assign({}, ...OPTIONS.filter(({files}) => files.test(text(form, 'path'))).map(({read}) => read(form)));
