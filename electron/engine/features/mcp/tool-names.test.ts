import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nameTools } from './tool-names.ts';

const word = fc.oneof(fc.constantFrom('a.b', 'a_b', 'a__b', 'b', 'x'.repeat(70), `${'x'.repeat(70)}y`), fc.string());

test('names are valid, distinct and the same in whatever order servers list their tools', () => {
  const tools = fc.uniqueArray(fc.record({ server: word, tool: word }), { selector: (entry) => JSON.stringify(entry) });
  fc.assert(
    fc.property(tools, (entries) => {
      const named = nameTools(entries);
      for (const { name } of named) expect(name).toMatch(/^mcp__[\w-]{1,59}$/);
      expect(new Set(named.map(({ name }) => name)).size).toBe(entries.length);
      expect(nameTools(entries.toReversed())).toEqual(named);
    }),
  );
});
