// A batch's pass@k, what "passed" meant in it, and the form that chooses a grade and a status. The gate does the sums.
import {get, Refusal, route} from '../api.js';
import {h, show} from '../dom.js';
import {count, number} from '../format.js';
import {card, empty, field, link, select} from '../parts.js';

/** @typedef {{k: number, value?: number, groups: number, too_few: number}} PassAtK */

/**
 * @typedef {object} Grade
 * @property {string} group_by
 * @property {number} groups
 * @property {number} samples
 * @property {number} [lacked_packages]
 * @property {number} [refused_samples]
 * @property {PassAtK[]} pass_at_k
 * @property {{error: number, refused: number, cancelled: number, unfinished: number, unlabelled: number}} left_out
 */

/** @typedef {{id: string, done: number, total: number, passes?: {compiled: number, ran: number, tested: number}}} Batch */

// A grade reads every line of its batch, so it is asked for less often than the progress.
const REGRADE_MS = 15_000;
const USUAL_K = '1,5,10';

const STATUSES = [
  ['', 'any'], ['passed', 'passed'], ['failed', 'failed'], ['error', 'gate fault'], ['refused', 'refused'], ['cancelled', 'cancelled'],
  ['running', 'running'], ['queued', 'queued'],
];

/**
 * phrases joins the counts that are not zero.
 * @param {[number, string][]} counts
 */
const phrases = counts => counts.filter(([n]) => n > 0).map(([n, what]) => `${number(n)} ${what}`);

/** @param {Batch} batch */
export function meaningOfPassed({passes}) {
  if (!passes) return null;
  const meanings = phrases([
    [passes.tested, 'passed the tests'], [passes.ran, 'ran, with output unchecked'], [passes.compiled, 'only compiled'],
  ]);
  return meanings.length > 0 && h('p.muted', null, `Of those that passed: ${meanings.join('; ')}.`);
}

/**
 * batchForm keeps its choices in the address, so that they can be linked to.
 * @param {string} id
 * @param {URLSearchParams} query
 */
export function batchForm(id, query) {
  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  const onsubmit = event => {
    event.preventDefault();
    const chosen = [...new FormData(event.currentTarget)].map(([name, value]) => [name, String(value).trim()]);
    location.hash = `${link('batches', id)}?${new URLSearchParams(chosen.filter(([, value]) => value))}`;
  };
  return h('form.filters', {onsubmit},
    field('Grade by label', h('input', {name: 'group_by', value: query.get('group_by'), placeholder: 'problem', size: 14})),
    field('k', h('input', {name: 'k', value: query.get('k') ?? USUAL_K, size: 8})),
    field('Lines to list', select('status', STATUSES, query.get('status') ?? '')),
    h('button', {type: 'submit'}, 'Apply'));
}

/**
 * gradePanel shows the grade that the address asks for, if any. Call refresh whenever the batch was read.
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 * @returns {{element: HTMLElement, refresh: (batch: Batch) => Promise<void>}}
 */
export function gradePanel(query, signal) {
  const label = query.get('group_by')?.trim();
  const element = h('div', {hidden: !label});
  let graded = {done: -1, at: -Infinity};

  /** @param {Batch} batch */
  async function refresh({id, done, total}) {
    const due = done >= total || performance.now() - graded.at > REGRADE_MS;
    if (!label || done === graded.done || !due) return;
    try {
      const {grade} = await get(route(['batches', id], [['group_by', label], ['k', query.get('k') ?? USUAL_K]]), {signal});
      show(element, gradeCard(grade));
    } catch (error) {
      const refusal = /** @type {Error & {status?: number}} */ (error);
      if (!(error instanceof Refusal) || refusal.status !== 400) throw error;
      show(element, card('pass@k', h('p.problem', {role: 'alert'}, refusal.message)));
    }
    graded = {done, at: performance.now()};
  }
  return {element, refresh};
}

/** @param {Grade} grade */
function gradeCard(grade) {
  if (grade.groups === 0) return card('pass@k', empty('No line has the label ', h('code', null, grade.group_by), '.'));
  const left = grade.left_out;
  const leftOut = phrases([
    [left.refused, 'refused'], [left.cancelled, 'cancelled'], [left.unfinished, 'not finished'], [left.unlabelled, 'without the label'],
  ]);
  return card(left.unfinished > 0 ? 'pass@k so far' : 'pass@k',
    h('div.tiles', null, grade.pass_at_k.map(figure)),
    h('p.muted', null,
      `${count(grade.groups, 'group')} and ${count(grade.samples, 'sample')}. `,
      grade.lacked_packages ? `Counted as failed: ${count(grade.lacked_packages, 'sample')} that lacked packages. ` : '',
      grade.refused_samples ? `Counted as failed: ${count(grade.refused_samples, 'sample')} whose files or patch the gate refused. ` : '',
      `Left out: ${[count(left.error, 'gate fault'), ...leftOut].join(', ')}.`));
}

/** @param {PassAtK} passAtK */
function figure({k, value, groups, too_few: tooFew}) {
  const short = tooFew > 0 ? `, leaving out ${number(tooFew)} with fewer than ${count(k, 'sample')}` : '';
  return h('div.tile', null,
    h('span.muted', null, `pass@${k}`),
    h('b', null, value === undefined ? '–' : `${(100 * value).toFixed(1)}%`),
    h('small', null, value === undefined ? `no group has ${count(k, 'sample')}` : `over ${count(groups, 'group')}${short}`));
}
