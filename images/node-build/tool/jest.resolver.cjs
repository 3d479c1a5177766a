// Lets TypeScript import a source by the name of its output, as its compiler does.
'use strict';

/** @type {(request: string, options: {defaultResolver: (request: string, options: object) => string}) => string} */
module.exports = (request, options) => {
  try {
    return options.defaultResolver(request, options);
  } catch (thrown) {
    if (!/^\..*\.[cm]?js$/.test(request)) throw thrown;
    return options.defaultResolver(request.replace(/js$/, 'ts'), options);
  }
};
