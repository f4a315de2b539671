import type { HandlersOf } from '#main/features/services.ts';
import { describeCluster, listClusters } from './clusters.ts';
import { decide, listDecisions, undoDecision } from './decisions/decide.ts';
import { readLog, notUndone } from './decisions/decision-log.ts';
import { openLastRun } from './last-run.ts';
import { estimateAccuracy, pairsWithin, reviewPairs } from './review-pairs.ts';

const DEFAULT_PAGE = 50;

export const masteringHandlers: HandlersOf<'mastering'> = {
  'mastering.overview': async ({ project }, call) => {
    const last = await openLastRun(project, call, 'scores');
    const { model, clusterCount, duplicateCount, lastDecision } = last.summary;
    const decisions = notUndone(await readLog(last.decisions, call));
    const waitingCount = decisions.filter(({ id }) => id > lastDecision).length;
    return { model, clusterCount, duplicateCount, decisionCount: decisions.length, waitingCount };
  },

  'mastering.accuracy': async ({ project }, call) => estimateAccuracy(await openLastRun(project, call, 'scores'), call),

  'mastering.pairs': async ({ project, cluster, limit = DEFAULT_PAGE }, call) => {
    const last = await openLastRun(project, call, 'scores');
    return cluster === undefined ? reviewPairs(last, limit, call) : pairsWithin(last, cluster, limit, call);
  },

  'mastering.clusters': async ({ project, limit = DEFAULT_PAGE, ...query }, call) =>
    listClusters(await openLastRun(project, call, 'clusters'), { ...query, limit }, call),

  'mastering.cluster': async ({ project, cluster }, call) =>
    describeCluster(await openLastRun(project, call, 'clusters'), cluster, call),

  'mastering.decisions': async ({ project, offset, limit = DEFAULT_PAGE }, call) =>
    listDecisions(await openLastRun(project, call, 'scores'), { offset, limit }, call),

  'mastering.decide': async ({ project, decision }, call) =>
    decide(await openLastRun(project, call, 'scores'), decision, call),

  'mastering.export': async (input, call) =>
    (await import('./decisions/decision-file.ts')).exportDecisions(input, call),
  'mastering.import': async (input, call) =>
    (await import('./decisions/decision-file.ts')).importDecisions(input, call),

  'mastering.undo': async ({ project, ...which }, call) => ({
    id: await undoDecision(await openLastRun(project, call, 'scores'), which, call),
  }),
};
