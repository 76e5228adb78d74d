// Servers leave out, null and retype any field, and a frame is read for every token: so these readers never throw.
import type { Json } from '#shared/calls.ts';
import { isObject as isRecord, type JsonObject } from '#shared/json.ts';

export type { JsonObject };

type Found = Json | undefined;

export function isObject(value: Found): value is JsonObject {
  return isRecord(value);
}

export function objectOf(value: Found): JsonObject {
  return isObject(value) ? value : {};
}

export function listOf(value: Found): Json[] {
  return Array.isArray(value) ? value : [];
}

export function stringOf(value: Found): string {
  return typeof value === 'string' ? value : '';
}

export function countOf(value: Found): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : undefined;
}

export function parseJson(text: string): Found {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
