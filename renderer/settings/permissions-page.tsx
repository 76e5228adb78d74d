import type { ReactNode } from 'react';
import type { Rule } from '#shared/rules.ts';
import { MODES } from '../composer/mode-picker.tsx';
import { RuleList } from '../rules/rule-list.tsx';
import { act } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { Button } from '../ui/button.tsx';
import { baseName } from '../ui/format.ts';
import { Grants } from './banners.tsx';
import { ChoiceRow, Section } from './rows.tsx';
import { Scoped, useScope, useSetting } from './scope.tsx';
import styles from './settings.module.css';

export function PermissionsPage({ project }: { project?: string }): ReactNode {
  return (
    <Scoped project={project}>
      <Section title="Mode" description="For sessions that have no choice of their own.">
        <ChoiceRow setting="permissions.mode" label="Permission mode" options={MODES} />
      </Section>
      <Rules open={project} />
      {project && <Remembered project={project} />}
      {project && <Trust project={project} />}
    </Scoped>
  );
}

/** The person's own rules are tried in the project that is `open`. */
function Rules({ open }: { open?: string }): ReactNode {
  const { project, view } = useScope();
  const { caveat, save } = useSetting('permissions.rules');
  const { rules } = view.files.project ?? view.files.home;
  const replace = (old: Rule | undefined, next: Rule | undefined): Promise<void> => {
    const added = next ? [next] : [];
    return save(
      old
        ? rules.flatMap((rule) => (JSON.stringify(rule) === JSON.stringify(old) ? added : [rule]))
        : [...rules, ...added],
    );
  };
  const scope =
    project && `Added to your own rules.${caveat ? ' Those that allow wait until you trust the project.' : ''}`;
  return (
    <RuleList
      title="Rules"
      description={scope ?? 'Deny wins over ask, and ask over allow.'}
      empty="No rules, so the mode decides."
      project={open}
      rules={rules}
      onReplace={replace}
    />
  );
}

function Remembered({ project }: { project: string }): ReactNode {
  const { whole } = useScope();
  return (
    <RuleList
      allowOnly
      title="Always allowed"
      description={`Your answers in ${baseName(project)}. They are kept outside the project.`}
      empty="Answer a request with “Always allow”, and it is listed here."
      project={project}
      rules={whole?.remembered ?? []}
      onReplace={(drop, add) => call('settings.remember', { project, drop, add })}
    />
  );
}

function Trust({ project }: { project: string }): ReactNode {
  const { whole } = useScope();
  const trusted = whole?.trust === 'trusted';
  return (
    <Section
      title="Trust"
      description="Only a trusted project’s settings can start a program, name an endpoint or loosen a limit."
    >
      <div className={styles.row}>
        <div className={styles.words}>
          <div className={styles.label}>
            {baseName(project)} is {trusted ? 'trusted' : 'not trusted'}
          </div>
          {whole?.grants.length ? (
            <Grants grants={whole.grants} />
          ) : (
            <p className={styles.note}>It asks for nothing that needs trust.</p>
          )}
        </div>
        <Button size="small" onPress={() => act('settings.trust', { project, trusted: !trusted })}>
          {trusted ? 'Stop trusting' : 'Trust project'}
        </Button>
      </div>
    </Section>
  );
}
