import { useState, type ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { dateOrders, decimalMarks } from '#renderer/screens/import/file-settings.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { FailureNote, Note } from '#renderer/ui/feedback.tsx';
import { SelectField } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { typeName, type TypeChoice } from '#shared/data-type.ts';
import type { OpenQuestion } from '#shared/errors.ts';
import type { Misfits } from '#shared/features/history.ts';
import type { ReadOptions } from '#shared/features/import.ts';
import type { AttributeInfo } from '#shared/model.ts';
import { TypeField, type AlterProps } from './attribute-dialogs.tsx';

type ChangeTypeDialogProps = AlterProps & Readonly<{ dataset: string; attribute: AttributeInfo }>;

export function ChangeTypeDialog({ dataset, attribute, onAlter, onClose }: ChangeTypeDialogProps): ReactNode {
  const [type, setType] = useState<TypeChoice>();
  const [answers, setAnswers] = useState<Pick<ReadOptions, OpenQuestion>>({});
  const change = { attribute: attribute.name, type: type ?? 'string', ...answers };
  const misfits = useCommand('dataset.misfits', { dataset, ...change }, { enabled: type !== undefined });
  const failure = misfits.error && failureOf(misfits.error);
  const asks = (question: OpenQuestion): boolean => failure?.question === question || question in answers;
  const count = misfits.data?.count ?? 0;
  return (
    <FormDialog
      title={`Change the type of ${attribute.name}`}
      submitLabel={count > 0 ? 'Change anyway' : 'Change type'}
      canSubmit={
        type !== undefined && misfits.isSuccess && (type !== attribute.type.kind || Object.keys(answers).length > 0)
      }
      onSubmit={() => onAlter({ kind: 'type', ...change, allowMisfits: count > 0 })}
      onClose={onClose}
    >
      <TypeField
        value={type}
        onChange={(chosen) => {
          setType(chosen);
          setAnswers({});
        }}
      />
      {asks('dateOrder') && (
        <SelectField
          label="Date order"
          placeholder="Choose"
          value={answers.dateOrder}
          choices={dateOrders}
          onChange={(dateOrder) => setAnswers({ dateOrder })}
        />
      )}
      {asks('decimalMark') && (
        <SelectField
          label="Decimal mark"
          placeholder="Choose"
          value={answers.decimalMark}
          choices={decimalMarks}
          onChange={(decimalMark) => setAnswers({ decimalMark })}
        />
      )}
      <div role="status">
        {type === undefined ? (
          <Note tone="neutral">
            Its type is now {typeName(attribute.type)}. Every value is checked before anything changes.
          </Note>
        ) : failure?.question ? (
          <Note tone="warn">{failure.message} Choose one above.</Note>
        ) : failure ? (
          <FailureNote failure={failure} />
        ) : misfits.data ? (
          <MisfitsNote misfits={misfits.data} />
        ) : (
          <Note tone="neutral">Checking every value…</Note>
        )}
      </div>
    </FormDialog>
  );
}

function MisfitsNote({ misfits: { count, examples } }: { misfits: Misfits }): ReactNode {
  if (count === 0) return <Note tone="neutral">Every value fits.</Note>;
  return (
    <Note tone="warn">
      {plural(count, 'value')} would not fit, such as {examples.map((text) => `“${text}”`).join(', ')}. Such values read
      as null until you change the type back.
    </Note>
  );
}
