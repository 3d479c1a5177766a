// The paste box's form outlives the page, so that the way back from a failed build finds it as it was.

/**
 * @typedef {object} Draft
 * @property {Record<string, string>} fields By name. A box that is not ticked is left out.
 * @property {string} key The idempotency key. It stays until the form changes or a build's answer has come.
 */

// crypto.randomUUID is missing on a page that is served without TLS.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/**
 * keepDraft fills the form from the draft, and keeps the draft up to date.
 * @param {HTMLFormElement} form
 * @returns {{key: () => string, spend: (key: string) => void}}
 */
export function keepDraft(form) {
  const kept = read();
  let key = kept?.key ?? newKey();
  if (kept) fill(form, kept.fields);
  const save = () => write({fields: Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)])), key});
  form.addEventListener('input', () => {
    key = newKey();
    save();
  });
  save();
  return {key: () => key, spend};
}

/**
 * spend makes the next press a new build. It touches only a draft that is still the one sent: the page may have been left since.
 * @param {string} key
 */
function spend(key) {
  const draft = read();
  if (draft?.key === key) write({...draft, key: newKey()});
}

/**
 * @param {HTMLFormElement} form
 * @param {Record<string, string>} fields
 */
function fill(form, fields) {
  for (const control of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll('[name]'))) {
    if (control.type === 'checkbox') control.checked = control.name in fields;
    else control.value = fields[control.name] ?? control.value;
  }
}

export const keptFields = () => read()?.fields ?? {};

/** @returns {Draft | null} */
const read = () => JSON.parse(sessionStorage.getItem('paste') ?? 'null');

/** @param {Draft} draft */
function write(draft) {
  try {
    sessionStorage.setItem('paste', JSON.stringify(draft));
  } catch {
    sessionStorage.removeItem('paste'); // too large to keep, and an older one would mislead
  }
}
