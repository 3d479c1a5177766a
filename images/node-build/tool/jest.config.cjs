// Jest's settings: the project's own, with a way to read ES modules and TypeScript where it has none that is installed.
'use strict';
const fs = require('node:fs');
const {createRequire} = require('node:module');
const path = require('node:path');

/** @type {import('./runners.cjs').Plan} */
const plan = JSON.parse(process.env.GATE_SUITE ?? '');
const fromProject = createRequire(path.resolve('any'));

/** @returns {Promise<[folder: string, settings: Record<string, any>]>} */
async function ownSettings() {
  const file = plan.config || ['js', 'ts', 'mjs', 'mts', 'cjs', 'cts', 'json'].map((ending) => `jest.config.${ending}`).find((name) => fs.existsSync(name));
  if (!file || path.basename(file) === 'package.json') return ['.', (fs.existsSync('package.json') && fromProject('./package.json').jest) || {}];
  const loaded = file.endsWith('ts') ? evaluateTyped(path.resolve(file)) : fromProject(path.resolve(file));
  const settings = loaded.default ?? loaded;
  return [path.dirname(file), await (typeof settings === 'function' ? settings() : settings)];
}

/** @param {string} file */
function evaluateTyped(file) {
  const {text} = require('./strip.cjs').strip(file, fs.readFileSync(file, 'utf8'), 'CommonJS');
  const made = {exports: /** @type {any} */ ({})};
  new Function('module', 'exports', 'require', '__dirname', text)(made, made.exports, createRequire(file), path.dirname(file));
  return made.exports;
}

/** @param {string} name a package, or a file in one */
function isInstalled(name) {
  const folder = /^(@[\w.-]+\/)?\w[\w.-]*/.exec(name)?.[0];
  return !folder || (fromProject.resolve.paths(folder) ?? []).some((modules) => fs.existsSync(path.join(modules, folder)));
}

/** Reports whether the project has settings for Babel, and all that they name. */
function hasBabel() {
  try {
    return Boolean((isInstalled('@babel/core') ? fromProject : require)('@babel/core').loadPartialConfig({filename: path.resolve('any.js')})?.hasFilesystemConfig());
  } catch {
    return false;
  }
}

module.exports = async () => {
  const [folder, own] = await ownSettings();
  const settings = {...own, rootDir: path.resolve(folder, own.rootDir ?? '.'), reporters: ['default'], cacheDirectory: '/tmp/jest'};
  const compilers = [own.preset, ...Object.values(own.transform ?? {}).map((one) => [one].flat()[0])].filter(Boolean);
  const bringsOwn = compilers.every(isInstalled) && (compilers.some((name) => name !== 'babel-jest') || hasBabel());
  const isPlain = !own.projects && !bringsOwn;
  return {
    ...settings,
    ...(isPlain && {
      preset: own.preset && isInstalled(own.preset) ? own.preset : undefined,
      transform: {'\\.[cm]?[jt]sx?$': `${__dirname}/jest.transform.cjs`},
    }),
    resolver: own.resolver ?? (isPlain ? `${__dirname}/jest.resolver.cjs` : undefined),
    setupFilesAfterEnv: [...own.setupFilesAfterEnv ?? [], `${__dirname}/jest.setup.cjs`],
  };
};
