import './host/without-eval.ts';
import './ui/styles/tokens.css';
import './ui/styles/base.css';
import { attachHost, queryClient } from './api/connection.ts';
import { commandQuery } from './api/use-command.ts';
import { connect } from './host/connect.ts';
import { applyTheme } from './ui/theme.ts';

applyTheme();

// The first screen's questions are asked before its code has loaded, so that the app works on them meanwhile.
const connected = connect().then(
  (host) => {
    attachHost(host);
    void queryClient.prefetchQuery(commandQuery('workspace.info', {}));
    void queryClient.prefetchQuery(commandQuery('dataset.list', {}));
    return true;
  },
  () => false,
);

void import('./shell/mount.tsx').then(async ({ mount }) => mount(await connected));
