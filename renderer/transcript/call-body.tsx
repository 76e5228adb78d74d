import { type ReactNode, useEffect } from 'react';
import type { EntryOf } from '#shared/transcript.ts';
import { argumentsOf } from '#shared/transcript-steps.ts';
import { Diff } from '../code/diff.tsx';
import { imageUrl } from '../composer/images.ts';
import { useCall } from '../state/query.ts';
import { Button } from '../ui/button.tsx';
import styles from './line.module.css';
import { useDisclosure, useScope } from './scope.ts';
import { wholeKey } from './view-memory.ts';

const POLL_MS = 500;
const SHORT_LINES = 12;
const SHORT_CHARS = 1500;

function inputText(entry: EntryOf<'call'>): string {
  const given = argumentsOf(entry);
  const command = entry.start?.kind === 'command' ? given?.find(([name]) => name === 'command')?.[1] : undefined;
  const folder = given?.find(([name, value]) => /cwd|dir/i.test(name) && value && value !== '.')?.[1];
  if (typeof command === 'string') return `${folder ? `${folder} ` : ''}$ ${command}`;
  const lines = given?.map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  return lines?.join('\n') ?? entry.call.args;
}

function shorten(text: string, keep: 'start' | 'end'): string {
  if (text.length <= SHORT_CHARS && text.split('\n').length <= SHORT_LINES + 1) return text;
  if (keep === 'start') return [...text.slice(0, SHORT_CHARS).split('\n').slice(0, SHORT_LINES), '…'].join('\n');
  return ['…', ...text.slice(-SHORT_CHARS).split('\n').slice(-SHORT_LINES)].join('\n');
}

/** What a call was given and what came of it. */
export function CallBody({ entry, running }: { entry: EntryOf<'call'>; running: boolean }): ReactNode {
  const { start, end } = entry;
  const [whole, toggleWhole] = useDisclosure(wholeKey(entry.key));
  const live = useCommandOutput(entry, running);
  if (end?.detail?.kind === 'diffs' && end.detail.diffs.length > 0)
    return end.detail.diffs.map((diff) => <Diff key={diff.path} diff={diff} />);

  const input = inputText(entry);
  // Reports follow as cards of their own.
  const reported = end?.detail?.kind === 'reports' && end.detail.reports.length > 0;
  const output = reported ? '' : (live || end?.output || '').trimEnd();
  const shortInput = shorten(input, 'start');
  const shortOutput = shorten(output, start?.kind === 'command' ? 'end' : 'start');
  if (!input && !output) return <p>{reported ? 'The reports follow.' : 'There is no more to show.'}</p>;
  return (
    <>
      <div className={styles.output}>
        {input && <pre className={styles.input}>{whole ? input : shortInput}</pre>}
        {output && <pre>{whole ? output : shortOutput}</pre>}
        {(shortInput !== input || shortOutput !== output) && (
          <Button variant="ghost" size="small" onPress={toggleWhole}>
            {whole ? 'Show less' : 'Show all'}
          </Button>
        )}
      </div>
      {end?.images?.map((image, at) => (
        <img key={at} className={styles.picture} src={imageUrl(image)} alt={`Result ${at + 1}`} />
      ))}
    </>
  );
}

/** The output of a command that has no result yet, or whose result only says that it went to the background. */
function useCommandOutput({ call, start, end }: EntryOf<'call'>, running: boolean): string | undefined {
  const { sessionId } = useScope();
  const wanted = end ? end.detail?.kind === 'command' && end.detail.background : running && start?.kind === 'command';
  const { data, refetch } = useCall('commands.output', wanted ? { sessionId, callId: call.id } : undefined, {
    staleTime: 0,
    refetchInterval: running && POLL_MS,
  });
  useEffect(() => {
    // Its last words came after the last poll.
    if (wanted && !running) void refetch();
  }, [wanted, running, refetch]);
  return data;
}
