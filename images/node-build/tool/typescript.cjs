// Compiles TypeScript as tsc does. Only the image's own declarations, once parsed, are kept between builds.
'use strict';
const fs = require('node:fs');
const {posix} = require('node:path');
const ts = require('typescript');
const {SCRIPT, TYPED, error, packageOf} = require('./findings.cjs');
const links = require('./links.cjs');
const {strip} = require('./strip.cjs');
const syntax = require('./syntax.cjs');
const tsconfig = require('./tsconfig.cjs');

/** @import {Files, Finding, Place} from './findings.cjs' */
/** @import {Submission} from './submission.cjs' */
/** @typedef {{findings: Finding[], made: Files, compiled: Set<string>, unchecked: Set<string>, leftOut: string[], jsx?: string[], reached: 'syntax' | 'bodies'}} Compiled */
/** @typedef {{entry?: string, emit: boolean, syntaxOnly: boolean, types: string[], spared: string[]}} How entry is the tsconfig.json, if there is one */

const WORK = '/tmp/work/';
const MAX_RELATED = 8;
/** The errors about top-level await and import.meta, which only an ES module may have. */
const NEEDS_MODULE = new Set([1343, 1378, 1432, 2854]);
/** The errors whose first quoted word is a module, a package of types or a base configuration that was not found. */
const NOT_FOUND = new Set([2307, 2688, 2792, 2875, 2882, 6053]);
/** The errors about a name that nothing declares. */
const UNDEFINED = new Set([2304, 2552, 2581, 2582, 2592, 2593, 2867, 2868, 18004]);

/** @type {Map<string, ts.SourceFile | undefined>} */
const imageFiles = new Map();

/** @param {ts.CompilerOptions} options */
function hostFor(options) {
  const host = ts.createCompilerHost(options);
  const parse = host.getSourceFile;
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors;
  host.getCurrentDirectory = () => WORK.slice(0, -1);
  host.getSourceFile = (name, how, ...rest) => {
    if (!/^\/(opt|node_modules)\/.*\.d\.[cm]?ts$/.test(name)) return parse(name, how, ...rest);
    const key = `${name} ${typeof how === 'object' && how.impliedNodeFormat}`;
    if (!imageFiles.has(key)) imageFiles.set(key, parse(name, how, ...rest));
    return imageFiles.get(key);
  };
  return host;
}

/**
 * @param {import('./tsconfig.cjs').Project} project
 * @param {boolean} syntaxOnly
 */
function check({fileNames, options, errors}, syntaxOnly) {
  const program = ts.createProgram({rootNames: fileNames, options, host: hostFor(options)});
  const own = program.getSourceFiles().filter((file) => file.fileName.startsWith(WORK));
  const stages = [
    () => [...errors.filter(({code}) => !syntaxOnly || !NOT_FOUND.has(code)), ...own.flatMap((file) => program.getSyntacticDiagnostics(file))],
    () => [...program.getOptionsDiagnostics(), ...program.getGlobalDiagnostics()],
  ];
  for (const stage of stages) {
    const diagnostics = stage();
    if (diagnostics.length > 0 || syntaxOnly) return {program, own, diagnostics, isWhole: false};
  }
  return {program, own, diagnostics: own.flatMap((file) => program.getSemanticDiagnostics(file)), isWhole: true};
}

/** @type {(sources: string[], isModule: boolean, how: How) => ReturnType<typeof check>} */
function checkBare(sources, isModule, how) {
  const checked = check(tsconfig.supplied(sources.filter((path) => TYPED.test(path)).map((path) => WORK + path), isModule, how.types), how.syntaxOnly);
  const {program, own, diagnostics} = checked;
  if (isModule) return checked;
  // Only the checker says which kind of module a file needs, so it is asked even where its errors do not count.
  const doubtful = how.syntaxOnly && how.emit ? own.filter(({text}) => /\bawait\b|import\.meta/.test(text)) : [];
  const said = [...diagnostics, ...doubtful.flatMap((file) => program.getSemanticDiagnostics(file))];
  return said.some(({code}) => NEEDS_MODULE.has(code)) ? checkBare(sources, true, how) : checked;
}

/**
 * Checks the sources that no project has, with the options of one. Of the projects' own files it reports nothing again.
 * @type {(paths: string[], covered: Set<string>, like: import('./tsconfig.cjs').Project, how: How) => Checked}
 */
function checkLeftOut(paths, covered, like, how) {
  const declarations = [...covered].filter((name) => /\.d\.[cm]?ts$/.test(name));
  const checked = check(tsconfig.beside(like, [...paths, ...declarations], how.types), how.syntaxOnly);
  const diagnostics = checked.diagnostics.filter(({file}) => file && paths.includes(file.fileName));
  return {...checked, own: checked.own.filter(({fileName}) => !covered.has(fileName)), diagnostics, isLeftOut: true};
}

/** @typedef {ReturnType<typeof check> & {isLeftOut?: boolean}} Checked */

