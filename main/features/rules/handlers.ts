import { countOf } from '#shared/names.ts';
import { profileColumn } from '#main/features/rows/profile.ts';
import type { HandlersOf } from '#main/features/services.ts';
import { openView } from '#main/query/checked-view.ts';
import { listDatasets, requireDataset } from '#main/store/catalog/datasets.ts';
import { rulesOn } from '#main/store/catalog/rules.ts';
import { deleteRule, saveRule } from './save-rule.ts';
import { checkRules, describeRules } from './status.ts';
import { suggestRules } from './suggest.ts';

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

  'rule.suggest': async ({ dataset, attribute }, call) => {
    const profile = await profileColumn(
      await openView({ source: { kind: 'dataset', dataset } }, call),
      attribute,
      call,
    );
    const existing = await call.workspace.read((catalog) => rulesOn(catalog, requireDataset(catalog, dataset).id));
    return suggestRules(attribute, profile).filter(({ name }) => !existing.some(({ rule }) => rule.name === name));
  },
};
