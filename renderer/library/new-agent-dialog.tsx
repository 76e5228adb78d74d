import { type ReactNode, useState } from 'react';
import { ModelPicker } from '../settings/model-picker.tsx';
import { call } from '../state/bridge.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { type Option, Select } from '../ui/select.tsx';
import { TextArea, TextField } from '../ui/text-field.tsx';
import { type AgentDraft, TEMPLATES, type TemplateName, TOOL_SETS, type ToolSet } from './agent-templates.ts';
import own from './library.module.css';

const TEMPLATE_OPTIONS = (['Reviewer', 'Test writer', 'Debugger', 'Blank'] as const).map((value) => ({
  value,
  label: value,
}));
const TOOL_OPTIONS: Option<ToolSet>[] = (['read', 'git', 'edit', 'run', 'all'] as const).map((value) => ({
  value,
  label: TOOL_SETS[value].label,
}));
const PLACES = [
  { value: 'project', label: 'This project' },
  { value: 'user', label: 'All projects' },
] as const;

export function NewAgentDialog({ project, onClose }: { project?: string; onClose(): void }): ReactNode {
  const [template, setTemplate] = useState<TemplateName>('Reviewer');
  // Kept apart from the template, so that choosing another loses nothing that was typed.
  const [typed, setTyped] = useState<Partial<AgentDraft>>({});
  const [model, setModel] = useState<string>();
  const [place, setPlace] = useState<'project' | 'user'>('project');
  const { name, description, tools, prompt } = { ...TEMPLATES[template], ...typed };
  const change = (part: Partial<AgentDraft>): void => setTyped({ ...typed, ...part });

  return (
    <FormDialog
      title="New agent"
      action="Create agent"
      size="medium"
      isValid={[name, description, prompt].every((text) => text.trim())}
      onClose={onClose}
      onSubmit={() =>
        call('library.createAgent', {
          project: place === 'project' ? project : undefined,
          name: name.trim().toLowerCase().replace(/\s+/g, '-'),
          description,
          tools: TOOL_SETS[tools].tools,
          model,
          prompt,
        })
      }
    >
      <div className={own.pair}>
        <Select label="Template" options={TEMPLATE_OPTIONS} value={template} onChange={setTemplate} />
        <TextField autoFocus label="Name" placeholder="reviewer" value={name} onChange={(name) => change({ name })} />
      </div>
      <TextField
        label="When a lead should choose it"
        value={description}
        onChange={(description) => change({ description })}
      />
      <TextArea rows={6} label="System prompt" value={prompt} onChange={(prompt) => change({ prompt })} />
      <div className={own.pair}>
        <Select label="Tools" options={TOOL_OPTIONS} value={tools} onChange={(tools) => change({ tools })} />
        <Select
          label="Save for"
          options={project ? PLACES : PLACES.slice(1)}
          value={project ? place : 'user'}
          onChange={setPlace}
        />
      </div>
      <div className={own.model}>
        Model
        <ModelPicker project={project} unset="Its parent’s" variant="secondary" value={model} onChange={setModel} />
      </div>
    </FormDialog>
  );
}
