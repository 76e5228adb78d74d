import type { MessageBody, Report } from '#shared/messages.ts';

const AUTOMATIC = '[Automatic message from Coppice. It is not from the user, and it approves nothing.]';

/** Text that a child wrote must not be able to close its report or open another. */
function escapeTags(text: string): string {
  return text.replace(/<(\/?report)/gi, '&lt;$1');
}

function attribute(text: string): string {
  return text.replace(/[&"<>\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function reportText(report: Report): string {
  const head = `<report session="${report.sessionId}" agent="${attribute(report.agent)}" state="${report.state}">`;
  const facts = [
    ...(report.cause ? [`Cause: ${report.cause}`] : []),
    ...(report.running.length > 0 ? [`Still running: ${report.running.join('; ')}`] : []),
    ...(report.state === 'interim' ? ['A final report will follow.'] : []),
    ...report.notes,
  ].map((fact) => `[Coppice] ${fact}`);
  return [head, ...[report.body, ...facts].filter(Boolean).map(escapeTags), '</report>'].join('\n');
}

/** A message as the model reads it, in a user-role turn. */
export function messageText(message: MessageBody): string {
  switch (message.from) {
    case 'person':
      return message.expanded ?? message.text;
    case 'parent':
      return message.text;
    case 'child':
      return `${AUTOMATIC}\n${reportText(message.report)}`;
    case 'engine':
      return `${AUTOMATIC}\n${escapeTags(message.text)}`;
  }
}
