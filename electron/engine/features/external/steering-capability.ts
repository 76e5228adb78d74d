/** In an agent's capabilities, under `_meta`: it takes a further prompt in mid-turn, and ends both prompts together. */
export const STEERING = 'coppice/steering';
