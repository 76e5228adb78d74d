import { isDeepStrictEqual } from 'node:util';
import { createScanner, findNodeAtLocation, type Node, parse, parseTree } from 'jsonc-parser';
import type { Json } from '#shared/calls.ts';
import { isObject, type JsonPath } from '#shared/json.ts';

/**
 * Sets or removes one value of a valid JSONC text, and touches only what differs. jsonc-parser's own `modify` drops the
 * comments beside a removed key and inside a replaced value.
 */
export function editJson(text: string, path: JsonPath, value: Json | undefined): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  if (!root) return value === undefined ? text : editJson(withEmptyObject(text), path, value);
  const node = findNodeAtLocation(root, [...path]);
  if (value === undefined) return node ? remove(text, node.parent?.type === 'property' ? node.parent : node) : text;
  if (node) return change(text, path, node, value);

  const [parentPath, key] = [path.slice(0, -1), String(path.at(-1))];
  const parent = findNodeAtLocation(root, parentPath);
  if (parent?.type === 'object') return append(text, parent, `${JSON.stringify(key)}: `, value);
  if (parent?.type === 'array') return append(text, parent, '', value);
  return editJson(text, parentPath, { [key]: value });
}

function change(text: string, path: JsonPath, node: Node, value: Json): string {
  const old: Json = parse(text.slice(node.offset, endOf(node)));
  if (isDeepStrictEqual(old, value)) return text;
  if (isObject(old) && isObject(value)) {
    const keys = [...new Set([...Object.keys(old), ...Object.keys(value)])];
    const wanted = new Map(Object.entries(value));
    return keys.reduce((edited, key) => editJson(edited, [...path, key], wanted.get(key)), text);
  }
  if (!Array.isArray(old) || !Array.isArray(value)) {
    return splice(text, node.offset, endOf(node), print(text, value, indentAt(text, node.offset)));
  }
  if (old.length <= value.length) {
    return value.reduce<string>((edited, item, index) => editJson(edited, [...path, index], item), text);
  }
  const dropped = old.findIndex((item, index) => !isDeepStrictEqual(item, value[index]));
  return editJson(editJson(text, [...path, dropped], undefined), path, value);
}

function append(text: string, container: Node, label: string, value: Json): string {
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const inline = !text.slice(container.offset, close).includes('\n');
  if (last && inline) return splice(text, endOf(last), endOf(last), `, ${label}${JSON.stringify(value)}`);

  const outer = indentAt(text, container.offset);
  const indent = last ? indentAt(text, last.offset) : outer + indentUnit(text);
  const at = text.slice(0, close).trimEnd().length;
  const member = `${lineEnd(text)}${indent}${label}${print(text, value, indent)}`;
  const added = splice(text, at, close, member + lineEnd(text) + outer);
  return last && commaAfter(text, last) === undefined ? splice(added, endOf(last), endOf(last), ',') : added;
}

function remove(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const own = commaAfter(text, member);
  if (own !== undefined) return cut(splice(text, own, own + 1, ''), member);
  const before = previous && commaAfter(text, previous);
  return before === undefined ? cut(text, member) : splice(cut(text, member), before, before + 1, '');
}

/** Takes the node's line along if nothing else is on it. */
function cut(text: string, node: Node): string {
  const [head, tail] = [text.slice(0, node.offset), text.slice(endOf(node))];
  const alone = /^[ \t]*\r?\n/.exec(tail);
  const start = head.lastIndexOf('\n') + 1;
  if (alone && head.slice(start).trim() === '') return head.slice(0, start) + tail.slice(alone[0].length);
  return head + tail.replace(/^ /, '');
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function withEmptyObject(text: string): string {
  return [...(text.trim() ? [text.trimEnd()] : []), '{}', ''].join(lineEnd(text));
}

function print(text: string, value: Json, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', lineEnd(text) + indent);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

const indentUnit = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
const lineEnd = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');
const endOf = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, insert: string): string =>
  text.slice(0, from) + insert + text.slice(to);
