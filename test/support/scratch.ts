import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { program, runCli, startNode, type CliOptions } from '#test/support/command-line.ts';
import { removeFolder } from '#test/support/remove-folder.ts';

/** A folder for one test, and the built command line working on a workspace inside it. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'colophon-hosts-'));
  onTestFinished(() => removeFolder(folder));
  const workspace = join(folder, 'workspace');
  const run = (args: string[], options?: CliOptions) => runCli(workspace, args, { cwd: folder, ...options });

  async function ok(...args: string[]) {
    const { code, stdout, stderr } = await run(args);
    expect(code, stderr).toBe(0);
    return stdout;
  }

  return {
    folder,
    workspace,
    run,
    ok,
    json: async (...args: string[]) => JSON.parse(await ok(...args, '--json')),
    async rows(script: string) {
      const lines = (await ok('query', script, '--format', 'jsonl')).split('\n').filter(Boolean);
      return lines.map((line) => JSON.parse(line));
    },
    start(...args: string[]) {
      const child = startNode([program, '-w', workspace, ...args], { cwd: folder });
      const exited = once(child, 'exit');
      // Windows cannot remove a folder in which a process is still running.
      onTestFinished(async () => {
        child.kill('SIGKILL');
        await exited;
      });
      return child;
    },
    write(name: string, content: string | Uint8Array) {
      writeFileSync(join(folder, name), content);
      return join(folder, name);
    },
  };
}

export const people = 'id,name,zip\n1,Zoë,00501\n2,Ann,10001\n';

export function manyRows(count: number) {
  return `n,label\n${Array.from({ length: count }, (_, n) => `${n},row number ${n}\n`).join('')}`;
}
