import {get, lines, route} from './api.js';
import {h, show, shower} from './dom.js';
import {duration, moment, number} from './format.js';
import {live} from './live.js';
import {buildLink, cancelButton, empty, gist, heading, legend, link, meter, pager, pill, status, table} from './parts.js';
import {batchForm, gradePanel, meaningOfPassed} from './tests/grade.js';
import {startOf} from './text/long.js';

const PAGE = 50;

const ENDINGS = [['passed', 'passed', 'passed'], ['failed', 'failed', 'failed'], ['refused', 'accent', 'refused'], ['error', 'error', 'gate faults'], ['cancelled', 'cancelled', 'cancelled']];

const finished = batch => batch.done >= batch.total;

export function batchesPage(root, {signal, query}) {
  const list = h('div.stack');
  show(root, heading('Batches'), list);
  const showList = shower(list, ({batches, next}) => [
    batches.length ? batches.map(batch => progress(batch)) : h('div.card', null, empty('No batches yet. Start one with ', h('code', null, 'gate batch FILE'), '.')),
    pager('#/batches', query, next),
  ]);
  return live(signal, async () => showList(await get(route(['batches'], [['cursor', query.get('cursor')]]), {signal})));
}

export function batchPage(root, {signal, id, query}) {
  const [top, list] = [h('div'), h('div.card')];
  const grade = gradePanel(query, signal);
  show(root, heading('Batch'), top, batchForm(id, query), grade.element, list);
  const offset = Number(query.get('cursor'));
  const showTop = shower(top, batch => progress(batch, query));
  const showList = shower(list, ({results, next}) => [results.length ? resultTable(results) : empty('No lines match.'), pager(link('batches', id), query, next, ['First', 'Next'])]);
  return live(signal, async () => {
    const batch = await get(route(['batches', id]), {signal});
    showTop(batch);
    const results = await readResults(id, offset, signal, query.get('status'));
    showList({results: results.slice(0, PAGE), next: results.length > PAGE && offset + PAGE});
    await grade.refresh(batch);
    return finished(batch);
  });
}

function progress(batch, query = new URLSearchParams()) {
  const {id, done, total, counts} = batch;
  const grading = [...query].filter(([name]) => name === 'group_by' || name === 'k');
  const only = status => `${link('batches', id)}?${new URLSearchParams([...grading, ['status', status]])}`;
  const took = batch.finished_at && `took ${duration(new Date(batch.finished_at) - new Date(batch.created_at))}`;
  const state = batch.cancelled ? pill('cancelled') : finished(batch) ? pill('accent', 'ended') : pill('running');
  return h('section.card.batch', null,
    h('div.row', null,
      state, h('a', {href: link('batches', id)}, h('code', null, id)),
      h('span.muted.wide', null, [moment(batch.created_at), took].filter(Boolean).join(', ')),
      h('b.figure', null, `${number(done)} of ${number(total)}`),
      !finished(batch) && !batch.cancelled && cancelButton('batches', id)),
    meter(`${done} of ${total} are done`, total, ENDINGS.map(([key, tone]) => [tone, counts[key]])),
    legend(ENDINGS.filter(([key]) => counts[key]).map(([key, tone, name]) => [tone, h('a', {href: only(key)}, `${number(counts[key])} ${name}`)])),
    meaningOfPassed(batch));
}

async function readResults(id, offset, signal, only) {
  const rows = [];
  for await (const text of lines(route(['batches', id, 'results'], [['offset', offset], ['limit', PAGE + 1], ['status', only]]), {signal})) rows.push(JSON.parse(text));
  return rows;
}

const resultTable = results =>
  table([['Line', 'tight figure'], ['Status', 'tight'], ['Build', 'name'], ['Result', 'wide']], results.map(({line, build, refusal}) => (build
    ? [line, status(build), buildLink(build), gist(build)]
    : [line, pill('accent', 'refused'), refusal.ref, startOf(refusal.detail, 300)])));
