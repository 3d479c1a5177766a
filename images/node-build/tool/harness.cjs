// Loaded before a file of tests. It starts node:test, which then gives a summary of each file that does not leave early.
'use strict';
require('node:test').after(() => {});
