import { Fault } from '#shared/errors.ts';
import { MAX_IMAGE_BYTES } from '#shared/limits.ts';
import type { Image } from '#shared/messages.ts';
import { inWorker } from './in-worker.ts';
import type { Resized, ResizeJob } from './resize-image.worker.ts';

/** Anthropic's limits, which are the strictest: 2,000 pixels once a request has over 20 images, and 5 MB as base64. */
const MAX_SIDE = 2000;
const MAX_SENT_BYTES = 3_750_000;
/** A small file can declare an image that would fill the memory. */
const MAX_MEGAPIXELS = 80;

/** Matched against a file's first bytes in hex. */
const SIGNATURES: [RegExp, Image['mediaType']][] = [
  [/^89504e470d0a1a0a/, 'image/png'],
  [/^ffd8ff/, 'image/jpeg'],
  [/^474946383[79]61/, 'image/gif'],
  [/^52494646.{8}57454250/, 'image/webp'],
];

export function imageTypeOf(bytes: Buffer): Image['mediaType'] | undefined {
  return SIGNATURES.find(([start]) => start.test(bytes.toString('hex', 0, 12)))?.[1];
}

async function measure(bytes: Buffer): Promise<{ width: number; height: number; orientation?: number } | undefined> {
  const { imageMeta } = await import('image-meta');
  try {
    return imageMeta(bytes);
  } catch (error) {
    // These are how it says that a header is damaged or cut off.
    if (error instanceof TypeError || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The image as every provider takes it, with a note if it had to change. Throws a `Fault` that starts with `name`. */
export async function fitImage(
  given: Image,
  name: string,
  signal?: AbortSignal,
): Promise<{ image: Image; note?: string }> {
  const bytes = Buffer.from(given.base64, 'base64');
  if (bytes.length > MAX_IMAGE_BYTES) throw new Fault(`${name} is larger than ${MAX_IMAGE_BYTES / 2 ** 20} MB.`);
  const mediaType = imageTypeOf(bytes);
  const size = mediaType && (await measure(bytes));
  if (bytes.length <= MAX_SENT_BYTES && !(size && Math.max(size.width, size.height) > MAX_SIDE)) {
    // Providers refuse an image whose stated type is not its real one.
    return { image: { ...given, mediaType: mediaType ?? given.mediaType } };
  }
  const damaged = new Fault(`${name} is damaged, and cannot be read as an image.`);
  if (!size) throw damaged;
  const { width, height, orientation = 1 } = size;
  if (width * height > MAX_MEGAPIXELS * 1e6)
    throw new Fault(`${name} is ${width}×${height} pixels, and the limit is ${MAX_MEGAPIXELS} megapixels.`);

  const photo = mediaType === 'image/jpeg';
  const data: ResizeJob = { bytes, orientation, photo, maxSide: MAX_SIDE, maxBytes: MAX_SENT_BYTES };
  const resized = await inWorker<Resized | undefined>({ worker: 'resize-image', data, subject: name, signal });
  if (!resized) throw damaged;
  const image = { mediaType: resized.mediaType, base64: Buffer.from(resized.bytes).toString('base64') };
  return {
    image,
    note: resized.from === resized.to ? undefined : `${name} was scaled from ${resized.from} to ${resized.to} pixels.`,
  };
}
