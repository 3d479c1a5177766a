// What a verdict rests on, and where its time went.
import {h} from './dom.js';
import {clip, count, duration} from './format.js';
import {card, facts, legend, meter, pill} from './parts.js';
import {startOf} from './text/long.js';

const TONES = {verified: 'passed', held: 'passed', withheld: 'warning', unknown: 'warning', none: 'failed', violated: 'failed'};

const DEPTHS = {syntax: 'syntax only', names: 'syntax and names, but not types', types: 'syntax, names and types'};

export function timings({timings: {queued_ms: queued, build_ms: built, total_ms: total}, run}) {
  const ran = Math.min(run?.duration_ms ?? 0, built);
  const phases = [['queued', 'queued', queued], ['accent', 'building', built - ran], ...(run ? [['passed', 'running', ran]] : [])];
  return card(`Took ${duration(total)}`,
    meter('The share of each phase', total, phases.map(([tone, , ms]) => [tone, ms])),
    legend(phases.map(([tone, name, ms]) => [tone, `${name} ${duration(ms)}`])));
}

export function evidence({evidence: {sources, depth, build_logic: logic, image, isolation}, limits}) {
  return card('Evidence',
    facts([
      ['Source files compiled', `${sources.compiled} of ${sources.submitted}`],
      ['Checked for', DEPTHS[depth]],
      ['Not checked', sources.unchecked > 0 && pill('warning', count(sources.unchecked, 'other source file'))],
      ['Build logic', logic === 'gate' ? 'only the gate’s' : 'the submission’s own'],
      ['Isolation', isolation?.claim && [pill(TONES[isolation.claim], isolation.claim), isolation.reused && ' sandbox reused', isolation.reason && ` ${isolation.reason}`]],
      ['Limits', [duration(limits.timeout_ms), `${limits.memory_mb} MiB`, count(limits.cpus, 'CPU'), `${limits.pids} processes`].map(text => h('span.chip', null, text))],
      ['Image', image && h('code', {title: image}, clip(image, 'sha256:'.length + 12))],
    ]),
    isolation?.checks.length > 0 && checks(isolation.checks));
}

function checks(all) {
  const held = all.filter(check => check.outcome === 'held').length;
  return h('details.checks', {open: held < all.length},
    h('summary', null, `${held} of ${all.length} checks held`),
    h('ul', null, all.map(({name, outcome, detail}) => h('li', null, pill(TONES[outcome], outcome), ' ', h('code', null, name), h('small', null, startOf(detail, 400))))));
}
