import { countOf } from '#shared/names.ts';
import type { HandlersOf } from '#main/features/services.ts';
import { listDatasets, requireDataset } from '#main/store/catalog/datasets.ts';
import { deleteRule, saveRule } from './save-rule.ts';
import { checkRules, describeRules } from './status.ts';

export const ruleHandlers: HandlersOf<'rule'> = {
  'rule.list': ({ dataset }, { workspace, actor }) =>
    workspace.read((catalog) =>
      describeRules(catalog, actor, dataset === undefined ? undefined : [requireDataset(catalog, dataset).id]),
    ),

  'rule.save': ({ rule, previousName }, call) => saveRule(rule, previousName, call),

  'rule.delete': ({ rule, dataset }, { workspace, actor }) =>
    workspace.write((catalog) => deleteRule(catalog, actor, rule, dataset)),

  'rule.check': ({ datasets }, call) => {
    const what = datasets && (datasets.length === 1 ? datasets[0] : countOf(datasets.length, 'dataset'));
    return call.jobs.run('check', what ? `Check the rules of ${what}` : 'Check all rules', call, async (job) => {
      const ids = await call.workspace.read((catalog) => [
        ...new Set(
          (datasets?.map((name) => requireDataset(catalog, name)) ?? listDatasets(catalog)).map(({ id }) => id),
        ),
      ]);
      for (const id of ids) await checkRules(id, call, job, 'all');
      return {
        result: await call.workspace.read((catalog) => describeRules(catalog, call.actor, ids)),
        rowCount: null,
      };
    });
  },
};
