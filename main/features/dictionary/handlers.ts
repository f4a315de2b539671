import { basename } from 'node:path';
import type { HandlersOf } from '#main/features/services.ts';

export const dictionaryHandlers: HandlersOf<'dictionary'> = {
  'dictionary.write': (request, call) =>
    call.jobs.run('export', `Export ${basename(request.path)}`, call, async ({ signal }) => {
      const { writeDictionary } = await import('./write-dictionary.ts');
      return { result: await writeDictionary(request, { ...call, signal }), rowCount: null };
    }),
};
