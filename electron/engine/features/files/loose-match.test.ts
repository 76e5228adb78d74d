import { expect, test } from 'vitest';
import { applySplices } from '../../workspace/splice.ts';
import { replaceLoosely } from './loose-match.ts';
import { parsePatch } from './patch-format.ts';
import { applyHunks } from './patch-hunks.ts';

const PYTHON = 'def f(x):\n    if x:\n        log(x)\n        drop(x)\n    done()\n';
const TABBED = PYTHON.replaceAll('    ', '\t');

function edited(text: string, old: string, next: string) {
  const splice = replaceLoosely(text, old, next, 'old_text');
  return splice && applySplices(text, [splice]);
}

function patched(text: string, body: string) {
  const [file] = parsePatch(`*** Begin Patch\n*** Update File: f\n@@\n${body}\n*** End Patch`);
  return applyHunks(text, file?.kind === 'update' ? file.hunks : [], 'f');
}

test.each([
  ['Press “Save” twice.\n', '"Save" twice', '"Save" once', 'Press “Save” once.\n'],
  ['Press “Save” twice\n', 'Press "Save" twice', 'Hit "Save" once', 'Hit “Save” once\n'],
  ['# say “hi”!\n', '# say "hi"!', 'print("hi")', 'print("hi")\n'],
  ['it’s 5\u00a0km – far\n', "it's 5 km - far", "it's 5 km - near", 'it’s 5\u00a0km – near\n'],
  ['a  \nb\t\nc\n', 'a\nb\nc', 'a\nB\nc', 'a  \nB\t\nc\n'],
  ['a\nb\n', 'a \nb', 'a \nc', 'a\nc\n'],
  ['x\tint\ny\tint\n', 'x int\n', '', 'y\tint\n'],
  ['a “b”\n  \nc\n', '"b"\n\nc', '"b"\n\nd', 'a “b”\n  \nd\n'],
  [TABBED, '        drop(x)\n', '        if y:\n            drop(x)\n', TABBED.replace('drop', 'if y:\n\t\t\tdrop')],
  [TABBED, 'if x:\n    log(x)', 'if x:\n    log(x)\n    a()', TABBED.replace('drop', 'a()\n\t\tdrop')],
  [TABBED, 'if x:\n        log(x)', 'a()\n    if x:\n        log(x)', TABBED.replace('if', 'a()\n\tif')],
  [PYTHON, '\t\tdrop(x)', '\t\tdrop(x)\n\telse:\n\t\ta()', PYTHON.replace('done', 'else:\n        a()\n    done')],
  [PYTHON, 'if x:\n    log(x)\n', 'if y:\n    a()\n', PYTHON.replace('x:\n        log(x)', 'y:\n        a()')],
  [PYTHON, '  if x:\n    log(x)', '  if x:\n    if y:\n      log(x)', PYTHON.replace('log', 'if y:\n            log')],
  ['a “b”\n', 'a "c"', 'x', undefined],
  ['unsaved – x\n', 'saved - x', 'y', undefined],
])('an edit of %j from %j to %j', (text, old, next, result) => {
  expect(edited(text, old, next)).toBe(result);
});

test.each([
  [PYTHON, ' if x:\n     log(x)\n-    drop(x)\n+    purge(x)', PYTHON.replace('drop', 'purge')],
  [PYTHON, '-drop(x)\n+purge(x)\n+a()', PYTHON.replace('drop(x)', 'purge(x)\n        a()')],
  [PYTHON, ' if x:\n+    a()', PYTHON.replace('log', 'a()\n        log')],
  [PYTHON, '     drop(x)\n+a()', PYTHON.replace('done', 'a()\n    done')],
  [PYTHON, '-            drop(x)\n+            purge(x)', PYTHON.replace('drop', 'purge')],
  [PYTHON, '        log(x)\n-        drop(x)\n+        purge(x)', PYTHON.replace('drop', 'purge')],
  [TABBED, '     if x:\n-        log(x)\n+        a(x)', TABBED.replace('log', 'a')],
  ['“a” \r\nb — c\r\n', ' "a"\n-b - c\n+b - d', '“a” \r\nb — d\r\n'],
])('a patch of %j by %j', (text, body, result) => {
  expect(patched(text, body)).toBe(result);
});

test.each([
  ' if x:\n log(x)\n-drop(x)\n+purge(x)',
  '-drop(x)\n+        purge(x)',
  ' log(x)\n+        a()',
  '        log(x)\n+        a()',
  '-            done()\n+a()',
  '-            drop(x)\n+        purge(x)',
])('the patch %j leaves the depth in doubt, and is refused', (body) => {
  expect(() => patched(PYTHON, body)).toThrow('unclear how deep');
});

test('two places that nearly match are refused, with their lines', () => {
  expect(() => edited('“a”\nb\n„a“\n', '"a"', 'c')).toThrow('lines 1, 3');
  expect(() => patched('\ta\nb\n\ta\n', '-  a\n+  c')).toThrow('lines 1, 3');
  expect(() => edited('“a” '.repeat(200_000), '"a"', 'c')).toThrow('many lines');
});
