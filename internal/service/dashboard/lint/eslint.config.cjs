// This is CommonJS, since only require() finds packages through NODE_PATH, outside the checkout.
const js = require('@eslint/js');

module.exports = [
  js.configs.recommended,
  {
    rules: {
      'no-undef': 'off', // tsc checks this, and knows the browser's globals
      'eqeqeq': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
];
