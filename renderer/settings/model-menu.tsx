import { Check, ChevronDown, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Autocomplete, Dialog, DialogTrigger, Input, Menu, MenuItem, SearchField } from 'react-aria-components';
import type { ModelChoice } from '#shared/api/models.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, type ButtonProps } from '../ui/button.tsx';
import { classes } from '../ui/classes.ts';
import { filterByWords } from '../ui/filter.ts';
import { formatTokens } from '../ui/format.ts';
import list from '../ui/popover.module.css';
import { Popover } from '../ui/popover.tsx';
import styles from './model-menu.module.css';

const MAX_SHOWN = 100;

export interface ModelMenuProps extends Pick<ButtonProps, 'variant' | 'size' | 'className' | 'isDisabled'> {
  label: string;
  /** What the button reads. */
  text: string;
  value: string | undefined;
  models: readonly ModelChoice[];
  /** Only a judge may be a decision model. */
  purpose?: 'agent' | 'judge';
  /** The label of the item that clears the choice, if there is to be one. */
  unset?: string;
  /** Beneath the list: loading, failures, a way on. */
  footer?: ReactNode;
  onChange(model: string | undefined): void;
  onOpenChange?(open: boolean): void;
}

/** A searchable list of models, which also takes an id that the endpoint does not list. */
export function ModelMenu(props: ModelMenuProps): ReactNode {
  const { label, text, variant, size, className, isDisabled, onOpenChange } = props;
  return (
    <DialogTrigger onOpenChange={onOpenChange}>
      <Button
        {...{ variant, size, isDisabled }}
        aria-label={`${label}: ${text}`}
        className={classes(styles.trigger, className)}
      >
        <span className="truncate">{text}</span>
        <ChevronDown size={13} />
      </Button>
      <Popover placement="bottom start" className={styles.popover}>
        <Dialog aria-label={label} className={styles.dialog}>
          <Choices {...props} />
        </Dialog>
      </Popover>
    </DialogTrigger>
  );
}

function Choices({ value, models, purpose = 'agent', unset, footer, onChange }: ModelMenuProps): ReactNode {
  const [query, setQuery] = useState('');
  const typed = query.trim();
  const usable = ({ kind }: ModelChoice): boolean => kind === 'chat' || (kind === 'decision' && purpose === 'judge');
  const found = filterByWords(models, typed, ({ id }) => id);
  const shown = [...found.filter(usable), ...found.filter((model) => !usable(model))].slice(0, MAX_SHOWN);
  const unlisted = /^\S+$/.test(typed) && !models.some(({ id }) => id === typed || id.endsWith(`/${typed}`));
  const mark = (chosen: boolean): ReactNode => <Check size={14} visibility={chosen ? 'visible' : 'hidden'} />;

  return (
    <Autocomplete inputValue={query} onInputChange={setQuery}>
      <SearchField autoFocus aria-label="Search models" className={styles.search}>
        <Search size={14} />
        <Input placeholder="Search, or type a model id" spellCheck={false} />
      </SearchField>
      <Menu aria-label="Models" className={classes(list.list, styles.models)}>
        {unset && !typed && (
          <MenuItem id="unset" textValue={unset} className={list.item} onAction={() => onChange(undefined)}>
            {mark(value === undefined)}
            <span className="truncate">{unset}</span>
          </MenuItem>
        )}
        {shown.map((model) => (
          <MenuItem
            key={model.id}
            id={`model:${model.id}`}
            textValue={model.id}
            isDisabled={!usable(model)}
            className={list.item}
            onAction={() => onChange(model.id)}
          >
            {mark(model.id === value)}
            <span className="truncate">{model.id}</span>
            <ModelFacts model={model} />
          </MenuItem>
        ))}
        {unlisted && (
          <MenuItem id="typed" textValue={typed} className={list.item} onAction={() => onChange(typed)}>
            {mark(false)}
            <span className="truncate">Use “{typed}”</span>
          </MenuItem>
        )}
      </Menu>
      <div role="status" className={styles.footer}>
        {found.length > MAX_SHOWN && <p>Type to find the other {found.length - MAX_SHOWN}.</p>}
        {footer}
      </div>
    </Autocomplete>
  );
}

function ModelFacts({ model: { kind, context } }: { model: ModelChoice }): ReactNode {
  return (
    <span className={classes(styles.facts, 'figures')}>
      {kind !== 'chat' && <Badge>{kind} model</Badge>}
      {context && `${formatTokens(context)} context`}
    </span>
  );
}