/** @type {(submission: Submission, how: How) => Generator<Checked>} */
function* checkAll({sources, manifests}, how) {
  if (how.entry) {
    const [projects, covered] = [tsconfig.read(WORK + how.entry, how.types), new Set()];
    let isWhole = true;
    for (const project of projects) {
      const checked = check(project, how.syntaxOnly);
      for (const {fileName} of checked.own) covered.add(fileName);
      isWhole &&= checked.isWhole || checked.diagnostics.length === 0;
      yield checked;
    }
    const rest = sources.filter((path) => TYPED.test(path) && !/(^|\/)node_modules\//.test(path) && !how.spared.includes(path))
      .map((path) => WORK + path).filter((path) => !covered.has(path));
    if (isWhole && rest.length > 0) yield checkLeftOut(rest, covered, projects[projects.length - 1], how);
  } else if (sources.every((path) => SCRIPT.test(path))) {
    const checked = check(tsconfig.forScripts(sources.filter((path) => !/(^|\/)node_modules\//.test(path)).map((path) => WORK + path), how.types), false);
    yield {...checked, diagnostics: checked.diagnostics.filter((said) => !isAboutNames(said))};
  } else {
    yield checkBare(sources, manifests.typeOf('a.ts') === 'module', how);
  }
}

/**
 * Reports an error about a name or an import in a script's code. The name check decides on those, since it knows which
 * are optional or global. One about a type in a comment is the compiler's to give.
 * @param {ts.Diagnostic} said
 */
function isAboutNames({code, file, start = 0}) {
  if (!file || (!NOT_FOUND.has(code) && !UNDEFINED.has(code))) return false;
  const before = file.text.slice(0, start);
  return before.lastIndexOf('/**') <= before.lastIndexOf('*/');
}

/**
 * The compiler's parser leaves some syntax errors, such as a second `let n`, to its checker. V8 finds them without types.
 * @type {(path: string, text: string) => Finding[]}
 */
function strippedErrors(path, text) {
  const stripped = strip(path, text, 'CommonJS');
  const fence = syntax.fenceIn(path, text);
  const wrong = syntax.check(path, stripped.text, undefined);
  if (fence || !wrong) return fence ? [fence] : [];
  return [error(wrong.code, wrong.message, {path, ...stripped.placeOf(wrong.line ?? 1, wrong.column ?? 1)})];
}

/** @type {(said: ts.DiagnosticRelatedInformation) => Place & {message: string}} */
function placed({file, start = 0, length = 0, messageText}) {
  const message = ts.flattenDiagnosticMessageText(messageText, '\n').replaceAll(WORK, '');
  if (!file?.fileName.startsWith(WORK)) return {message};
  const [from, to] = [start, start + length].map((offset) => file.getLineAndCharacterOfPosition(offset));
  const path = file.fileName.slice(WORK.length);
  return {message, path, line: from.line + 1, column: from.character + 1, end_line: to.line + 1, end_column: to.character + 1};
}

/** @type {(said: ts.Diagnostic, options: ts.CompilerOptions) => Finding} */
function findingOf(said, options) {
  const {message, ...place} = placed(said);
  const finding = error(`TS${said.code}`, message, place);
  if (said.category !== ts.DiagnosticCategory.Error) finding.severity = 'warning';
  if (!said.file || said.file.fileName.endsWith('.json')) finding.origin = 'build';
  const notes = (said.relatedInformation ?? []).slice(0, MAX_RELATED).map(placed);
  if (notes.some((note) => note.path)) finding.related = notes.filter((note) => note.path);
  finding.hint = notes.filter((note) => !note.path).map((note) => note.message).join('\n');
  const named = /'([^']*)'/.exec(String(said.messageText))?.[1] ?? '';
  const isAlias = Object.keys(options.paths ?? {}).some((alias) => alias !== '*' && named.startsWith(alias.split('*')[0]));
  const isOwn = isAlias || !packageOf(named) || ['', 'node_modules/'].some((folder) => fs.existsSync(WORK + folder + packageOf(named)));
  if (NOT_FOUND.has(said.code) && !isOwn) finding.missing_package = packageOf(named);
  return finding;
}

/** @type {(submission: Submission, how: How) => Compiled} */
function compileOnDisk(submission, how) {
  for (const [path, content] of submission.files) {
    fs.mkdirSync(posix.dirname(WORK + path), {recursive: true});
    fs.writeFileSync(WORK + path, content);
  }
  links.make(WORK, links.needed(submission));
  /** @type {Compiled} */
  const result = {findings: [], made: new Map(), compiled: new Set(), unchecked: new Set(), leftOut: [], reached: 'bodies'};
  for (const {program, own, diagnostics, isWhole, isLeftOut} of checkAll(submission, how)) {
    const options = program.getCompilerOptions();
    result.findings = result.findings.concat(diagnostics.map((said) => findingOf(said, options)));
    if (!isWhole) result.reached = 'syntax';
    // Mocha's projects have ts-node make CommonJS, whatever they make for a bundler.
    const isForMocha = how.types.includes('mocha') && submission.manifests.typeOf('a.ts') !== 'module';
    if (isForMocha && !own.some(({text}) => text.includes('import.meta'))) options.module = ts.ModuleKind.CommonJS;
    for (const file of own) {
      const path = file.fileName.slice(WORK.length);
      // The compiler's own reading of @ts-nocheck is not among its declared types.
      const optsOut = !how.syntaxOnly && Reflect.get(file, 'checkJsDirective')?.enabled === false;
      if (optsOut && (TYPED.test(path) || options.noEmit)) result.unchecked.add(path);
      if (!TYPED.test(path)) continue;
      result.compiled.add(path);
      if (isLeftOut) result.leftOut.push(path);
      // The gate may excuse an error in a file that is for work on the project, so the rest must still be written.
      if (diagnostics.length > 0 && (how.syntaxOnly || !isWhole)) continue;
      if (how.syntaxOnly) result.findings.push(...strippedErrors(path, file.text));
      if (how.emit) program.emit(file, (name, text) => result.made.set(name.slice(WORK.length), Buffer.from(text)));
    }
  }
  return result;
}

/** @type {typeof compileOnDisk} */
function compile(submission, how) {
  try {
    return compileOnDisk(submission, how);
  } finally {
    fs.rmSync(WORK, {recursive: true, force: true});
  }
}

module.exports = {compile};
