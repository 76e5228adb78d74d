import { expect, test } from 'vitest';
import { isObject } from '#shared/json.ts';
import { settingsJsonSchema } from './json-schema.ts';

test('the published schema is that of the settings; `vitest -u` writes it again', async () => {
  await expect(`${JSON.stringify(settingsJsonSchema(), null, 2)}\n`).toMatchFileSnapshot('../../../config.schema.json');
});

test('every setting has a description', () => {
  const bare: string[] = [];
  JSON.stringify(settingsJsonSchema(), (key, value) => {
    if (key !== 'properties') return value;
    for (const [name, field] of Object.entries(value)) {
      if (isObject(field) && !field.description && !field.enum) bare.push(name);
    }
    return value;
  });
  expect(bare).toEqual([]);
});
