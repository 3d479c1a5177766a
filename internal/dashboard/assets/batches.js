import {get, lines, route} from './api.js';
import {h, show, shower} from './dom.js';
import {clip, duration, moment, number} from './format.js';
import {live} from './live.js';
import {buildLink, cancelButton, card, empty, gist, heading, legend, link, meter, pager, pill, status, table} from './parts.js';

const MAX_RESULTS = 200;

const ENDINGS = [['passed', 'passed', 'passed'], ['failed', 'failed', 'failed'], ['refused', 'accent', 'refused'], ['error', 'error', 'gate faults'], ['cancelled', 'cancelled', 'cancelled']];

const finished = batch => batch.done >= batch.total;

export function batchesPage(root, {signal, query}) {
  const list = h('div.stack');
  show(root, heading('Batches'), list);
  const showList = shower(list, ({batches, next}) => [
    batches.length ? batches.map(progress) : h('div.card', null, empty('No batches yet. Start one with ', h('code', null, 'gate batch FILE'), '.')),
    pager('#/batches', query, next),
  ]);
  return live(signal, async () => showList(await get(route(['batches'], [['cursor', query.get('cursor')]]), {signal})));
}

export function batchPage(root, {signal, id}) {
  const [top, results] = [h('div'), h('div', null, empty('They are listed once the batch has ended.'))];
  show(root, heading('Batch'), top, card('Results', results));
  const showTop = shower(top, progress);
  return live(signal, async () => {
    const batch = await get(route(['batches', id]), {signal});
    showTop(batch);
    if (finished(batch)) show(results, await firstResults(batch, signal));
    return finished(batch);
  });
}

function progress(batch) {
  const {id, done, total, counts} = batch;
  const took = batch.finished_at && `took ${duration(new Date(batch.finished_at) - new Date(batch.created_at))}`;
  const state = batch.cancelled ? pill('cancelled') : finished(batch) ? pill('accent', 'ended') : pill('running');
  return h('section.card.batch', null,
    h('div.row', null,
      state, h('a', {href: link('batches', id)}, h('code', null, id)),
      h('span.muted.wide', null, [moment(batch.created_at), took].filter(Boolean).join(', ')),
      h('b.figure', null, `${number(done)} of ${number(total)}`),
      !finished(batch) && !batch.cancelled && cancelButton('batches', id)),
    meter(`${done} of ${total} are done`, total, ENDINGS.map(([key, tone]) => [tone, counts[key]])),
    legend(ENDINGS.filter(([key]) => counts[key]).map(([key, tone, name]) => [tone, `${number(counts[key])} ${name}`])));
}

async function firstResults(batch, signal) {
  const rows = [];
  for await (const text of lines(route(['batches', batch.id, 'results']), {signal})) {
    const {line, build, refusal} = JSON.parse(text);
    rows.push(build
      ? [line, status(build), buildLink(build), gist(build)]
      : [line, pill('accent', 'refused'), clip(refusal.ref ?? '', 40), clip(refusal.detail, 300)]);
    if (rows.length === MAX_RESULTS) break;
  }
  return [
    table([['Line', 'tight figure'], ['Status', 'tight'], ['Build', 'name'], ['Result', 'wide']], rows),
    batch.total > rows.length && h('p.muted', null, `These are the first ${rows.length}. The API has all ${number(batch.total)}.`),
  ];
}
