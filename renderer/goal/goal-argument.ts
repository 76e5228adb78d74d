export interface GoalRequest {
  text: string;
  check?: string;
}

/** Reads `TEXT --check COMMAND`. All that follows the flag is the command, which needs no quotes. */
export function parseGoal(argument: string): GoalRequest {
  const flag = /(?:^|\s)--check(?:[\s=]+|$)/.exec(argument);
  if (!flag) return { text: argument.trim() };
  const command = argument.slice(flag.index + flag[0].length).trim();
  const check = /^"([^"]*)"$/.exec(command)?.[1] ?? /^'([^']*)'$/.exec(command)?.[1] ?? command;
  return { text: argument.slice(0, flag.index).trim() || (check && `Make \`${check}\` pass.`), check };
}
