// Runs Jest, Vitest or Mocha, and writes the report that internal/toolchain/kit describes. The project's own version of
// the runner wins over the image's. Usage: runners.cjs WORK PLAN REPORT NODE-FLAG
'use strict';
const {spawnSync} = require('node:child_process');
const fs = require('node:fs');
const {createRequire} = require('node:module');
const path = require('node:path');
const {stripVTControlCharacters} = require('node:util');
const links = require('./links.cjs');

/**
 * @typedef {object} Plan internal/toolchain/node describes it
 * @property {'jest' | 'vitest' | 'mocha'} runner
 * @property {string[] | null} script
 * @property {string} config
 * @property {boolean} as_modules
 * @property {string[] | null} files
 * @property {string[] | null} tests
 * @property {string} filter
 * @property {boolean} include_ignored
 * @property {string[] | null} skipping
 * @property {boolean} guards
 */
/** @typedef {{title: string, fullName?: string, status: string, duration?: number | null, failureMessages?: string[] | null}} Test */
/** @typedef {{name: string, status: string, message?: string, assertionResults: Test[]}} TestFile as Jest's JSON has it */

const MAX_TEXT = 16384;
const RESULTS = '/tmp/results.json';

const [work, planFile, reportFile, heap] = process.argv.slice(2);
/** @type {Plan} */
const plan = JSON.parse(fs.readFileSync(path.join(work, planFile), 'utf8'));
const files = (plan.files ?? []).map((file) => path.join(work, file));

/** @type {(flag: string, value: string) => string[]} */
const given = (flag, value) => (value ? [`${flag}=${value}`] : []);

/** Keeps what the project's script tells Mocha, but for how to report. */
function mochaScript() {
  const dropped = /^(--reporter(-options?)?|-R|-O|--watch.*|-w|--parallel|-p|--inspect.*)(=|$)/;
  const takesValue = /^(--reporter(-options?)?|-R|-O)$/;
  const words = (plan.script ?? []).filter((word, i, all) => !dropped.test(word) && !takesValue.test(all[i - 1] ?? ''));
  const hasSettings = fs.readdirSync('.').some((name) => name.startsWith('.mocharc')) || fs.existsSync('package.json');
  const others = (plan.tests ?? []).map((file) => path.join(work, file)).filter((file) => !files.includes(file));
  if (files.length > 0) return [...words, ...files, ...others.map((file) => `--ignore=${file}`)];
  return hasSettings && (plan.script || fs.existsSync('test')) ? words : others;
}

/** @type {Record<Plan['runner'], () => {node: string[], runner: string[]}>} */
const COMMANDS = {
  jest: () => ({
    node: plan.as_modules ? ['--experimental-vm-modules'] : [],
    runner: [
      `--config=${__dirname}/jest.config.cjs`, '--runInBand', '--forceExit', '--watchman=false', '--coverage=false', '--passWithNoTests',
      '--json', `--outputFile=${RESULTS}`, ...given('--testNamePattern', plan.filter), ...(files.length > 0 ? ['--runTestsByPath', ...files] : []),
    ],
  }),
  vitest: () => ({
    node: [],
    runner: [
      'run', '--maxWorkers=1', '--coverage.enabled=false', '--passWithNoTests', '--reporter=json', `--outputFile=${RESULTS}`, '--reporter=dot',
      ...given('--config', plan.config), ...given('--testNamePattern', plan.filter), ...(plan.script ?? []).filter((word) => word === '--globals'), ...files,
    ],
  }),
  mocha: () => ({
    node: ['--enable-source-maps', `--require=${__dirname}/mocha.loader.cjs`],
    runner: [...mochaScript(), '--no-parallel', '--exit', '--full-trace', `--reporter=${__dirname}/mocha.reporter.cjs`, ...given('--grep', plan.filter)],
  }),
};

/** Returns the runner's own program. Not every package exports its manifest. */
function programOf() {
  const folders = createRequire(path.resolve('any')).resolve.paths(plan.runner) ?? [];
  const manifest = folders.map((folder) => path.join(folder, plan.runner, 'package.json')).find((file) => fs.existsSync(file)) ?? '';
  const {bin} = JSON.parse(fs.readFileSync(manifest, 'utf8'));
  return path.join(path.dirname(fs.realpathSync(manifest)), typeof bin === 'string' ? bin : bin[plan.runner]);
}

/**
 * Splits what a runner says of a failure into its words, and the submitted places in its trace.
 * @param {string} said
 */
function explain(said) {
  const lines = stripVTControlCharacters(said).replaceAll(`file://${work}/`, `${work}/`).split('\n');
  const isFrame = (/** @type {string} */ line) => /^\s+at .*(:\d+:\d+\)?|<anonymous>\)?|\(index \d+\))$/.test(line);
  const frames = lines.filter((line) => isFrame(line) && line.includes(`${work}/`) && !line.includes('/node_modules/'));
  const [, file, line] = /(\/[^(]*):(\d+):\d+\)?$/.exec(frames[0] ?? '') ?? [];
  const message = [...lines.filter((text) => !isFrame(text)), ...frames].join('\n').trim().slice(0, MAX_TEXT);
  return file ? {message, path: file, line: Number(line)} : {message};
}

/** @type {(file: TestFile) => object[]} */
function eventsOf({name: file, status, message = '', assertionResults}) {
  const relative = path.relative(work, file);
  const wanted = new RegExp(plan.filter, 'i');
  const events = assertionResults.flatMap(/** @returns {object[]} */ (test) => {
    const event = {name: test.title, file, duration_ms: Math.round(test.duration ?? 0)};
    if (test.status === 'passed') return [{...event, outcome: 'passed'}];
    if (test.status === 'failed') return [{...event, outcome: 'failed', path: file, ...explain((test.failureMessages ?? []).join('\n'))}];
    const isLeftOut = !wanted.test(test.fullName ?? test.title);
    return isLeftOut ? [] : [{...event, outcome: 'skipped', path: file, declared: plan.skipping?.includes(relative) ?? false}];
  });
  const isExplained = status !== 'failed' || assertionResults.some((test) => test.status === 'failed');
  return isExplained ? events : [...events, {name: relative, file, outcome: 'failed', path: file, ...explain(message)}];
}

function main() {
  const list = path.join(work, links.LIST);
  links.make(work, fs.existsSync(list) ? JSON.parse(fs.readFileSync(list, 'utf8')) : []);
  const {node, runner} = COMMANDS[plan.runner]();
  const forHelpers = JSON.stringify({...plan, tests: null, files: null, skipping: null, work, results: RESULTS});
  // A runner may start itself again, without the flags that it was given.
  const env = {...process.env, NO_COLOR: '1', NODE_OPTIONS: [heap, ...node].join(' '), GATE_SUITE: forHelpers};
  const ended = spawnSync(process.execPath, [programOf(), ...runner], {env, stdio: ['ignore', 2, 2]});
  if (ended.signal) process.kill(process.pid, ended.signal);
  process.exitCode = ended.status ?? 1;
  if (!fs.existsSync(RESULTS)) return;
  /** @type {{testResults: TestFile[], cutShort?: boolean}} */
  const {testResults, cutShort} = JSON.parse(fs.readFileSync(RESULTS, 'utf8'));
  const events = [...testResults.flatMap(eventsOf).map((event, i) => ({id: String(i), ...event})), ...(cutShort ? [] : [{end: true}])];
  fs.writeFileSync(path.join(work, reportFile), events.map((event) => `${JSON.stringify(event)}\n`).join(''));
}

main();
