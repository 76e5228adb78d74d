import { SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { Dialog, DialogTrigger } from 'react-aria-components';
import type { PromptCommand } from '#shared/api/library.ts';
import { messageOf } from '#shared/errors.ts';
import { type AgentOption, MODE_OPTION } from '#shared/external.ts';
import { useCall } from '../state/query.ts';
import { openOverlay } from '../state/view.ts';
import { Button } from '../ui/button.tsx';
import { Popover } from '../ui/popover.tsx';
import { Select } from '../ui/select.tsx';
import styles from './external.module.css';

export type AgentChoices = Record<string, string>;

interface Whose {
  project: string;
  agent: string;
}

const FOLLOW = { value: '', label: 'Follow Coppice', description: 'It asks, and your mode and rules answer' };

/** An external agent's own slash commands. Without an agent, none. */
export function useAgentCommands(whose: Whose | undefined): PromptCommand[] {
  return useCall('external.offer', whose).data?.commands ?? [];
}

interface AgentOptionsProps extends Whose {
  choices: AgentChoices;
  onChange(choices: AgentChoices): void;
}

/** An external agent's own model, effort, mode and other options. */
export function AgentOptions({ project, agent, choices, onChange }: AgentOptionsProps): ReactNode {
  const { data, error } = useCall('external.offer', { project, agent });
  const look = { variant: 'ghost', size: 'small' } as const;
  if (error && !data) {
    return (
      <Button {...look} onPress={() => openOverlay('settings', 'external')}>
        <span title={messageOf(error)}>{agent} is not ready. Test it…</span>
      </Button>
    );
  }
  if (!data) return <span className={styles.asking}>Asking {agent} for its models…</span>;

  const bind = ({ id, name, current, values }: AgentOption): Parameters<typeof Select<string>>[0] => ({
    label: name,
    placeholder: choices[id] ?? current,
    options: id === MODE_OPTION ? [FOLLOW, ...values] : values,
    value: choices[id] ?? (id === MODE_OPTION ? FOLLOW.value : current),
    onChange: (value) => {
      const { [id]: _, ...others } = choices;
      onChange(value ? { ...others, [id]: value } : others);
    },
  });
  const [model, effort] = ['model', 'thought_level'].map((kind) => data.options.find((one) => one.category === kind));
  const rest = data.options.filter((option) => option !== model && option !== effort);
  const mode = rest.find(({ id }) => id === MODE_OPTION);
  const ownMode = mode?.values.find(({ value }) => value === choices[MODE_OPTION]);
  return (
    <>
      {model && <Select {...look} {...bind(model)} inlineLabel />}
      {effort && <Select {...look} {...bind(effort)} inlineLabel label="Effort" />}
      {rest.length > 0 && (
        <DialogTrigger>
          <Button {...look} icon={SlidersHorizontal}>
            {ownMode?.label ?? 'Options'}
          </Button>
          <Popover placement="bottom start">
            <Dialog aria-label={`Options of ${agent}`} className={styles.options}>
              {rest.map((option) => (
                <Select key={option.id} {...bind(option)} />
              ))}
              {mode && (
                <p className={styles.hint}>
                  In a mode of its own, {agent} may act without asking, past your rules. Plan only and Ask first
                  overrule it.
                </p>
              )}
            </Dialog>
          </Popover>
        </DialogTrigger>
      )}
    </>
  );
}
