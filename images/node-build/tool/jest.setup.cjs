// Runs before each of Jest's test files, after the project's own set-up.
'use strict';

/** @type {import('./runners.cjs').Plan} */
const plan = JSON.parse(process.env.GATE_SUITE ?? '');
const globals = /** @type {Record<string, any>} */ (/** @type {unknown} */ (globalThis));

if (plan.include_ignored) {
  for (const name of ['test', 'it', 'describe']) {
    if (globals[name]) globals[`x${name}`] = globals[name].skip = globals[name];
  }
}
// The code under test is loaded after this, and must not put its own in their place.
for (const name of plan.guards ? ['expect', 'test', 'it', 'describe'] : []) {
  if (name in globals) Object.defineProperty(globalThis, name, {value: globals[name], writable: false, configurable: false});
}
