// Has Jest read ES modules and TypeScript with the image's Babel, and with none of the project's settings for that.
'use strict';
const {createTransformer} = require('babel-jest');

/** @type {import('./runners.cjs').Plan} */
const plan = JSON.parse(process.env.GATE_SUITE ?? '');

module.exports = createTransformer({
  configFile: false,
  babelrc: false,
  presets: [[require.resolve('@babel/preset-typescript'), {allowDeclareFields: true}]],
  plugins: plan.as_modules ? [] : [require.resolve('@babel/plugin-transform-modules-commonjs')],
});
