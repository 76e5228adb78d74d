// What the engine says to a model in its own voice.
import type { MessageBody } from '#shared/messages.ts';
import type { Session } from '#shared/session.ts';

type Notice = Extract<MessageBody, { from: 'engine' }>;

export function steeredNotice(child: Session, text: string): Notice {
  return {
    from: 'engine',
    topic: 'steered',
    quiet: true,
    title: `You wrote to “${child.title}”`,
    text: `The user wrote directly to your subagent ${child.id} (${child.title}). For your information, they said:\n\n${text}`,
  };
}

export function interruptedNotice(child: Session, cause: string): Notice {
  return {
    from: 'engine',
    topic: 'interrupted',
    title: `“${child.title}” was interrupted`,
    text: `Your subagent ${child.id} (${child.title}) was interrupted before it finished. A follow-up with its sessionID resumes it, and so can the user. The cause: ${cause}`,
  };
}

export function leftRunningNotice(child: Session): Notice {
  return {
    from: 'engine',
    topic: 'left-running',
    title: `What “${child.title}” left running has ended`,
    text: `What your subagent ${child.id} (${child.title}) left running has now ended, and may have changed files. It has not read the results. A follow-up with its sessionID gives them to it.`,
  };
}

export const WRAP_UP: Notice = {
  from: 'engine',
  topic: 'wrap-up',
  title: 'Asked to wrap up',
  text: 'The user asks you to wrap up now. Call no more tools. Say what is done, what is not, and what you would do next.',
};

export function toolCallsSpent(cap: number): Notice {
  return {
    from: 'engine',
    topic: 'wrap-up',
    title: `Reached the limit of ${cap} tool calls`,
    text: `You have used your ${cap} tool calls (subagents.toolCalls), so this is your last turn. Call no more tools. Report what you found or did, and say plainly what is left undone.`,
  };
}

export const CARRY_ON: Notice = {
  from: 'engine',
  topic: 'carry-on',
  title: 'Asked to carry on',
  text: 'Your work was broken off, and the user has started it again. Carry on from where you were. Before repeating anything that changes files, check whether it already took effect.',
};

export const CUT_OFF: Notice = {
  from: 'engine',
  topic: 'cut-off',
  title: 'The answer hit the length limit',
  text: 'Your answer was cut off by the output limit. Continue from exactly where it stopped, without repeating anything.',
};

export const BROKEN_OFF: Notice = {
  from: 'engine',
  topic: CUT_OFF.topic,
  title: 'Asked to carry on',
  text: 'Your reply was broken off. What you had written is kept: carry on from there, without repeating it.',
};

export const CALL_AS_TEXT: Notice = {
  from: 'engine',
  topic: 'call-as-text',
  title: 'Asked to make a real tool call',
  text: 'You wrote a tool call as text, so it did not run. Make it through the tool-calling interface. If you may call no more tools, or were only quoting a call, answer again and end with plain words, with any quoted call in a code block.',
};

export const PLAN_REMINDER: Notice = {
  from: 'engine',
  topic: 'plan-reminder',
  title: 'Reminded to submit the plan',
  text: "A planner has reported, and you ended your turn without submitting its plan. Call submit_plan now, with the plan's summary, steps and risks.",
};
