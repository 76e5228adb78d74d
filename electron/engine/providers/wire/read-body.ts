/** Hands a body's text to `take` as it arrives, until the body ends or `take` returns false. */
export async function readBody(
  response: Response,
  take: (text: string) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  const reader = response.body?.getReader();
  if (!reader) return;
  const utf8 = new TextDecoder();
  // Cancelling rejects only with the stream's own error, which `read` has thrown or which no longer matters.
  const cancel = (): void => void Promise.allSettled([reader.cancel()]);
  signal?.addEventListener('abort', cancel);
  let ended = false;
  try {
    while (!signal?.aborted) {
      const { done, value } = await reader.read();
      ended = done;
      if (done || !take(utf8.decode(value, { stream: true }))) break;
    }
    signal?.throwIfAborted();
  } finally {
    signal?.removeEventListener('abort', cancel);
    if (!ended) cancel();
  }
}

export async function readText(response: Response, maxChars: number): Promise<string> {
  let all = '';
  await readBody(response, (text) => {
    all += text;
    return all.length < maxChars;
  });
  return all;
}
