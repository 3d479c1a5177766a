import {get, route} from './api.js';
import {curves, stackedBars} from './charts.js';
import {h, show, shower} from './dom.js';
import {bytes, duration, number} from './format.js';
import {live} from './live.js';
import {buildTable, card, empty, heading, meter} from './parts.js';

// Each range is a step in seconds, and that many points.
const RANGES = [['10', '15 min', 90], ['60', '1 hour', 60], ['900', '24 hours', 96]];

const ENDINGS = [['passed', 'passed'], ['failed', 'failed'], ['error', 'gate fault'], ['cancelled', 'cancelled']]
  .map(([tone, name]) => ({tone, name, value: point => point[tone]}));

const total = point => ENDINGS.reduce((sum, ending) => sum + ending.value(point), 0);

export function overviewPage(root, {signal, query}) {
  const step = query.get('step') ?? RANGES[0][0];
  const points = RANGES.find(([key]) => key === step)?.[2];
  const [figures, recent] = [h('div.stack'), h('div')];
  const ranges = RANGES.map(([key, text]) => h('a', {href: `#/?step=${key}`, 'aria-current': key === step && 'true'}, text));
  show(root, heading('Overview', h('div.segments', {role: 'group', 'aria-label': 'Time range'}, ranges)), figures, card('Latest builds', recent));

  const showFigures = shower(figures, stats => [tiles(stats), plots(stats)]);
  const showRecent = shower(recent, builds => (builds.length ? buildTable(builds) : empty('No builds yet. ', h('a', {href: '#/new'}, 'Paste some code'), ' to make the first.')));
  return live(signal, async () => {
    const [stats, list] = await Promise.all([get(route(['stats'], [['step', step], ['points', points]]), {signal}), get(route(['builds'], [['limit', 8]]), {signal})]);
    showFigures(stats);
    showRecent(list.builds);
  });
}

function tiles(stats) {
  const sum = value => stats.points.reduce((n, point) => n + value(point), 0);
  const [passed, failed, faults] = ['passed', 'failed', 'error'].map(key => sum(point => point[key]));
  const tile = (name, value, note) => h('div.card.tile', null, h('dt', null, name), h('dd', null, h('b', null, value), h('small', null, note)));
  return h('dl.tiles', null,
    tile('Builds', number(sum(total)), `${number(faults)} ended by a gate fault`),
    tile('Pass rate', passed + failed ? `${Math.round((100 * passed) / (passed + failed))}%` : '–', `${number(passed)} passed, ${number(failed)} failed`),
    tile('Median time', stats.p50_ms ? `≤ ${duration(stats.p50_ms)}` : '–', stats.p50_ms ? `of ${number(passed + failed + faults)} not cancelled` : 'no verdicts in this time'),
    tile('Unfinished', number(stats.unfinished), `${bytes(stats.stored_bytes)} stored`));
}

function plots({points, step_seconds: step, top_errors: errors}) {
  const latency = (tone, name, key) => ({tone, name, value: point => point[key] || null});
  return h('div.plots', null,
    card(`Builds every ${duration(step * 1000)}`, stackedBars(points, ENDINGS, number)),
    card('Time to a verdict', curves(points, [latency('accent', 'median', 'p50_ms'), latency('warning', '99th percentile', 'p99_ms')], duration)),
    card('Queue depth', stackedBars(points, [{tone: 'accent', name: 'most unfinished builds', value: point => point.queue_depth}], number)),
    card('Commonest errors', errors.length ? ranking(errors.slice(0, 6)) : empty('No errors in this time.')));
}

const ranking = errors =>
  h('ol.ranking', null, errors.map(({code, count}) =>
    h('li', null, h('code', null, code), meter(`${count} builds`, errors[0].count, [['failed', count]]), h('span.figure', null, number(count)))));
