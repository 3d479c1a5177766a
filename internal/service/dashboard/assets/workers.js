import {get, route} from './api.js';
import {h, show, shower} from './dom.js';
import {count, moment} from './format.js';
import {live} from './live.js';
import {empty, facts, heading, legend, meter, pill, table} from './parts.js';

export function workersPage(root, {signal}) {
  const list = h('div.stack');
  show(root, heading('Workers'), list);
  const showList = shower(list, workers => (workers.length ? workers.map(worker) : h('div.card', null, empty('No worker is up, so builds wait in the queue.'))));
  return live(signal, async () => showList((await get(route(['workers']), {signal})).workers.map(w => ({...w, seen_at: null}))));
}

function worker({id, host, version, ready, concurrency, running, pools, toolchain, started_at: started}) {
  const pool = ({name, busy, idle, starting}) => [
    name, meter(`${busy} busy, ${idle} idle, ${starting} starting`, busy + idle + starting, [['accent', busy], ['passed', idle], ['queued', starting]]),
    busy, idle, starting,
  ];
  return h('section.card.worker', null,
    h('div.row', null, ready ? pill('passed', 'ready') : pill('warning', 'not ready'), h('h2', null, host), h('code.muted', null, id)),
    facts([
      ['Running', `${count(running, 'build')}; up to ${concurrency} in each lane`],
      ['Started', moment(started)],
      ['Version', version],
      ['SDK', toolchain.sdk],
      ['Frameworks', toolchain.frameworks?.join(', ')],
      ['Offline feed', count(toolchain.packages?.length ?? 0, 'package')],
    ]),
    table([['Pool', 'tight'], ['Sandboxes', 'wide'], ['Busy', 'tight figure'], ['Idle', 'tight figure'], ['Starting', 'tight figure']], pools.map(pool)),
    legend([['accent', 'busy'], ['passed', 'idle'], ['queued', 'starting']]));
}
