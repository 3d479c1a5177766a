// What a verdict rests on, and where its time went.
import {h} from './dom.js';
import {clip, count, duration} from './format.js';
import {card, facts, legend, meter, pill} from './parts.js';
import {startOf} from './text/long.js';

const TONES = {verified: 'passed', held: 'passed', withheld: 'warning', unknown: 'warning', none: 'failed', violated: 'failed'};

const DEPTHS = {syntax: 'syntax only', names: 'syntax and names, but not types', types: 'syntax, names and types'};

// work splits a build's time on its worker into phases of [tone, name, ms], as far as the verdict tells them apart.
function work({status, run, tests, timings: {build_ms: total}}) {
  const split = (name, ms) => [['accent', 'building', Math.max(total - ms, 0)], ['passed', name, Math.min(ms, total)]];
  if (status === 'cancelled' || status === 'error') return [['accent', run ? 'building and running' : 'on a worker', total]];
  if (run) return split('running', run.duration_ms ?? 0);
  if (!tests) return [['accent', 'building', total]];
  // A suite's own times leave out its runner's.
  if (tests.proof !== 'outside' || tests.omitted) return [['accent', 'building and testing', total]];
  return split('testing', tests.results.reduce((sum, result) => sum + (result.duration_ms ?? 0), 0));
}

export function timings(build) {
  const {queued_ms: queued, total_ms: total} = build.timings;
  const phases = [['queued', 'queued', queued], ...work(build)];
  return card(`Took ${duration(total)}`,
    meter('The share of each phase', total, phases.map(([tone, , ms]) => [tone, ms])),
    legend(phases.map(([tone, name, ms]) => [tone, `${name} ${duration(ms)}`])));
}

export function evidence({evidence: {sources, depth, build_logic: logic, image, isolation}, limits}) {
  return card('Evidence',
    facts([
      ['Source files compiled', `${sources.compiled} of ${sources.submitted}`],
      ['Checked for', DEPTHS[depth]],
      ['Only partly checked', sources.shallow > 0 && pill('warning', count(sources.shallow, 'source file'))],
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
