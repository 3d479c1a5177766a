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

/** Jest 30 dropped these names, which most tests that were written for it still use. */
const ALIASES = {
  toThrowError: 'toThrow', toBeCalled: 'toHaveBeenCalled', toBeCalledTimes: 'toHaveBeenCalledTimes', toBeCalledWith: 'toHaveBeenCalledWith',
  lastCalledWith: 'toHaveBeenLastCalledWith', nthCalledWith: 'toHaveBeenNthCalledWith', toReturn: 'toHaveReturned',
  toReturnTimes: 'toHaveReturnedTimes', toReturnWith: 'toHaveReturnedWith', lastReturnedWith: 'toHaveLastReturnedWith',
  nthReturnedWith: 'toHaveNthReturnedWith',
};

/** @type {(matchers: Record<string, any>) => object} */
function withAliases(matchers) {
  for (const [old, name] of Object.entries(ALIASES)) matchers[old] = matchers[name];
  for (const inner of ['not', 'resolves', 'rejects']) {
    if (matchers[inner]) withAliases(matchers[inner]);
  }
  return matchers;
}

if (globals.expect && !globals.expect(0).toThrowError) {
  globals.expect = new Proxy(globals.expect, {apply: (expect, self, given) => withAliases(Reflect.apply(expect, self, given))});
}

// The code under test is loaded after this, and must not put its own in their place.
for (const name of plan.guards ? ['expect', 'test', 'it', 'describe'] : []) {
  if (name in globals) Object.defineProperty(globalThis, name, {value: globals[name], writable: false, configurable: false});
}
