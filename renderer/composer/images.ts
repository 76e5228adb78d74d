import { Fault } from '#shared/errors.ts';
import { MAX_IMAGE_BYTES } from '#shared/limits.ts';
import type { Image } from '#shared/messages.ts';

export const IMAGE_TYPES: readonly Image['mediaType'][] = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

export interface Attachment extends Image {
  id: string;
  name: string;
}

/** Throws a `Fault` that says why a file cannot be attached. */
export async function readImage(file: File): Promise<Attachment> {
  const mediaType = IMAGE_TYPES.find((type) => type === file.type);
  if (!mediaType) throw new Fault(`${file.name} is not a PNG, JPEG, GIF or WebP image. Mention other files with @.`);
  if (file.size > MAX_IMAGE_BYTES)
    throw new Fault(`${file.name} is larger than ${MAX_IMAGE_BYTES / 2 ** 20} MB, the most that an image can be.`);
  // A provider that cannot decode an image refuses every later request of the session too.
  const decoded = await createImageBitmap(file).catch(() => undefined);
  if (!decoded) throw new Fault(`${file.name} cannot be read as an image.`);
  decoded.close();
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
  return { id: crypto.randomUUID(), name: file.name, mediaType, base64: url.slice(url.indexOf(',') + 1) };
}

export function imageUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}
