import { Option, type Command } from 'commander';
import { describeGoldenRule } from '#shared/features/golden-rules.ts';
import {
  clusterQuery,
  decisionLabels,
  describeOverruled,
  describeAccuracy,
  evidenceRows,
  explainScore,
  formatChance,
  formatWeight,
  MAX_PAGE,
  statusLabels,
} from '#shared/features/mastering.ts';
import type {
  ClusterDetail,
  ClusterPage,
  ClusterQuery,
  DecisionInfo,
  NewDecision,
  ReviewPairs,
} from '#shared/features/mastering.ts';
import { WHOLE_RECORD } from '#shared/features/matching.ts';
import { UserError } from '#shared/errors.ts';
import { countOf } from '#shared/names.ts';
import { countFromOne, jsonOption, repeated, wholeNumber, type ListingOptions } from '#main/hosts/cli/arguments.ts';
import { tell } from '#main/hosts/cli/diagnostics.ts';
import type { Session } from '#main/hosts/cli/session.ts';
import { formatFacts, formatTable, numberHeading } from '#main/hosts/cli/table.ts';
import { printable } from '#main/hosts/cli/text.ts';

type PageFlags = ListingOptions & Readonly<{ offset?: number; limit?: number }>;

const limitOption = (): Option =>
  new Option('--limit <count>', 'at most this many (default: 50)').argParser(countFromOne(MAX_PAGE));
const offsetOption = (): Option => new Option('--offset <count>', 'leave out this many first').argParser(wholeNumber());

export function addReviewListings(group: Command, session: Session): void {
  group
    .command('pairs <name>')
    .description('show the pairs whose answers would teach the model most')
    .option('--cluster <id>', 'show the scored pairs within this cluster instead, the weakest first', countFromOne())
    .addOption(limitOption())
    .addOption(jsonOption())
    .action(async (project: string, flags: PageFlags & { cluster?: number }) => {
      const review = await session.call('mastering.pairs', { project, cluster: flags.cluster, limit: flags.limit });
      await session.output.listing(flags, review, formatPairs);
      if (review.pairs.length === 0)
        tell('note', flags.cluster ? 'The model scored no pair in this cluster.' : 'No pair is left to review.');
    });

  group
    .command('accuracy <name>')
    .description('estimate precision and recall from the answers so far')
    .addOption(jsonOption())
    .action(async (project: string, flags: ListingOptions) => {
      const accuracy = await session.call('mastering.accuracy', { project });
      await session.output.listing(flags, accuracy, (found) =>
        describeAccuracy(found)
          .map((line) => `${line}\n`)
          .join(''),
      );
    });

  group
    .command('clusters <name>')
    .description('list the clusters')
    .option('--search <text>', 'only those with a value that contains this text, in any case')
    .addOption(new Option('--show <which>', 'which to list').choices(clusterQuery.shape.show.unwrap().options))
    .addOption(
      new Option('--sort <order>', 'largest, least sure or lowest ID first').choices(
        clusterQuery.shape.sort.unwrap().options,
      ),
    )
    .addOption(offsetOption())
    .addOption(limitOption())
    .addOption(jsonOption())
    .action(async (project: string, { json, ...query }: PageFlags & ClusterQuery) => {
      const page = await session.call('mastering.clusters', { project, ...query });
      await session.output.listing({ json }, page, formatClusters);
      if (page.clusters.length < page.total)
        tell('note', `These are ${page.clusters.length} of ${countOf(page.total, 'cluster')}.`);
    });

  group
    .command('cluster')
    .description("show a cluster's records, and where each value of its golden record came from")
    .argument('<name>')
    .argument('<cluster>', 'its cluster_id', countFromOne())
    .addOption(jsonOption())
    .action(async (project: string, cluster: number, flags: ListingOptions) => {
      await session.output.listing(flags, await session.call('mastering.cluster', { project, cluster }), formatCluster);
    });

  group
    .command('decisions <name>')
    .description('list the decisions, the latest first')
    .addOption(offsetOption())
    .addOption(limitOption())
    .addOption(jsonOption())
    .action(async (project: string, { json, ...page }: PageFlags) => {
      const { total, decisions } = await session.call('mastering.decisions', { project, ...page });
      await session.output.listing({ json }, decisions, formatDecisions);
      if (decisions.length < total) tell('note', `These are ${decisions.length} of ${countOf(total, 'decision')}.`);
    });
}

