import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

export const root = dirname(require.resolve('#package'));
export const manifest = require('#package');
