// Loaded before a TypeScript program. The compiler lets an ES module leave the extension off an import, and Node does not.
'use strict';
const {registerHooks} = require('node:module');

registerHooks({
  resolve(specifier, context, next) {
    try {
      return next(specifier, context);
    } catch (thrown) {
      for (const ending of specifier.startsWith('.') ? ['.js', '/index.js'] : []) {
        try {
          return next(specifier + ending, context);
        } catch { // the first error is the one to give
        }
      }
      throw thrown;
    }
  },
});
