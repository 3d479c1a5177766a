// A build's tests: how each came out and, for one that failed, what it was given and where its output differs.
import {h, show} from '../dom.js';
import {bytes, clip, count, duration, number} from '../format.js';
import {card, legend, meter, pill, testTotals} from '../parts.js';
import {onRequest, showAll, startOf} from '../text/long.js';
import {excerpt, readDifference} from './difference.js';

/**
 * @typedef {object} TestResult
 * @property {string} name
 * @property {string} outcome
 * @property {string} [message]
 * @property {string} [path]
 * @property {number} [line]
 * @property {string} [stdout]
 * @property {string} [stderr]
 * @property {string} [returned]
 * @property {boolean} [truncated]
 * @property {{args?: string[], stdin?: string, arguments?: unknown, expect: {stdout?: string, value?: unknown}}} [given]
 * @property {boolean} [hidden]
 * @property {boolean} [withheld]
 * @property {boolean} [declared]
 * @property {number} [cpu_ms]
 * @property {number} [memory_kb]
 * @property {number} [duration_ms]
 */

/**
 * @typedef {object} TestReport
 * @property {'outside' | 'reported'} proof
 * @property {{total: number, passed: number, failed: number, skipped: number}} counts
 * @property {TestResult[]} results
 * @property {number} [score]
 * @property {number} [omitted]
 */

const STEP = 50; // results that are drawn at a time
const OPEN_FAILURES = 3;
const MAX_TEXT_CHARS = 4000;
const TONES = /** @type {const} */ (['failed', 'skipped', 'passed']);

const PROOFS = {
  outside: 'Judged outside the code’s sandbox, which nothing expected entered.',
  reported: 'As reported by the test runner, which shares a process with the code.',
};

/** @param {TestResult} result */
function toneOf({outcome}) {
  if (outcome === 'passed') return 'passed';
  return outcome === 'skipped' || outcome === 'not_run' ? 'skipped' : 'failed';
}

/**
 * testsCard lists the failures first.
 * @param {TestReport} tests
 * @returns {HTMLElement}
 */
export function testsCard(tests) {
  const {counts, omitted, score} = tests;
  const tones = TONES.filter(tone => counts[tone] > 0);
  return card(testTotals(tests),
    meter(testTotals(tests), counts.total, tones.map(tone => [tone, counts[tone]])),
    legend(tones.map(tone => [tone, `${number(counts[tone])} ${tone}`])),
    score === undefined ? null : h('p', null, `Score: ${Math.floor(score * 1000 + 1e-9) / 10}%`),
    resultList(TONES.flatMap(tone => tests.results.filter(result => toneOf(result) === tone))),
    omitted ? h('p.muted', null, `The list leaves out ${count(omitted, 'result')}.`) : null,
    h('p.muted', null, PROOFS[tests.proof]));
}

/** @param {TestResult[]} results */
function resultList(results) {
  const list = h('div');
  const more = h('button.more', {type: 'button', onclick: grow});
  function grow() {
    const from = list.childElementCount;
    list.append(...results.slice(from, from + STEP).map((result, i) => resultView(result, from + i < OPEN_FAILURES)));
    more.hidden = list.childElementCount === results.length;
    show(more, `Show more tests (${number(results.length - list.childElementCount)} left)`);
  }
  grow();
  return h('div', null, list, more);
}

/**
 * @param {TestResult} result
 * @param {boolean} early It is among the first of the list.
 */
function resultView(result, early) {
  const tone = toneOf(result);
  return h('details.file.test', {open: early && tone === 'failed'},
    h('summary', null,
      pill(tone, result.outcome.replaceAll('_', ' ')), h('code', null, result.name),
      result.declared && h('span.chip', null, 'declared by the test'),
      result.hidden && h('span.chip', null, 'hidden'), h('small', null, measures(result))),
    h('div.stack', null, details(result)));
}

/**
 * measures says what a program used, as far as that is known.
 * @param {{cpu_ms?: number, memory_kb?: number, duration_ms?: number}} used
 */
export const measures = ({duration_ms: took, cpu_ms: cpu, memory_kb: memory}) =>
  [took && duration(took), cpu && `${duration(cpu)} of processor time`, memory && bytes(memory * 1024)].filter(Boolean).join(', ');

/** @param {TestResult} result */
function details(result) {
  if (result.hidden) return h('p.muted', null, 'The case is hidden, so its input and output are not shown.');
  const {given, message, stdout = '', stderr, returned} = result;
  const isCall = given?.expect.value !== undefined;
  const expected = given?.expect.stdout;
  const difference = result.outcome === 'wrong_output' ? readDifference(message ?? '') : null;
  // Output that was not kept must not read as no output.
  const showsOutput = stdout !== '' || (expected !== undefined && !result.withheld && !result.truncated);
  const parts = [
    result.declared && h('p.muted', null, 'The test itself declares this skip or expected failure, so it does not fail the build.'),
    result.outcome === 'checker_failed' && h('p.muted', null, 'The checker or script gave no verdict, which counts as a failure.'),
    message && h('p.said', null, startOf(message, MAX_TEXT_CHARS)),
    result.path && h('code', null, [result.path, result.line].filter(Boolean).join(':')),
    difference && h('div.sides', null,
      side('Expected', expected ?? '', difference.expected, 'passed'), side('Got', stdout, difference.got, 'failed')),
    given?.args && sample('Arguments', JSON.stringify(given.args)),
    given && (isCall ? sample('Arguments', JSON.stringify(given.arguments ?? [])) : sample('Input', given.stdin ?? '')),
    (isCall || returned) && h('div.sides', null,
      isCall && sample('Expected', JSON.stringify(given.expect.value)),
      returned && sample('Returned', returned)),
    !difference && (showsOutput || expected !== undefined) && h('div.sides', null,
      expected !== undefined && sample('Expected', expected),
      showsOutput && sample(expected === undefined ? 'Standard output' : 'Got', stdout)),
    stderr && sample('Standard error', stderr),
    result.truncated && h('p.muted', null, 'It printed more than was kept.'),
    result.withheld && h('p.muted', null, 'What it printed is withheld, since it could have read a hidden file.'),
  ];
  return parts.some(Boolean) ? parts : h('p.muted', null, 'There is nothing more to show.');
}

/** @param {string} text */
const box = text => h('pre.output', {tabindex: 0}, text.replaceAll('\r\n', '\n'));

/**
 * sample shows a text under its name.
 * @param {string} name
 * @param {string} text
 */
function sample(name, text) {
  const content = text.length > MAX_TEXT_CHARS ? onRequest(box(clip(text, MAX_TEXT_CHARS)), showAll(text), () => box(text)) : box(text);
  return h('div', null, h('h3', null, name), text ? content : h('p.muted', null, 'Nothing.'));
}

/**
 * side shows the place at which a text differs and, on request, all that the gate kept of it.
 * @param {string} name
 * @param {string} text
 * @param {{line: number, quote: string | null}} place
 * @param {string} tone
 */
function side(name, text, place, tone) {
  const near = excerpt(text, place, tone);
  return h('div', null, h('h3', null, name + near.where), near.box, !near.isAll && onRequest(null, 'Show all that was kept', () => box(text)));
}
