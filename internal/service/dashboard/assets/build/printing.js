// What a build, and then its program, prints while it runs.
import {h, show, visible} from '../dom.js';
import {card} from '../parts.js';

/** @returns {{element: HTMLElement, hear: (event: string, data: any) => void, broken: (broken: boolean) => void}} */
export function printing() {
  const [built, ran] = [h('pre.output', {tabindex: 0}), h('pre.output', {tabindex: 0})];
  const program = card('The program is running', h('h3', null, 'Standard output'), ran);
  const notice = h('p.muted', {role: 'status', hidden: true}, 'Live output is not getting through. Trying again…');
  program.hidden = true;

  /**
   * @param {string} event
   * @param {{status?: string, text: string}} data
   */
  function hear(event, {status, text}) {
    if (event === 'status' && status === 'queued') { // another attempt starts anew
      show(built);
      show(ran);
      program.hidden = true;
    }
    if (event === 'output') add(built, text);
    if (event === 'run_output') {
      program.hidden = false;
      add(ran, text);
    }
  }
  return {element: h('div.stack', null, program, card('Output', built, notice)), hear, broken: broken => (notice.hidden = !broken)};
}

/**
 * add keeps the end in sight, unless the reader has scrolled away from it.
 * @param {HTMLElement} box
 * @param {string} text
 */
function add(box, text) {
  const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 2;
  box.append(visible(text.replace(/\r(?=\n|$)/g, '')));
  if (atEnd) box.scrollTop = box.scrollHeight;
}
