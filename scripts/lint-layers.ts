// The part of `npm run lint` that Biome has no rule for.
import { readdirSync, readFileSync } from 'node:fs';
import { importProblems } from './layers.ts';

const files = readdirSync('electron', { recursive: true, encoding: 'utf8' })
  .filter((path) => /(?<!\.test)\.ts$/.test(path))
  .map((path) => `electron/${path.replaceAll('\\', '/')}`);
const problems = importProblems(Object.fromEntries(files.map((file) => [file, readFileSync(file, 'utf8')])));
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
