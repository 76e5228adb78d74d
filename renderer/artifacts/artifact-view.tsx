import { Copy, Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ArtifactVersion } from '#shared/artifacts.ts';
import { Code } from '../code/code.tsx';
import { Markdown } from '../code/markdown.tsx';
import { act } from '../state/act.ts';
import { artifactUrl } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { IconButton } from '../ui/button.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { Loaded } from '../ui/states.tsx';
import { toast } from '../ui/toast.tsx';
import styles from './artifacts.module.css';
import { FORMATS } from './state.ts';

const MODES = [
  { value: 'preview', label: 'Preview' },
  { value: 'source', label: 'Source' },
] as const;

export function ArtifactView({ artifact }: { artifact: ArtifactVersion }): ReactNode {
  const { artifactId, version, title, format } = artifact;
  const [mode, setMode] = useState<'preview' | 'source'>('preview');
  const query = useCall('artifacts.read', { artifactId, version });
  const name = `${title.replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, 80)}.${FORMATS[format].extension}`;
  const url = artifactUrl(artifact);
  return (
    <Loaded query={query}>
      {({ content }) => (
        <>
          {mode === 'preview' && format !== 'markdown' ? (
            <iframe key={url} className={styles.frame} title={title} src={url} sandbox="allow-scripts" />
          ) : (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
            <article className={styles.document} aria-label={title} tabIndex={0}>
              {mode === 'source' ? (
                <Code text={content} language={format === 'svg' ? 'xml' : format} />
              ) : (
                <Markdown text={content} />
              )}
            </article>
          )}
          <div className={styles.foot}>
            <Segmented label="Show" options={MODES} value={mode} onChange={(next) => setMode(next)} />
            <span className="truncate">Sandboxed</span>
            <IconButton
              icon={Copy}
              size="small"
              label="Copy source"
              onPress={async () => (await act('desktop.copy', { text: content })) && toast('Copied')}
            />
            <IconButton
              icon={Download}
              size="small"
              label="Save as…"
              onPress={() => act('desktop.saveFile', { name, content })}
            />
          </div>
        </>
      )}
    </Loaded>
  );
}
