import type { z } from 'zod';

export interface Method<Input extends z.ZodType = z.ZodType, Output = unknown> {
  input: Input;
  /** Carries the type only. */
  output?: Output;
}

/** Declares one row of the IPC table: `method(schema).returns<Output>()`. */
export function method<Input extends z.ZodType>(input: Input): { returns<Output = void>(): Method<Input, Output> } {
  return { returns: () => ({ input }) };
}

export type Handlers<Table extends Record<string, Method>> = {
  [Name in keyof Table]: (
    input: z.output<Table[Name]['input']>,
  ) => OutputOf<Table[Name]> | Promise<OutputOf<Table[Name]>>;
};

export type OutputOf<Row> = Row extends Method<z.ZodType, infer Output> ? Output : never;
