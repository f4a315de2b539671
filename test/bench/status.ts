import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openApp } from '#main/app.ts';
import type { Setting } from './data.ts';
import { colophon, timed } from './measure.ts';
import { fact, heading } from './report.ts';

const [FOLDERS, FILES, PROJECTS] = [20, 250, 180];

export async function status({ folder }: Setting) {
  heading(`The status of ${FOLDERS + PROJECTS} tasks and ${(FOLDERS * FILES).toLocaleString('en-US')} files`);
  const [root, workspace] = [join(folder, 'files'), join(folder, 'workspace')];
  const app = openApp(workspace);
  const datasets: string[] = [];
  mkdirSync(root);
  await app.call('connection.add', { connection: { name: 'files', root } });
  for (let index = 0; index < FOLDERS; index += 1) {
    const component = `f${index}`;
    mkdirSync(join(root, component));
    for (let file = 0; file < FILES; file += 1) writeFileSync(join(root, component, `${file}.csv`), `k,v\n${file},1\n`);
    const yaml = `component: {read: {connection: files, local_file: {path: ${component}/}}}`;
    datasets.push((await app.call('component.run', { component, yaml })).dataset);
  }
  for (let index = 0; index < PROJECTS; index += 1) {
    await app.call('project.create', { name: `p${index}`, inputs: [datasets[index]] });
    datasets.push((await app.call('project.run', { project: `p${index}`, force: true })).dataset);
  }
  const milliseconds = ({ seconds }: { seconds: number }) => `${Math.round(seconds * 1000)} ms`;
  fact('Within a running process', milliseconds(await timed(() => app.call('refresh.status', {}))));
  await app.close();
  fact('As a command', milliseconds(await colophon(workspace, 'status')));
}
