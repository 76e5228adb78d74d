import type { Json } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import { tokenUpperBound } from '../../providers/limits.ts';
import type { Model } from '../../providers/model.ts';
import { JUDGE, judgeQuestion } from '../../providers/prompts.ts';
import { isOpenRouter } from '../../providers/target.ts';
import { type Counts, countsOf, type Decoded, type Decoder } from '../../providers/wire/decoder.ts';
import { countOf, type JsonObject, listOf, objectOf } from '../../providers/wire/loose.ts';
import type { Run } from '../run.ts';
import { askAside, exchange, type Services } from './exchange.ts';
import { clipToTokens } from './summary-text.ts';

export interface Judgement {
  yes: boolean;
  why: string;
}

const ACTIVITY = 'Judging the goal';
const ASSUMED_CONTEXT = { chat: 64_000, decision: 8000 };
/** Keeps a request within the 64 KiB that Ollama takes. */
const MAX_DECISION_TOKENS = 12_000;
const NAME = 'verdict';

interface DecisionApi {
  path: string;
  body(question: string, evidence: string): object;
  probability(answers: Json | undefined): Json | undefined;
}

const systemOne: DecisionApi = {
  path: '/systemone',
  body: (instructions, state) => ({ state, questions: { [NAME]: { type: 'noul', instructions } } }),
  probability: (answers) => objectOf(objectOf(answers)[NAME]).noul,
};

const decisions: DecisionApi = {
  path: '/decisions',
  body: (instructions, input) => ({ input, questions: [{ type: 'predicate', name: NAME, instructions }] }),
  probability: (answers) => objectOf(listOf(answers)[0]).probability,
};

function decisionApiOf({ local, target: { provider } }: Model): DecisionApi {
  if (isOpenRouter(provider)) return { ...systemOne, path: new URL('/api/alpha/decisions', provider.baseURL).href };
  return local ? systemOne : decisions;
}

/** A decision is one JSON object. */
class DecisionDecoder implements Decoder {
  state: Decoder['state'] = 'open';
  counts: Counts | undefined;
  #answers: Json | undefined;

  take(frame: JsonObject): Json | undefined {
    this.#answers = frame.answers;
    this.counts = countsOf(frame.usage);
    this.state = 'closed';
    return frame.error ?? undefined;
  }

  finish(): Decoded {
    return { text: '', reasoning: '', calls: [], blocks: [], answers: this.#answers };
  }
}

async function decide(
  services: Services,
  run: Run,
  model: Model,
  question: string,
  evidence: string,
): Promise<Judgement> {
  const api = decisionApiOf(model);
  const body = JSON.stringify({ model: model.target.id, ...api.body(question, evidence || '(none)') });
  const decoder = (): Decoder => new DecisionDecoder();
  const input = { path: api.path, tokenBound: tokenUpperBound(body), body: () => Buffer.from(body), decoder };
  const { decoded, usage, commit } = await exchange(services, run, model, { activity: ACTIVITY, maxOutput: 16, input });
  commit({ type: 'usage', usage });
  const probability = countOf(api.probability(decoded.answers));
  if (probability === undefined) throw new Fault(`The decision model "${model.target.ref}" gave no probability.`);
  const why = `${model.target.ref} puts the probability of yes at ${Math.round(probability * 100)}%.`;
  return { yes: probability > 0.5, why };
}

/** Only a plain yes is a yes. */
export async function judge(
  services: Services,
  run: Run,
  model: Model,
  question: string,
  evidence: string,
): Promise<Judgement> {
  const kind = model.discovered?.kind ?? 'chat';
  if (kind === 'embedding')
    throw new Fault(`"${model.target.ref}" is an embedding model and cannot judge.`, 'settings');
  const room = (model.context ?? ASSUMED_CONTEXT[kind]) * 0.7 - tokenUpperBound(question);
  if (kind === 'decision') {
    return decide(services, run, model, question, clipToTokens(evidence, Math.min(room, MAX_DECISION_TOKENS)));
  }
  const text = judgeQuestion(question, clipToTokens(evidence, room));
  const answer = await askAside(services, run, model, { activity: ACTIVITY, system: JUDGE, text });
  const [lead = '', word = ''] = /^\W*(yes|no)\b[*_.,:;!\s–—-]*/i.exec(answer) ?? [];
  return { yes: word.toLowerCase() === 'yes', why: answer.slice(lead.length) || answer || 'The judge gave no answer.' };
}
