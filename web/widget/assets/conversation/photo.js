// Turns any picture that the browser can decode into an upright JPEG that is small enough to send.
// Drawing it anew also drops its metadata, such as where it was taken.

import { Problem } from "./problem.js";

/** @typedef {{ thumbnail: HTMLCanvasElement, image?: { media_type: string, base64: string } }} Photo */

export const MAX_FILE_MEGABYTES = 50;
/** A limit on the area keeps a long receipt legible. Even noise is far below the API's 10 MiB at this size. */
const MAX_PIXELS = 4_000_000;
const THUMBNAIL_PIXELS = 90_000;
const QUALITY = 0.9;

/**
 * @param {File} file
 * @returns {Promise<Photo>}
 */
export async function preparePhoto(file) {
  if (file.size > MAX_FILE_MEGABYTES * 1e6) throw new Problem("photo_too_large", `${file.size} bytes`);
  const bitmap = await createImageBitmap(file);
  try {
    const base64 = drawn(bitmap, MAX_PIXELS).toDataURL("image/jpeg", QUALITY).split(",")[1];
    if (!base64) throw new Error("The browser could not encode the picture.");
    // A canvas needs no `img-src` in the page's security policy, as a blob or data URL would.
    return { thumbnail: drawn(bitmap, THUMBNAIL_PIXELS), image: { media_type: "image/jpeg", base64 } };
  } finally {
    bitmap.close();
  }
}

/**
 * @param {ImageBitmap} bitmap
 * @param {number} maxPixels
 */
function drawn(bitmap, maxPixels) {
  const scale = Math.min(1, Math.sqrt(maxPixels / (bitmap.width * bitmap.height)));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.floor(side * scale)));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d");
  if (!context) throw new Error("The browser gave no canvas.");
  // JPEG has no transparency, and would make it black.
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  return canvas;
}
