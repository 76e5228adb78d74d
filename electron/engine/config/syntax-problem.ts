import { getLocation, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { pathText } from '#shared/json.ts';

const PROBLEMS: Record<ReturnType<typeof printParseErrorCode>, string> = {
  InvalidSymbol: 'this is not JSON, in which keys and text need straight double quotes',
  InvalidNumberFormat: 'this is not a number',
  PropertyNameExpected: 'a key in double quotes is expected',
  ValueExpected: 'a value is missing',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing before this',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'there is more text after the settings end',
  InvalidCommentToken: 'this comment is not valid',
  UnexpectedEndOfComment: 'a comment is never closed with */',
  UnexpectedEndOfString: 'a closing quote is missing',
  UnexpectedEndOfNumber: 'a number is cut short',
  InvalidUnicode: 'a \\u needs four hex digits; write each backslash of a path twice',
  InvalidEscapeCharacter: 'a backslash must be written twice',
  InvalidCharacter: 'a control character stands inside quotes; write a tab as \\t',
  '<unknown ParseErrorCode>': 'this is not valid JSON',
};

export function syntaxProblem(text: string, { error, offset, length }: ParseError): string {
  const token = text.slice(offset, offset + length);
  const code = printParseErrorCode(error);
  const problem = (code === 'InvalidSymbol' && strayProblem(token)) || PROBLEMS[code];
  const key = pathText(getLocation(text, offset).path.filter((part) => part !== ''));
  return `${problem}${key ? ` (at ${key})` : ''}.`;
}

function strayProblem(token: string): string | undefined {
  if (token.startsWith('#')) return 'comments start with //, not #';
  if (/^(true|false)$/i.test(token)) return 'true and false are written in lower case';
  const unseen = /^[\p{Z}\p{C}]/u.exec(token)?.[0].codePointAt(0);
  if (unseen === undefined) return undefined;
  return `remove the invisible character U+${unseen.toString(16).toUpperCase().padStart(4, '0')}`;
}
