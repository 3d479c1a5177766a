import {get, lines, Refusal, route} from './api.js';
import {h, show, shower} from './dom.js';
import {evidence, timings} from './evidence.js';
import {count, ends, moment} from './format.js';
import {live} from './live.js';
import {buildLink, cancelButton, card, empty, ended, facts, heading, labels, link, status} from './parts.js';
import {diagnosticList, fileList} from './source.js';
import {runNotes} from './tests/program.js';
import {testsCard} from './tests/results.js';

const MAX_OUTPUT_CHARS = 20_000;
const MAX_ROUNDS = 12;

const CAUSES = {
  project: 'The fault is in the build files.',
  unavailable: 'It needs a package, framework or SDK that the gate lacks.',
  limit: 'It ran into a limit.',
  run: 'It compiled, but the program failed when it ran.',
  tests: 'It compiled, but did not pass its tests.',
};

export function buildPage(root, {signal, id}) {
  const [top, body, side] = [h('div.stack'), h('div.stack'), h('div.stack')];
  show(root, top, h('div.columns', null, body, side));
  const showTop = shower(top, summary);
  const output = h('pre.output', {tabindex: 0});
  let files, rounds;

  const draw = build => {
    showTop(build);
    show(side, rounds.length > 0 && roundList([...rounds, build]), ended(build) && timings(build), evidence(build));
    if (!ended(build)) return;
    const sources = fileList(files, build.diagnostics);
    show(body,
      build.tests && testsCard(build.tests),
      build.diagnostics.length > 0 && card('Diagnostics', diagnosticList(build, sources.reveal)),
      build.run && program(build.run),
      card('Files', sources.element),
      card('Output', build.output ? text(build.output) : empty('The build printed nothing.'), build.output_truncated && h('p.muted', null, 'Only its start and end were kept.')));
  };

  return live(signal, async () => {
    const build = await get(route(['builds', id]), {signal});
    files ??= (await get(route(['builds', id, 'files']), {signal})).files;
    rounds ??= await earlierRounds(build, signal);
    draw(build);
    if (ended(build)) return true;
    if (!output.isConnected) show(body, card('Output', output), card('Files', fileList(files, []).element));
    return follow(build, signal, {draw, output});
  }, 300);
}

// follow draws a build's events, and reports whether it saw the last. It lets go of the stream while the tab is hidden,
// since a browser has few connections to one host for all its tabs.
async function follow(build, signal, {draw, output}) {
  const hidden = new AbortController();
  document.addEventListener('visibilitychange', () => hidden.abort(), {signal: hidden.signal});
  let [event, printed] = ['', ''];
  try {
    for await (const line of lines(route(['builds', build.id, 'events']), {signal: AbortSignal.any([signal, hidden.signal])})) {
      if (line.startsWith('event:')) event = line.slice('event:'.length).trim();
      if (!line.startsWith('data:')) continue;
      const data = JSON.parse(line.slice('data:'.length));
      if (event === 'result') {
        draw(data);
        return true;
      }
      if (event === 'status' && data.status === 'queued') show(output, (printed = '')); // another attempt starts anew
      if (event === 'status' && !ended(data)) draw({...build, status: data.status});
      if (event === 'output') show(output, (printed = (printed + data.text).slice(-MAX_OUTPUT_CHARS)));
    }
  } catch (error) {
    if (!hidden.signal.aborted) throw error;
  } finally {
    hidden.abort();
  }
  return false;
}

function summary(build) {
  const {errors, warnings, fixed} = build.counts;
  const judged = ['passed', 'failed'].includes(build.status);
  const verdict = [
    judged && `${count(errors, 'error')}, ${count(warnings, 'warning')}${fixed ? `, ${fixed} fixed` : ''}.`,
    CAUSES[build.cause],
    build.cause === 'code' && !build.complete && 'Other errors may be hidden.',
    build.status === 'error' && 'The gate is at fault. This says nothing about the code.',
  ];
  return [
    heading([h('span', {role: 'status'}, status(build)), h('span', null, build.ref || 'Build')], !ended(build) && cancelButton('builds', build.id)),
    h('p.lead', null, verdict.filter(Boolean).join(' ')),
    h('div.card', null, facts([
      ['Id', h('code', null, build.id)],
      ['Created', moment(build.created_at)],
      ['Lane', build.lane + (build.cached ? ', from the cache' : '')],
      ['Attempts', build.attempts > 1 && build.attempts],
      ['Batch', build.batch && h('a', {href: link('batches', build.batch)}, h('code', null, build.batch))],
      ['Labels', build.labels && labels(build.labels)],
      ['Protected', build.protect?.slice(0, 20).map(glob => h('code.chip', null, glob))],
    ])),
  ];
}

// earlierRounds follows base as far as the builds are still kept, and returns them oldest first.
async function earlierRounds(build, signal) {
  const rounds = [];
  try {
    for (let {base} = build; base && rounds.length < MAX_ROUNDS; {base} = rounds[0]) rounds.unshift(await get(route(['builds', base]), {signal}));
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
  }
  return rounds;
}

const roundList = rounds =>
  card('Rounds',
    rounds[0].base && h('p.muted', null, 'Earlier rounds are not shown.'),
    h('ol.rounds', null, rounds.map((round, i) =>
      h('li', null, status(round), i === rounds.length - 1 ? h('b', null, 'this build') : buildLink(round),
        h('span.muted', null, round.counts.errors > 0 && count(round.counts.errors, 'error'))))));

const text = content => h('pre.output', {tabindex: 0}, ends(content.replaceAll('\r\n', '\n'), MAX_OUTPUT_CHARS));

const program = run =>
  card(`The program exited with ${run.exit_code}`,
    [['Standard output', run.stdout], ['Standard error', run.stderr]].map(([name, content]) => content && [h('h3', null, name), text(content)]),
    !run.stdout && !run.stderr && !run.withheld && empty('It printed nothing.'),
    run.truncated && h('p.muted', null, 'It printed more than was kept.'),
    runNotes(run));
