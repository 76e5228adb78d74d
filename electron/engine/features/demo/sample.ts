// The sample project: a till with two open jobs, which touch different files.

export const TEST_COMMAND = 'node --test';

export const SAMPLE_FILES: Record<string, string> = {
  'README.md': `# Corner shop

The till of a small shop. Prices are whole cents. Run the tests with \`${TEST_COMMAND}\`.
`,
  'package.json': `{ "name": "corner-shop", "private": true, "type": "module" }\n`,
  '.coppice/config.jsonc': `{ "checks": ["${TEST_COMMAND}"] }\n`,
  'src/cart.js': `import { applyDiscount } from './discount.js';
import { shippingFor } from './shipping.js';

export function subtotal(lines) {
  return lines.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
}

export function total(lines, percentOff = 0) {
  const goods = applyDiscount(subtotal(lines), percentOff);
  return goods + shippingFor(goods);
}
`,
  'src/discount.js': `export function applyDiscount(cents, percent) {
  // TODO: round the result, which can be a fraction of a cent.
  return cents - (cents * percent) / 100;
}
`,
  'src/shipping.js': `const FLAT_RATE = 490;

export function shippingFor(cents) {
  // TODO: ship orders of 50.00 or more for free.
  return cents > 0 ? FLAT_RATE : 0;
}
`,
  'test/cart.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { subtotal, total } from '../src/cart.js';

const apples = { price: 250, quantity: 4 };

test('the subtotal adds up the lines', () => assert.equal(subtotal([apples, apples]), 2000));
test('an empty cart costs nothing', () => assert.equal(total([]), 0));
test('the discount comes off before shipping', () => assert.equal(total([apples], 10), 1390));
`,
};

export interface Edit {
  path: string;
  old_text: string;
  new_text: string;
}

export interface Job {
  title: string;
  edit: Edit;
  test: { path: string; content: string };
  /** The one improvement that the script knows to make when its work is reviewed. */
  polish: Edit & { what: string };
}

function testFile(name: string, module: string, body: string): Job['test'] {
  const head = `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport { ${name} } from '../src/${module}.js';`;
  return { path: `test/${module}.test.js`, content: `${head}\n\n${body}\n` };
}

export const JOBS: Job[] = [
  {
    title: 'Round discounts',
    edit: {
      path: 'src/discount.js',
      old_text:
        '  // TODO: round the result, which can be a fraction of a cent.\n  return cents - (cents * percent) / 100;',
      new_text: '  return Math.round(cents - (cents * percent) / 100);',
    },
    test: testFile(
      'applyDiscount',
      'discount',
      `test('a discount gives whole cents', () => assert.equal(applyDiscount(999, 15), 849));`,
    ),
    polish: {
      what: 'said which way a half cent goes',
      path: 'src/discount.js',
      old_text: 'export function applyDiscount',
      new_text: '/** Half a cent is rounded up. */\nexport function applyDiscount',
    },
  },
  {
    title: 'Add free shipping',
    edit: {
      path: 'src/shipping.js',
      old_text: '  // TODO: ship orders of 50.00 or more for free.\n  return cents > 0 ? FLAT_RATE : 0;',
      new_text: '  return cents > 0 && cents < 5000 ? FLAT_RATE : 0;',
    },
    test: testFile(
      'shippingFor',
      'shipping',
      `test('shipping is free from 50.00', () => assert.deepEqual([4999, 5000].map(shippingFor), [490, 0]));`,
    ),
    polish: {
      what: 'gave the threshold a name',
      path: 'src/shipping.js',
      old_text: '490;\n\nexport function shippingFor(cents) {\n  return cents > 0 && cents < 5000',
      new_text:
        '490;\nconst FREE_FROM = 5000;\n\nexport function shippingFor(cents) {\n  return cents > 0 && cents < FREE_FROM',
    },
  },
];
