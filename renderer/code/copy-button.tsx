import { Check, Copy } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { act } from '../state/act.ts';
import { IconButton } from '../ui/button.tsx';

const CONFIRMED_MS = 1500;

export function CopyButton({ text, label, className }: { text: string; label: string; className?: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), CONFIRMED_MS) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <IconButton
      icon={copied ? Check : Copy}
      size="small"
      label={copied ? 'Copied' : label}
      className={className}
      onPress={async () => setCopied(await act('desktop.copy', { text }))}
    />
  );
}