export function addDecisionCommands(group: Command, session: Session): void {
  async function decide(project: string, decision: NewDecision): Promise<void> {
    const decided = await session.call('mastering.decide', { project, decision });
    if (decided.overruled.length > 0) tell('warning', describeOverruled(decided));
    await session.output.line(`decision ${decided.id}`);
  }

  for (const [kind, verdict] of [
    ['match', 'are'],
    ['not-match', 'are not'],
  ] as const) {
    group
      .command(`${kind} <name> <tamr-id> <other-tamr-id>`)
      .description(`say that two records ${verdict} the same thing; the model learns from it at the next run`)
      .action((project: string, left: string, right: string) => decide(project, { kind, records: [left, right] }));
  }

  group
    .command('merge')
    .description('make one cluster of several, at the next run')
    .argument('<name>')
    .argument('<cluster>', 'a cluster_id', countFromOne())
    .argument('<others...>', 'those to merge with it', repeated(countFromOne()))
    .action((project: string, first: number, others: number[]) =>
      decide(project, { kind: 'merge', clusters: [first, ...others] }),
    );

  group
    .command('split <name> <tamr-id...>')
    .description('take these records out of their cluster, together, at the next run')
    .action((project: string, records: string[]) => decide(project, { kind: 'split', records }));

  group
    .command('lock')
    .description('keep a cluster as it is: no record joins it or leaves it')
    .argument('<name>')
    .argument('<cluster>', 'its cluster_id', countFromOne())
    .action((project: string, cluster: number) => decide(project, { kind: 'lock', cluster }));

  group
    .command('unlock')
    .description('undo the lock of a cluster')
    .argument('<name>')
    .argument('<cluster>', 'its cluster_id', countFromOne())
    .action(async (project: string, cluster: number) => {
      const { lock } = await session.call('mastering.cluster', { project, cluster });
      if (lock === null) throw new UserError('refused', `Cluster ${cluster} is not locked.`);
      await session.call('mastering.undo', { project, id: lock });
    });

  group
    .command('undo')
    .description('undo a decision')
    .argument('<name>')
    .argument('[decision]', 'its number (default: the latest)', wholeNumber())
    .action(async (project: string, id: number | undefined) => {
      await session.output.line(`undid decision ${(await session.call('mastering.undo', { project, id })).id}`);
    });
}

function formatPairs({ attributes, priorWeight, pairs }: ReviewPairs): string {
  return pairs
    .map((pair) => {
      const { left, right, probability, evidence } = pair;
      const table = formatTable(
        ['attribute', left.source ?? '', right.source ?? '', 'agreement', numberHeading('weight')],
        evidenceRows(attributes, pair).map((attribute, index) => {
          const reason = evidence.find((one) => one.attribute === attribute);
          const verdict = reason?.level ? [reason.level, formatWeight(reason.weight)] : ['', ''];
          const values = [left, right].map((record) => (attribute === null ? '' : (record.values[index] ?? null)));
          return [attribute ?? WHOLE_RECORD, ...values, ...verdict];
        }),
      );
      return `${printable(`${left.id} ${right.id}`)}: ${formatChance(probability)} likely to match\n${table}${explainScore(pair, priorWeight)}\n`;
    })
    .join('\n');
}

function formatClusters({ clusters }: ClusterPage): string {
  return formatTable(
    [numberHeading('cluster'), numberHeading('records'), numberHeading('confidence'), 'state', 'first record'],
    clusters.map(({ id, size, confidence, lock, isChanging, label }) => [
      String(id),
      String(size),
      formatChance(confidence),
      lock === null ? (isChanging ? 'changing' : '') : 'locked',
      label,
    ]),
  );
}

function formatCluster({ id, size, lock, attributes, records, golden }: ClusterDetail): string {
  const facts = formatFacts({
    Cluster: String(id),
    Records: records.length < size ? `${size}, of which the first ${records.length} are shown` : String(size),
    Locked: lock === null ? null : `by decision ${lock}`,
  });
  const members = formatTable(
    ['tamr_id', 'input', numberHeading('confidence'), ...attributes],
    records.map((record) => [record.id, record.source, formatChance(record.confidence), ...record.values]),
  );
  const traced = formatTable(
    ['attribute', 'golden value', 'rule', 'from tamr_id', 'file', numberHeading('record')],
    golden.map(({ attribute, value, rule, from }) => [
      attribute,
      value,
      describeGoldenRule(rule),
      from?.id ?? '',
      from?.origin?.uri ?? '',
      String(from?.origin?.record ?? ''),
    ]),
  );
  return [facts, members, traced].join('\n');
}

function formatDecisions(decisions: readonly DecisionInfo[]): string {
  return formatTable(
    [numberHeading('decision'), 'kind', 'status', 'user', 'time', numberHeading('records'), 'such as'],
    decisions.map(({ id, kind, status, user, at, recordCount, records }) => [
      String(id),
      decisionLabels[kind].toLowerCase(),
      statusLabels[status].toLowerCase(),
      user,
      at,
      String(recordCount),
      records.map(({ label }) => label).join(' | '),
    ]),
  );
}
