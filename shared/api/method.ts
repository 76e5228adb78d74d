import type { z } from 'zod';

export interface Method<Input extends z.ZodType = z.ZodType, Output = unknown> {
  input: Input;
  /** Carries the type only. */
  output?: Output;
}

/** Declares one row of the IPC table: `method(() => schema).returns<Output>()`. A start builds only the schemas that it uses. */
export function method<Input extends z.ZodType>(
  build: () => Input,
): { returns<Output = void>(): Method<Input, Output> } {
  let input: Input | undefined;
  const row = {
    get input(): Input {
      input ??= build();
      return input;
    },
  };
  return { returns: () => row };
}

export type Handlers<Table extends Record<string, Method>> = {
  [Name in keyof Table]: (
    input: z.output<Table[Name]['input']>,
  ) => OutputOf<Table[Name]> | Promise<OutputOf<Table[Name]>>;
};

export type OutputOf<Row> = Row extends Method<z.ZodType, infer Output> ? Output : never;
