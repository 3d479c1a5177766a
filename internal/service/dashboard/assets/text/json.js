// JSON whose integers keep every digit, as a test's arguments and expected values must.

const LONG_INTEGER = /\d{16}/;
const {rawJSON} = /** @type {{rawJSON?: (text: string) => object}} */ (/** @type {unknown} */ (JSON));

/**
 * parse leaves an integer that a number cannot hold as its text, which JSON.stringify writes back as it was.
 * @param {string} text
 * @returns {any}
 */
export const parse = text => (LONG_INTEGER.test(text) ? JSON.parse(text, keepDigits) : JSON.parse(text));

/**
 * @param {string} _key
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function keepDigits(_key, value, context) {
  const source = context?.source ?? '';
  return rawJSON && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? rawJSON(source) : value;
}

/**
 * parseExactly keeps every number as it was typed, so that 2.0 does not reach a function as an integer.
 * @param {string} text
 * @returns {any}
 */
export const parseExactly = text => JSON.parse(text, keepSource);

/** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
const keepSource = (_key, value, context) => (rawJSON && typeof value === 'number' && context?.source ? rawJSON(context.source) : value);
