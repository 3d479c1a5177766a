// Loaded before a file of tests. It starts node:test, which then gives a summary of each file that does not leave early.
'use strict';
require('node:test').after(() => {});

// Some benchmarks write their checks with console.assert, which only prints.
console.assert = (holds, ...data) => require('node:assert').ok(holds, require('node:util').format(...data) || 'console.assert failed');
