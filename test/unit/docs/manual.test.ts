import { spawn } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createProgram } from '#main/hosts/cli/program.ts';
import { Session } from '#main/hosts/cli/session.ts';
import { program, resultOf, root } from '#test/support/command-line.ts';

const read = (...path: string[]) => readFileSync(join(root, ...path), 'utf8');
const examples = readdirSync(join(root, 'examples'), { withFileTypes: true }).filter((entry) => entry.isFile());

/** The language page's scripts have a test of their own. */
const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith('.md') && name !== 'docs/language.md')
  .map((name) => {
    const blocks = Array.from(read(name).matchAll(/^```(\w*)\n([^]*?)^```/gm), ([, kind, text]) => ({ kind, text }));
    return { name, steps: blocks.flatMap(stepsOf), files: blocks.filter(({ kind }) => /yaml|csv|colophon/.test(kind)) };
  });

/** An `sh` block must succeed. In a `console` block, each command must also print what follows it. */
function stepsOf({ kind, text }) {
  // These install, package or measure.
  if (/\bnpm /.test(text)) return [];
  if (kind === 'sh') return [{ command: text }];
  if (kind !== 'console') return [];
  return text
    .split(/^\$ /m)
    .slice(1)
    .map((step) => {
      const [, command, output] = /^((?:.*\\\n)*.*)\n([^]*)/.exec(step);
      return { command, output };
    });
}

function runShell(command: string, cwd: string) {
  const script = `exec 2>&1; colophon() { "$NODE" "$PROGRAM" "$@"; }; npx() { "$@"; }\n${command}`;
  const env = { ...process.env, NODE: process.execPath, PROGRAM: program, COLOPHON_WORKSPACE: join(cwd, 'workspace') };
  const child = spawn('sh', ['-ec', script], { cwd, env });
  child.stdin.end();
  return resultOf(child);
}

// The pages quote for a POSIX shell.
describe.skipIf(process.platform === 'win32')('in a copy of the examples', () => {
  test.concurrent.for(pages.filter(({ steps }) => steps.length > 0))(
    'the commands of $name run, and print what it shows',
    { timeout: 180_000 },
    async ({ steps }, { onTestFinished }) => {
      const folder = mkdtempSync(join(tmpdir(), 'colophon-manual-'));
      onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
      cpSync(join(root, 'examples'), folder, { recursive: true });
      for (const { command, output } of steps) {
        const { code, stdout } = await runShell(command, folder);
        expect(code, `${command}\n${stdout}`).toBe(0);
        if (output !== undefined)
          expect(stdout.replaceAll(/\/[^\s:]*colophon-manual-\w+/g, withoutFolder)).toBe(output);
      }
    },
  );
});

/** A page writes the folder as `/…`, also after `file://`. */
const withoutFolder = (path: string) => (path.startsWith('///') ? '///…' : '/…');

test.for(pages.filter(({ files }) => files.length > 0))(
  'each script, YAML and table in $name is an example file that its commands use',
  ({ files, steps }) => {
    const used = examples.filter(({ name }) => steps.some(({ command }) => command.includes(name)));
    for (const { text } of files) expect(used.map(({ name }) => read('examples', name))).toContain(text);
  },
);

test('the command-line page names every command and option', () => {
  const page = read('docs', 'command-line.md');
  const namesIn = (command, path) => [
    ...(command.commands.length === 0 ? [`\`${path.join(' ')}`] : []),
    ...command.options.map(({ long }) => long),
    ...command.commands.flatMap((child) => namesIn(child, [...path, child.name()])),
  ];
  const names = namesIn(createProgram(new Session(new AbortController().signal)), []);
  expect(names.length).toBeGreaterThan(200);
  expect(names.filter((name) => !new RegExp(`${name}(?![\\w-])`).test(page))).toEqual([]);
});

test.for(pages)('each source path that $name names exists', ({ name }) => {
  const paths = read(name).match(/(?<=`)(?:bin|main|preload|renderer|scripts|shared|test)\/[\w./-]*(?=`)/g) ?? [];
  expect(paths.filter((path) => !existsSync(join(root, path)))).toEqual([]);
});
