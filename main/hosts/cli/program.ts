import { Command } from 'commander';
import manifest from '#package' with { type: 'json' };
import { parsePath } from './arguments.ts';
import { addBackupCommands } from './commands/backup.ts';
import { addCatalogueCommands } from './commands/catalogue.ts';
import { addDataflowCommands } from './commands/dataflows.ts';
import { addDatasetCommands } from './commands/datasets.ts';
import { addDeletedCommands } from './commands/deleted.ts';
import { addEditCommands } from './commands/edit.ts';
import { addExportCommand } from './commands/export.ts';
import { addHistoryCommands } from './commands/history.ts';
import { addImportCommand } from './commands/import.ts';
import { addLineageCommand } from './commands/lineage.ts';
import { addPrivacyCommands } from './commands/privacy.ts';
import { addMasteringCommands } from './commands/project/mastering.ts';
import { addCategoryCommands } from './commands/project/categories.ts';
import { addProjectCommands } from './commands/project/projects.ts';
import { addPropertyCommands } from './commands/property.ts';
import { addQueryCommand } from './commands/query.ts';
import { addReadCommands } from './commands/read.ts';
import { addRuleCommands } from './commands/rules.ts';
import { addSavedExportCommands } from './commands/saved-exports.ts';
import { addShareCommand } from './commands/share.ts';
import { addRefreshCommands } from './commands/refresh.ts';
import { addServeCommand } from './commands/serve.ts';
import { addValueCommands } from './commands/values.ts';
import { addUserCommands } from './commands/users.ts';
import { addWorkspaceCommands } from './commands/workspace.ts';
import type { Session } from './session.ts';

const commandGroups = [
  addImportCommand,
  addReadCommands,
  addDatasetCommands,
  addDeletedCommands,
  addEditCommands,
  addHistoryCommands,
  addDataflowCommands,
  addPropertyCommands,
  addCatalogueCommands,
  addPrivacyCommands,
  addShareCommand,
  addRuleCommands,
  addQueryCommand,
  addValueCommands,
  addProjectCommands,
  addMasteringCommands,
  addCategoryCommands,
  addRefreshCommands,
  addLineageCommand,
  addExportCommand,
  addSavedExportCommands,
  addUserCommands,
  addWorkspaceCommands,
  addBackupCommands,
  addServeCommand,
];

export function createProgram(session: Session): Command {
  const program = new Command('colophon')
    .description(manifest.description)
    .version(manifest.version)
    .option(
      '-w, --workspace <dir>',
      'the workspace (default: COLOPHON_WORKSPACE, else the one the app first opens)',
      parsePath,
    )
    .option('--as <user>', "as an admin, act with this user's rights")
    .exitOverride()
    .showHelpAfterError('Add --help to see the usage.')
    .hook('preAction', async (root) => {
      const { workspace, as: user } = root.opts<{ workspace?: string; as?: string }>();
      session.workspace = workspace ?? session.workspace;
      if (user !== undefined) await session.call('user.actAs', { user });
    });
  for (const addCommands of commandGroups) addCommands(program, session);
  return program;
}
