// The words that this layer itself puts before a model.

export const CARRY_ON = '[Automatic message from Coppice.] Carry on from where you left off.';
export const NO_RESULT = 'No result was recorded for this call, so its outcome is unknown.';
/** Several providers refuse a turn without content. */
export const NO_WORDS = '(no reply)';
export const NO_OUTPUT = '(no output)';
export const INTERRUPTED = '[This reply was interrupted.]';
/** For providers that refuse a user turn straight after a tool result. */
export const BRIDGE = 'Noted.';
export const RESULT_IMAGES = '[Automatic message from Coppice.] The images in the results above:';
export const IMAGE_LEFT_OUT = '[An image was left out, because this model takes none.]';
