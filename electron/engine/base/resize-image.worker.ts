import { parentPort, workerData } from 'node:worker_threads';
import photon, { type PhotonImage } from '@silvia-odwyer/photon-node';
import type { Image } from '#shared/messages.ts';

export interface ResizeJob {
  bytes: Uint8Array;
  /** From EXIF, 1 to 8. */
  orientation: number;
  /** Whether it is not worth keeping lossless. */
  photo: boolean;
  maxSide: number;
  maxBytes: number;
}

export interface Resized {
  bytes: Uint8Array;
  mediaType: Image['mediaType'];
  /** Sizes, such as `800×600`. */
  from: string;
  to: string;
}

const JPEG_QUALITY = 85;

/** The new file has no EXIF, so the turn that a camera noted there is made in the pixels. */
function upright(image: PhotonImage, orientation: number): PhotonImage {
  if ([2, 3, 7, 8].includes(orientation)) photon.fliph(image);
  if ([3, 4, 6, 7].includes(orientation)) photon.flipv(image);
  if (orientation < 5) return image;
  const [width, height] = [image.get_width(), image.get_height()];
  const pixels = new Uint32Array(image.get_raw_pixels().buffer);
  const swapped = pixels.map((_, at) => pixels[(at % height) * width + Math.floor(at / height)] ?? 0);
  return new photon.PhotonImage(new Uint8Array(swapped.buffer), height, width);
}

/** JPEG has no transparency, and would show it as black. */
function onWhite(image: PhotonImage): PhotonImage {
  const pixels = image.get_raw_pixels();
  const flat = pixels.map((value, at) => (at % 4 === 3 ? 255 : 255 - ((255 - value) * (pixels[at | 3] ?? 255)) / 255));
  return new photon.PhotonImage(flat, image.get_width(), image.get_height());
}

function resize({ bytes, orientation, photo, maxSide, maxBytes }: ResizeJob): Resized {
  const original = photon.PhotonImage.new_from_byteslice(bytes);
  const [width, height] = [original.get_width(), original.get_height()];
  const from = orientation < 5 ? `${width}×${height}` : `${height}×${width}`;
  for (let scale = Math.min(1, maxSide / Math.max(width, height)); ; scale *= 0.75) {
    const scaled = (side: number): number => Math.max(1, Math.round(side * scale));
    const image = upright(
      photon.resize(original, scaled(width), scaled(height), photon.SamplingFilter.Triangle),
      orientation,
    );
    const to = `${image.get_width()}×${image.get_height()}`;
    const png = photo ? undefined : image.get_bytes();
    if (png && png.length <= maxBytes) return { bytes: png, mediaType: 'image/png', from, to };
    const jpeg = onWhite(image).get_bytes_jpeg(JPEG_QUALITY);
    if (jpeg.length <= maxBytes) return { bytes: jpeg, mediaType: 'image/jpeg', from, to };
  }
}

try {
  parentPort?.postMessage(resize(workerData));
} catch (error) {
  // The decoder traps on a damaged file.
  if (!(error instanceof Error && error.name === 'RuntimeError')) throw error;
  parentPort?.postMessage(undefined);
}
