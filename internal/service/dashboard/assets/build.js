import {get, route} from './api.js';
import {changesCard} from './build/changes.js';
import {printing} from './build/printing.js';
import {readRounds, roundsCard} from './build/rounds.js';
import {follow} from './build/stream.js';
import {optionChips, programEnding} from './build/words.js';
import {h, show, shower} from './dom.js';
import {evidence, timings} from './evidence.js';
import {count, moment} from './format.js';
import {live} from './live.js';
import {cancelButton, card, empty, ended, facts, hasBadChecker, heading, labels, link, status} from './parts.js';
import {diagnosticList, fileList} from './source.js';
import {runNotes} from './tests/program.js';
import {testsCard} from './tests/results.js';
import {outputBox} from './text/long.js';

const MAX_OUTPUT_CHARS = 20_000;

const CAUSES = {
  project: 'The fault is in the build files.',
  unavailable: 'It needs a package, framework or SDK that the gate lacks.',
  limit: 'It ran into a limit.',
  run: 'It compiled, but the program failed when it ran.',
  tests: 'It compiled, but did not pass its tests.',
};

export function buildPage(root, {signal, id}) {
  const [top, body, around, side] = [h('div.stack'), h('div.stack'), h('div.stack'), h('div.stack')];
  show(root, top, h('div.columns', null, body, h('div.stack', null, around, side)));
  const showTop = shower(top, summary);
  const showRounds = shower(around, ([build, rounds]) => roundsCard(build, rounds));
  const showSide = shower(side, build => [ended(build) && timings(build), evidence(build)]);
  const output = printing();
  const over = new AbortController();
  let build, files, rounds;

  const draw = latest => {
    if (over.signal.aborted) return; // a poll can be older than the stream's result
    build = latest;
    showTop(build);
    showRounds([build, rounds]);
    showSide(build);
    if (!ended(build)) return;
    over.abort();
    const sources = fileList(files, build.diagnostics);
    show(body,
      changesCard(build, sources.reveal),
      build.tests && testsCard(build.tests),
      build.diagnostics.length > 0 && card('Diagnostics', diagnosticList(build, sources.reveal)),
      build.run && program(build.run, programEnding(build)),
      card('Files', sources.element),
      card('Output',
        build.output ? text(build.output) : empty(whyNoOutput(build)),
        build.output && build.output_truncated && h('p.muted', null, 'Only its start and end were kept.')));
  };

  const hear = (event, data) => {
    output.hear(event, data);
    if (event === 'result') draw(data);
    if (event === 'status' && !ended(data)) draw({...build, status: data.status});
  };

  // It goes on after the build has ended, since its base may not have, and later rounds may come.
  return live(signal, async () => {
    const latest = over.signal.aborted ? build : await get(route(['builds', id]), {signal});
    files ??= (await get(route(['builds', id, 'files']), {signal})).files;
    rounds = await readRounds(latest, rounds, signal);
    draw(latest);
    showRounds([build, rounds]);
    if (ended(build) || body.contains(output.element)) return;
    show(body, output.element, card('Files', fileList(files, []).element));
    follow(id, AbortSignal.any([signal, over.signal]), {hear, broken: output.broken});
  });
}

function summary(build) {
  const {errors, warnings, fixed} = build.counts;
  const judged = ['passed', 'failed'].includes(build.status);
  const verdict = [
    judged && `${count(errors, 'error')}, ${count(warnings, 'warning')}${fixed ? `, ${fixed} fixed` : ''}.`,
    CAUSES[build.cause],
    build.cause === 'code' && !build.complete && 'Other errors may be hidden.',
    build.cut && 'The verdict was cut, since the tenant’s storage is full.',
    build.status === 'error' && (hasBadChecker(build) ? 'The checker or script does not compile, so a retry will not help.' : 'The gate is at fault.'),
    build.status === 'error' && 'This says nothing about the code.',
  ];
  return [
    heading([h('span', {role: 'status'}, status(build)), h('span', null, build.ref || 'Build')], !ended(build) && cancelButton('builds', build.id)),
    h('p.lead', null, verdict.filter(Boolean).join(' ')),
    h('div.card', null, facts([
      ['Id', h('code', null, build.id)],
      ['Created', moment(build.created_at)],
      [build.toolchains?.length > 1 ? 'Toolchains' : 'Toolchain', build.toolchains?.join(', ') ?? build.toolchain],
      ['Lane', build.lane + (build.cached ? ', from the cache' : '')],
      ['Options', optionChips(build.options ?? {})],
      ['Attempts', build.attempts > 1 && build.attempts],
      ['Batch', build.batch && h('a', {href: link('batches', build.batch)}, h('code', null, build.batch))],
      ['Labels', build.labels && labels(build.labels)],
      ['Protected', build.protect?.slice(0, 20).map(glob => h('code.chip', null, glob))],
      ['Owners', build.owners && Object.entries(build.owners).map(([glob, author]) => h('span.chip', null, h('code', null, glob), `: ${author}`))],
    ])),
  ];
}

function whyNoOutput({status, output_truncated: truncated}) {
  if (truncated) return 'Its output was not kept.';
  return {cancelled: 'No output had come when it was cancelled.', error: 'No output was kept.'}[status] ?? 'The build printed nothing.';
}

const text = content => outputBox(content, MAX_OUTPUT_CHARS);

const KILLED = 137;

const program = (run, ending) =>
  card(ending,
    [['Standard output', run.stdout], ['Standard error', run.stderr]].map(([name, content]) => content && [h('h3', null, name), text(content)]),
    !run.stdout && !run.stderr && !run.withheld && !run.truncated && empty(run.exit_code === KILLED ? 'It had written nothing when it was stopped. What it still had buffered is lost.' : 'It printed nothing.'),
    run.truncated && h('p.muted', null, 'It printed more than was kept.'),
    runNotes(run));
