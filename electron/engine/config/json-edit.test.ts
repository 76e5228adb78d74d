import fc from 'fast-check';
import { type ParseError, parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import type { Json } from '#shared/calls.ts';
import { editJson } from './json-edit.ts';

const TEXT = `// mine
{
  "model": "a", // cheap
  /* caps */
  "subagents": {
    "depth": 2 // enough
  },
  "checks": [
    "lint", // fast
    "types",
    "test" // slow
  ]
}
`;

test('a new key goes after the comment of the one before it', () => {
  expect(editJson(TEXT, ['subagents', 'perTurn'], 3)).toBe(
    TEXT.replace('2 // enough', '2, // enough\n    "perTurn": 3'),
  );
});

test("removing a key or an item leaves its neighbours' comments", () => {
  expect(editJson(TEXT, ['checks'], ['lint', 'test'])).toBe(TEXT.replace('    "types",\n', ''));
  expect(editJson(TEXT, ['checks'], undefined)).toContain('"a", // cheap\n  /* caps */');
});

test('tabs and CRLF are kept for new lines, and a file of comments alone keeps them', () => {
  expect(editJson('{\r\n\t"a": 1,\r\n}\r\n', ['b', 'c'], true)).toBe(
    '{\r\n\t"a": 1,\r\n\t"b": {\r\n\t\t"c": true\r\n\t}\r\n}\r\n',
  );
  expect(editJson('// later', ['a'], 1)).toBe('// later\n{\n  "a": 1\n}\n');
});

test('any value can be edited into any other, in any layout', () => {
  const key = fc.constantFrom('a', 'b', 'c d', '"', 'constructor');
  const { object } = fc.letrec<{ value: Json; object: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(1, null, '// ,]}'),
      tie('object'),
      fc.array(tie('value'), { maxLength: 4 }),
    ),
    object: fc.dictionary(key, tie('value'), { noNullPrototype: true }),
  }));
  const layouts = fc.constantFrom(
    (value: Json) => JSON.stringify(value),
    (value: Json) => JSON.stringify(value, null, 2).replaceAll('\n', ' // note\n'),
    (value: Json) => JSON.stringify(value, null, '\t').replace(/\n(?=\t*[\]}])/g, ' /* note */,\r\n'),
  );
  fc.assert(
    fc.property(object, object, layouts, (before, after, layout) => {
      const errors: ParseError[] = [];
      const edited = parse(editJson(layout(before), [], after), errors, { allowTrailingComma: true });
      expect(errors).toEqual([]);
      expect(edited).toEqual(after);
    }),
    { seed: 1, numRuns: 200 },
  );
});
