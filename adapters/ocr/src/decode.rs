//! An admitted file as upright grey pixels, no more of them than reading needs.

use std::io::Cursor;

use forgium_receipts::{Format, Image, MAX_PIXELS};
use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, JpegScale};

/// An A4 page at 300 dots an inch.
const WORKING_PIXELS: u64 = 9_000_000;
/// Vision models shrink anything larger themselves.
const MODEL_PIXELS: u64 = 2_500_000;
/// The largest image, at four bytes a pixel.
const MAX_DECODED_BYTES: u64 = MAX_PIXELS * 4;

pub fn upright_grey(image: &Image) -> Option<GrayImage> {
    let (decoded, orientation) = match image.format() {
        Format::Jpeg => reduced_jpeg(image.bytes()),
        Format::Png => whole(image.bytes(), ImageFormat::Png),
        Format::WebP => whole(image.bytes(), ImageFormat::WebP),
    }?;
    let mut working = at_most(decoded, WORKING_PIXELS);
    working.apply_orientation(orientation);
    Some(on_white(working))
}

pub fn small_jpeg(image: &Image) -> Option<Vec<u8>> {
    let small = at_most(upright_grey(image)?.into(), MODEL_PIXELS);
    let mut file = Vec::new();
    small
        .write_with_encoder(JpegEncoder::new_with_quality(&mut file, 90))
        .ok()?;
    Some(file)
}

fn at_most(image: DynamicImage, pixels: u64) -> DynamicImage {
    let (width, height) = (f64::from(image.width()), f64::from(image.height()));
    let scale = (pixels as f64 / (width * height)).sqrt();
    if scale >= 1.0 {
        return image;
    }
    let scaled = |side: f64| (side * scale).max(1.0) as u32;
    image.thumbnail_exact(scaled(width), scaled(height))
}

/// A JPEG can be shrunk as it is decoded, so a phone's photo is never in memory at full size.
fn reduced_jpeg(bytes: &[u8]) -> Option<(DynamicImage, Orientation)> {
    let options = DecoderOptions::default()
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().ok()?;
    let (width, height) = decoder.dimensions()?;
    let scale = match (width * height) as u64 {
        0..=WORKING_PIXELS => None,
        pixels if pixels <= 4 * WORKING_PIXELS => Some(JpegScale::Half),
        pixels if pixels <= MAX_PIXELS => Some(JpegScale::ThreeEighths),
        _ => return None,
    };
    decoder.set_options(options.jpeg_set_scale(scale));
    let orientation = decoder
        .exif()
        .and_then(|exif| Orientation::from_exif_chunk(exif));
    let pixels = decoder.decode().ok()?;
    let (width, height) = decoder.output_dimensions()?;
    let colour = RgbImage::from_raw(width as u32, height as u32, pixels)?;
    Some((
        colour.into(),
        orientation.unwrap_or(Orientation::NoTransforms),
    ))
}

fn whole(bytes: &[u8], format: ImageFormat) -> Option<(DynamicImage, Orientation)> {
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format)
        .into_decoder()
        .ok()?;
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return None;
    }
    let orientation = decoder.orientation().ok()?;
    Some((DynamicImage::from_decoder(decoder).ok()?, orientation))
}

/// Transparent pixels are usually stored as black, the colour of the text on them.
fn on_white(image: DynamicImage) -> GrayImage {
    if !image.color().has_alpha() {
        return image.into_luma8();
    }
    let layer = image.into_luma_alpha8();
    GrayImage::from_fn(layer.width(), layer.height(), |x, y| {
        let [grey, alpha] = layer[(x, y)].0.map(u16::from);
        [(255 - (255 - grey) * alpha / 255) as u8].into()
    })
}
