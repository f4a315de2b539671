import { app, dialog } from 'electron';
import { asUserError } from '#shared/protocol/as-user-error.ts';
import { Desktop } from './desktop.ts';
import { log, logError } from './log.ts';
import { OpenedPaths, pathsInArguments } from './opened-paths.ts';
import { registerPageScheme } from './page-protocol.ts';

/** The `appId` of electron-builder.yml. With any other, Windows shows the window apart from its pinned shortcut. */
const APP_ID = 'app.colophon.desktop';

function start(paths: readonly string[]): void {
  log(`Colophon ${app.getVersion()} started on ${process.platform} ${process.arch}`);
  process.on('uncaughtExceptionMonitor', (error) => logError('Uncaught error', error));
  process.on('unhandledRejection', (error) => logError('Unhandled rejection', error));
  if (process.platform === 'win32') app.setAppUserModelId(APP_ID);
  // Linux does not fill in the About panel by itself.
  app.setAboutPanelOptions({ applicationName: 'Colophon', applicationVersion: app.getVersion() });
  registerPageScheme();
  const opened = new OpenedPaths(paths);
  // A top-level await would hang: Electron becomes ready only after this module has finished loading.
  app
    .whenReady()
    .then(() => new Desktop().start(opened))
    .catch((error: unknown) => {
      logError('The start failed', error);
      dialog.showErrorBox('Colophon could not start', asUserError(error).message);
      app.exit(1);
    });
}

const paths = pathsInArguments();
// The arguments travel as additional data, because Chromium reorders and adds to the argv that it forwards.
if (app.requestSingleInstanceLock({ paths })) start(paths);
else app.quit();
