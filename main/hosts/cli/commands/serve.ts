import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Command } from 'commander';
import { wholeNumber } from '../arguments.ts';
import { tell } from '../diagnostics.ts';
import type { Session } from '../session.ts';

export function addServeCommand(program: Command, session: Session): void {
  program
    .command('serve')
    .description('serve the app to a browser on this computer, until Ctrl-C')
    .option('--port <number>', 'the port; 0 takes a free one', wholeNumber(65_535), 0)
    .option('--open', 'open it in the default browser')
    .action(async ({ port, open }: { port: number; open?: true }) => {
      const { startServer } = await import('#main/hosts/web/server.ts');
      const server = await startServer(await session.app(), port);
      try {
        await session.output.line(server.url);
        if (open) openInBrowser(server.oneTimeUrl);
        if (!session.signal.aborted) await once(session.signal, 'abort');
      } finally {
        await server.disconnect();
        // Jobs may still be using the uploaded files.
        await session.close().finally(server.removeFiles);
      }
    });
}

function openInBrowser(url: string): void {
  const openers: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
    darwin: ['open'],
    win32: ['rundll32', 'url.dll,FileProtocolHandler'],
  };
  const [opener, ...args] = openers[process.platform] ?? ['xdg-open'];
  spawn(opener, [...args, url], { detached: true, stdio: 'ignore' })
    .on('error', () => tell('note', 'No browser could be started. Open the address yourself.'))
    .unref();
}
