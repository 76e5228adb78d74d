import type { MessageBody, Report } from '#shared/messages.ts';
import { AUTOMATIC, FINDING, quoteOutput, quoteWords } from '../base/engine-voice.ts';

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
  ].map((fact) => `${FINDING} ${quoteWords(fact)}`);
  return [head, ...[quoteWords(report.body), ...facts].filter(Boolean), '</report>'].join('\n');
}

/** A message as the model reads it, in a user-role turn. */
export function messageText(message: MessageBody): string {
  switch (message.from) {
    case 'person':
      return message.expanded === undefined ? message.text : quoteOutput(message.expanded);
    case 'parent':
      return quoteWords(message.text);
    case 'child':
      return `${AUTOMATIC}\n${reportText(message.report)}`;
    case 'engine':
      return `${AUTOMATIC}\n${quoteWords(message.text)}`;
  }
}
