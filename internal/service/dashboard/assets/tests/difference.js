// Where a case's output first differs from what was expected. The gate keeps only the start of a long text, and of some
// the end, so the place may be in neither. Its message always quotes the place.
import {h} from '../dom.js';
import {clip, number} from '../format.js';

/**
 * @typedef {object} Place One side of a difference.
 * @property {number} line It is 0 if it is not known.
 * @property {string | null} quote What the gate quotes of it, or null where the text has ended.
 */

const CONTEXT_LINES = 3;
const LINE_CHARS = 200;

const QUOTE = String.raw`("(?:[^"\\]|\\.)*"|the end of the output)`;
const MESSAGE = new RegExp(String.raw`^line (\d+)(?:, (column|word) \d+)?: expected ${QUOTE}, got ${QUOTE}$`);

/**
 * unquote leaves the escapes of control characters, which could not be seen otherwise.
 * @param {string} quoted
 */
const unquote = quoted => (quoted.startsWith('"') ? quoted.slice(1, -1).replace(/\\(["\\])/g, '$1') : null);

/**
 * readDifference returns null for a message that is not the gate's own comparison's, such as a checker's.
 * @param {string} message
 * @returns {{expected: Place, got: Place} | null}
 */
export function readDifference(message) {
  const [, line, unit, expected, got] = MESSAGE.exec(message) ?? [];
  if (!line) return null;
  // When words are compared, the same word can be on another line of the expected output.
  return {expected: {line: unit === 'word' ? 0 : Number(line), quote: unquote(expected)}, got: {line: Number(line), quote: unquote(got)}};
}

/**
 * wholeLines returns the lines of a text up to the first one that the gate has cut.
 * @param {string} text
 */
function wholeLines(text) {
  const cut = text.search(/\n… \d+ bytes left out …\n|…$/);
  const lines = (cut < 0 ? text : text.slice(0, cut)).replaceAll('\r\n', '\n').split(/(?<=\n)/).filter(Boolean);
  return cut < 0 ? lines : lines.filter(line => line.endsWith('\n'));
}

/**
 * excerpt shows a place, marked, among those of its neighbouring lines that were kept.
 * @param {string} text
 * @param {Place} place
 * @param {string} tone
 * @returns {{box: HTMLElement, where: string, isAll: boolean}}
 */
export function excerpt(text, {line, quote}, tone) {
  const lines = wholeLines(text);
  const kept = line > 0 && line <= lines.length + 1;
  const from = kept ? Math.max(line - CONTEXT_LINES, 1) : line;
  const [before, after] = kept ? [lines.slice(from - 1, line - 1), lines.slice(line, line + CONTEXT_LINES)] : [[], []];
  const own = kept && quote !== null && lines[line - 1]?.length <= LINE_CHARS ? lines[line - 1] : null;
  const marked = own ?? `${quote ?? '(the output ends here)'}\n`;
  const short = (/** @type {string} */ other) => `${clip(other.replace(/\n$/, ''), LINE_CHARS)}\n`;
  const shown = [...before.map(short), marked, ...after.map(short)];
  return {
    box: h('pre.output', {tabindex: 0}, shown.map((part, i) => (i === before.length ? h('mark', {'data-tone': tone}, part) : part))),
    where: from > 1 ? `, ${shown.length > 1 ? 'from ' : ''}line ${number(from)}` : '',
    isAll: shown.join('').startsWith(text.replaceAll('\r\n', '\n')),
  };
}
