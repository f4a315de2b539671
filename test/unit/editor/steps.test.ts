import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deleteStep, insertStep, moveStep, readSteps, switchStep } from '#renderer/components/editor/steps/steps.ts';

const SCRIPT = `// About the script

// Pick the rows
USE a; // the new file

/* keep ; some */
FILTER x > 1 // why
  AND y == '//off ;';
DROP z`;

const toggle = (script, index) => switchStep(script, readSteps(script)[index]).script;

test('comments move with their statement, and the heading stays', () => {
  expect(moveStep(SCRIPT, 2, 0).script).toBe(`// About the script

DROP z;

// Pick the rows
USE a; // the new file
/* keep ; some */
FILTER x > 1 // why
  AND y == '//off ;';`);
  expect(deleteStep(SCRIPT, readSteps(SCRIPT)[1]).script).toBe(
    '// About the script\n\n// Pick the rows\nUSE a; // the new file\n\nDROP z',
  );
});

test('a step that is off is a comment, and comes back as it was', () => {
  const off = toggle(SCRIPT, 1);
  expect(off).toContain("/* keep ; some */\n//off FILTER x > 1 // why\n//...   AND y == '//off ;';\nDROP z");
  expect(readSteps(off).map((step) => step.off)).toEqual([false, true, false]);
  expect(toggle(off, 1)).toBe(SCRIPT);
  expect(toggle(toggle(SCRIPT, 0), 0)).toBe(SCRIPT);
  expect(toggle('USE a; DROP b; DROP c;', 1)).toBe('USE a;\n//off DROP b;\nDROP c;');
});

test('a new step gets a line of its own, after a finished statement', () => {
  expect(insertStep('', 'LIMIT 1;').script).toBe('LIMIT 1;');
  expect(insertStep('// note', 'LIMIT 1;').script).toBe('// note\nLIMIT 1;');
  expect(insertStep('USE a // note', 'LIMIT 1;').script).toBe('USE a; // note\nLIMIT 1;');
  expect(insertStep('USE a; DROP b;\n', 'LIMIT 1;', 1)).toEqual({ script: 'USE a;\nLIMIT 1;\nDROP b;\n', cursor: 15 });
});

test('no run of edits loses, merges or alters a statement or comment', () => {
  const statement = fc.constantFrom(
    'DROP a;',
    "FILTER b == '; // x';",
    'SELECT a,\n\n  //off inner\n  b;',
    'x: { DROP a;\n DROP b; }',
    'FILTER (;',
  );
  const gap = fc.constantFrom(' ', '\n', '\n\n', ' // NOTE\n', '\n// NOTE\n', ' /* NOTE\n\n */ ', '\n\n  -- NOTE\n  ');
  const action = fc.tuple(fc.constantFrom('move', 'switch', 'insert'), fc.nat(), fc.nat());
  const bare = (text) => text.slice(0, Math.max(text.lastIndexOf(';'), text.lastIndexOf('}')) + 1);
  fc.assert(
    fc.property(fc.array(fc.tuple(gap, statement), { minLength: 1 }), gap, fc.array(action), (parts, end, actions) => {
      let script = parts.flat().join('') + end;
      const notes = script.split('NOTE').length;
      const model = parts.map(([, text]) => ({ text, off: false }));
      for (const [kind, a, b] of actions) {
        const [from, to] = [a % model.length, b % model.length];
        if (kind === 'move') {
          script = moveStep(script, from, to).script;
          model.splice(to, 0, ...model.splice(from, 1));
        } else if (kind === 'switch') {
          script = toggle(script, from);
          model[from].off = !model[from].off;
        } else {
          script = insertStep(script, 'LIMIT 1;', from).script;
          model.splice(from, 0, { text: 'LIMIT 1;', off: false });
        }
      }
      expect(readSteps(script).map(({ statement: text, off }) => ({ text: bare(text), off }))).toEqual(model);
      expect(script.split('NOTE').length).toBe(notes);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
