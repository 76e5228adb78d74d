import { ArrowUp, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { attempt } from '../state/act.ts';
import { Badge } from '../ui/badge.tsx';
import { IconButton } from '../ui/button.tsx';
import { ModelPicker } from './model-picker.tsx';
import { Section } from './rows.tsx';
import { useScope, useSetting } from './scope.tsx';
import styles from './settings.module.css';

export function FallbackModels(): ReactNode {
  const { project } = useScope();
  const { written, effective, caveat, save } = useSetting('fallbackModels');
  const models = [...new Set([written ?? effective].flat().map(String))];
  // An empty list in a project's file switches off those of the home.
  const change = (next: string[]): void => void attempt(() => save(next.length > 0 || project ? next : undefined));
  const add = (
    <ModelPicker
      project={project}
      variant="secondary"
      label="Fallback models"
      action="Add fallback"
      value={undefined}
      onChange={(model) => model && !models.includes(model) && change([...models, model])}
    />
  );
  return (
    <Section
      title="Fallback models"
      description="Tried in order when a model is rate-limited for long or stays overloaded."
      action={add}
    >
      {models.length === 0 && <p className={styles.empty}>None. A session waits for its own model.</p>}
      {models.map((model, at) => (
        <div key={model} className={styles.row}>
          <div className={styles.words}>
            <div className={styles.label}>
              <span className="truncate" title={model}>
                {at + 1}. {model}
              </span>
              {caveat && <Badge tone="accent">{caveat}</Badge>}
            </div>
          </div>
          {at > 0 && (
            <IconButton
              icon={ArrowUp}
              size="small"
              label={`Try ${model} sooner`}
              onPress={() => change(models.toSpliced(at, 1).toSpliced(at - 1, 0, model))}
            />
          )}
          <IconButton
            icon={Trash2}
            size="small"
            label={`Remove ${model}`}
            onPress={() => change(models.toSpliced(at, 1))}
          />
        </div>
      ))}
    </Section>
  );
}
