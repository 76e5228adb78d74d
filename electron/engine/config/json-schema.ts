import { z } from 'zod';
import { settingsSchema } from '#shared/settings.ts';

/** What editors check `config.jsonc` against. Unlike Coppice itself, they are told to flag unknown keys. */
export function settingsJsonSchema(): object {
  const schema = settingsSchema.extend({ $schema: z.string().optional().describe('Where editors find this schema.') });
  const generated = z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    override: ({ jsonSchema }) => {
      if (jsonSchema.properties) jsonSchema.additionalProperties = false;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { title: 'Coppice settings', allowTrailingCommas: true, ...generated };
}
