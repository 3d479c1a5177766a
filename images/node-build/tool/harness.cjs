// Loaded before a file of tests. It starts node:test, which then gives a summary of each file that does not leave early.
'use strict';
const {after, before} = require('node:test');
const {format, getCallSites} = require('node:util');
const guarded = require('./guarded.cjs');
const {REASONS, readList} = require('./skiplist.cjs');

const MAX_FRAMES = 100;

after(() => {});

// Some benchmarks write their checks with console.assert, which only prints.
console.assert = (holds, ...data) => require('node:assert').ok(holds, format(...data) || 'console.assert failed');

const isListed = readList();

/** Reports whether a guarded file declares the skip that is being made, with no other code on the way to it. */
function isDeclared() {
  const frames = getCallSites(MAX_FRAMES, {sourceMap: true});
  const [caller, ...others] = frames.filter(({scriptName}) => scriptName && scriptName !== __filename && !scriptName.startsWith('node:'));
  return Boolean(caller && isListed?.('skips', caller.scriptName, caller.lineNumber))
    && others.every(({scriptName, lineNumber}) => isListed?.('passes', scriptName, lineNumber));
}

// The runner does not say who called t.skip(), and the tested code may have been handed t.
if (isListed) {
  before((context) => {
    const methods = Object.getPrototypeOf(context);
    const spoiled = new WeakSet();
    for (const name of ['skip', 'todo']) {
      const original = methods[name];
      methods[name] = function () {
        if (!isDeclared()) spoiled.add(this);
        return original.call(this, spoiled.has(this) ? REASONS.undeclared : REASONS.declared);
      };
    }
  });
}

const sources = guarded.receive();
if (sources) {
  const {caller, watch} = require('./tampering.cjs');
  guarded.serve(sources);
  guarded.maskFunctions(sources, () => sources.has(caller()));
  if (sources.has(process.argv[1])) watch(sources);
}
