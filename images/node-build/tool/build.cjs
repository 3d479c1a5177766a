// Checks one submission, as deeply as it asks, and makes the files that its program needs.
'use strict';
const {SCRIPT} = require('./findings.cjs');
const javascript = require('./javascript.cjs');
const links = require('./links.cjs');
const {Submission} = require('./submission.cjs');
const syntax = require('./syntax.cjs');

/** @import {Files, Finding} from './findings.cjs' */
/** @import {Compiled} from './typescript.cjs' */
/**
 * @typedef {object} Options
 * @property {string[]} [sources]
 * @property {string[]} [guarded]
 * @property {string[]} [spared]
 * @property {string[]} [trees] the folders of the packages from the feed
 * @property {string[]} [flags] the packages of global types to load
 * @property {string} [entry]
 * @property {boolean} [emit]
 * @property {'syntax' | 'names' | 'types'} [depth]
 * @property {boolean} [names_warn]
 */

const MAX_FINDINGS = 2000;

/** @param {Finding} finding */
const placeKey = ({path, line, column}) => `${path}:${line}:${column}`;

/**
 * Joins the findings about scripts with the type checker's. Where both have one, the first has the better hint, and stays an error.
 * @type {(own: ReturnType<typeof javascript.check>, typed: Finding[], namesWarn: boolean) => Finding[]}
 */
function merge({imports, names}, typed, namesWarn) {
  const [ours, theirs] = [[...imports, ...names], typed].map((findings) => new Set(findings.map(placeKey)));
  for (const finding of names) {
    if (namesWarn && !theirs.has(placeKey(finding))) finding.severity = 'warning';
  }
  return [...imports, ...names, ...typed.filter((finding) => !ours.has(placeKey(finding)))];
}

/**
 * After a syntax error nothing deeper is reported, in any file. Otherwise a later round could not tell an error that was
 * fixed from one that a syntax error hides.
 * @type {(submission: Submission, options: Options) => Compiled}
 */
function check(submission, {entry, emit = false, depth, flags: types = [], spared = [], names_warn: namesWarn = false}) {
  const {sources, manifests} = submission;
  const scripts = sources.filter((path) => SCRIPT.test(path));
  const unparsed = scripts.flatMap((path) => syntax.check(path, submission.textOf(path), manifests.typeOf(path)) ?? []);
  const broken = unparsed.filter(({path = ''}) => !manifests.usesJsx() || !require('./strip.cjs').parsesAsJsx(submission.textOf(path)));
  const syntaxOnly = depth === 'syntax' || broken.length > 0;
  const needsCompiler = scripts.length < sources.length || (depth === 'types' && !syntaxOnly);
  /** @type {Compiled} */
  const result = needsCompiler
    ? require('./typescript.cjs').compile(submission, {entry, emit, syntaxOnly, types, spared})
    : {findings: [], made: new Map(), compiled: new Set(), unchecked: new Set(), leftOut: [], reached: syntaxOnly ? 'syntax' : 'bodies'};
  for (const path of scripts) result.compiled.add(path);
  result.jsx = unparsed.filter((finding) => !broken.includes(finding)).map(({path = ''}) => path);
  if (result.reached === 'bodies') return {...result, findings: merge(javascript.check(submission, scripts), result.findings, namesWarn)};
  const brokenPaths = new Set(broken.map(({path}) => path));
  return {...result, findings: [...broken, ...result.findings.filter(({path}) => !brokenPaths.has(path))]};
}

/** @type {(options: Options, files: Files) => {answer: object, made: Files}} */
function build(options, files) {
  const submission = new Submission(files, options.sources ?? [...files.keys()], options.trees ?? []);
  const {manifests} = submission;
  const {findings, made, compiled, unchecked, leftOut, jsx, reached} = check(submission, options);
  const all = [...manifests.errors, ...(options.depth === 'syntax' ? [] : manifests.lacking()), ...findings];
  if (options.emit && (reached === 'bodies' || !all.some(({severity}) => severity === 'error'))) { // the gate may excuse a later error
    links.addList(made, submission);
    if (options.guarded) require('./skips.cjs').addList(made, submission, options.guarded);
  }
  const omitted = all.sort((a, b) => a.severity.localeCompare(b.severity)).splice(MAX_FINDINGS);
  const errors = omitted.filter((finding) => finding.severity === 'error').length;
  const answer = {diagnostics: all, omitted: {errors, warnings: omitted.length - errors}, reached, compiled: [...compiled.difference(unchecked)]};
  return {answer: {...answer, more: {left_out: leftOut, jsx}}, made};
}

module.exports = {build};
