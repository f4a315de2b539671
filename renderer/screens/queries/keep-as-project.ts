import type { Client } from '#shared/client.ts';
import { UserError } from '#shared/errors.ts';
import { parseScript } from '#shared/language/parse/parse-script.ts';
import { freeName } from '#shared/names.ts';

/** Makes a project of a query, with the dataset that it starts from as the input. Gives the project's name. */
export async function keepAsProject(call: Client['call'], script: string): Promise<string> {
  const { problems } = await call('script.check', { source: { kind: 'script', script } });
  const error = problems.find(({ severity }) => severity === 'error');
  if (error) throw new UserError('bad-script', error.message, { hint: error.hint });
  const [first] = parseScript(script);
  if (first?.kind !== 'use' || first.source.kind !== 'dataset')
    throw new UserError('refused', 'Only a script that starts from a dataset can be kept as one.');

  const dataset = first.source.name.text;
  const [projects, datasets, { attributes }] = await Promise.all([
    call('project.list', {}),
    call('dataset.list', {}),
    call('dataset.describe', { dataset }),
  ]);
  const name = freeName(
    `${dataset.replace(/(\.\w{1,7}|_unified_dataset)$/, '')}_transformed`,
    (wanted) =>
      projects.some((project) => project.name === wanted) ||
      datasets.some((other) => other.name === `${wanted}_unified_dataset`),
  );
  const { unifiedAttributes } = await call('project.create', { name, inputs: [dataset] });
  // Without USE, the steps also apply to inputs that are added later. It stays where mapping has changed a name.
  const namesOf = (all: readonly Readonly<{ name: string }>[]): string => JSON.stringify(all.map((one) => one.name));
  const needsUse = first.label !== null || namesOf(unifiedAttributes) !== namesOf(attributes);
  const steps = needsUse ? script : script.slice(0, first.span.from) + script.slice(first.span.to).trimStart();
  await call('project.saveScript', { project: name, script: steps }).catch(async (failure: unknown) => {
    await call('project.delete', { project: name });
    throw failure;
  });
  return name;
}
