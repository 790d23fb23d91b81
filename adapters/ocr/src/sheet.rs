//! A document made ready for Tesseract: level, and with its letters at a chosen size.

use image::GrayImage;
use image::imageops::{self, FilterType};

use crate::contrast::{self, percentile};

const INK_BELOW: u8 = 140;
const MAX_TILT_DEGREES: i16 = 20;
const STEPS_A_DEGREE: i16 = 4;
/// This many edges are enough to find the tilt.
const MAX_SAMPLES: usize = 20_000;
/// Lines are measured in upright strips, so that columns need not line up with each other.
const STRIPS: u32 = 10;
/// Anything lower is a rule or a speck.
const MIN_LINE_HEIGHT: u32 = 7;
/// Bounds Tesseract's time and memory.
const MAX_RENDERED_PIXELS: f32 = 9e6;
const MAX_RENDERED_SIDE: f32 = 16_000.0;

#[derive(Clone, Copy)]
pub struct Style {
    /// The height of a usual line of text, in pixels.
    pub line_height: f32,
    /// A blur of this many pixels joins the dots of a thermal or dot-matrix printer.
    pub softness: f32,
    /// Multiplies the darkness of the ink.
    pub boldness: f32,
}

pub struct Sheet {
    image: GrayImage,
    line_height: u32,
}

impl Sheet {
    /// `None` if nothing on it looks like a line of text.
    pub fn prepare(photo: GrayImage) -> Option<Self> {
        let image = levelled(contrast::even_out(photo));
        let line_height = line_height(&image)?;
        Some(Self {
            image: without_blanks(&image, line_height)?,
            line_height,
        })
    }

    /// A binary PGM file.
    pub fn render(&self, style: Style) -> Vec<u8> {
        let (width, height) = (self.image.width() as f32, self.image.height() as f32);
        let scale = (style.line_height / self.line_height as f32)
            .min((MAX_RENDERED_PIXELS / (width * height)).sqrt())
            .min(MAX_RENDERED_SIDE / width.max(height));
        let [width, height] = [width, height].map(|side| (side * scale).max(1.0) as u32);
        let sized = imageops::resize(&self.image, width, height, FilterType::CatmullRom);
        let mut file = format!("P5 {width} {height} 255\n").into_bytes();
        let embolden = |grey: &u8| 255 - (f32::from(255 - grey) * style.boldness) as u8;
        file.extend(imageops::blur(&sized, style.softness).iter().map(embolden));
        file
    }
}

/// Whether a stroke begins at this pixel. Text has many such edges; shadows and borders have few.
fn is_edge(image: &GrayImage, x: u32, y: u32) -> bool {
    x > 0 && image[(x, y)][0] < INK_BELOW && image[(x - 1, y)][0] >= INK_BELOW
}

fn levelled(image: GrayImage) -> GrayImage {
    let tilt = tilt(&image);
    // Tesseract follows a slight slope itself, and turning blurs.
    if tilt.abs() < 0.6_f32.to_radians() {
        return image;
    }
    let (sin, cos) = tilt.sin_cos();
    let (width, height) = (image.width() as f32, image.height() as f32);
    let (new_width, new_height) = (
        width * cos + height * sin.abs(),
        height * cos + width * sin.abs(),
    );
    // Only a sliver grows this much by turning.
    if new_width * new_height > 3.0 * width * height {
        return image;
    }
    GrayImage::from_fn(new_width as u32, new_height as u32, |x, y| {
        let (x, y) = (x as f32 - new_width / 2.0, y as f32 - new_height / 2.0);
        let (from_x, from_y) = (
            x * cos - y * sin + width / 2.0,
            x * sin + y * cos + height / 2.0,
        );
        imageops::interpolate_bilinear(&image, from_x, from_y).unwrap_or([u8::MAX].into())
    })
}

/// The angle, in radians, along which the edges bunch most tightly into lines.
fn tilt(image: &GrayImage) -> f32 {
    let edges = || {
        image
            .enumerate_pixels()
            .filter(|&(x, y, _)| is_edge(image, x, y))
    };
    let step = edges().count() / MAX_SAMPLES + 1;
    let samples: Vec<_> = edges()
        .step_by(step)
        .map(|(x, y, _)| (x as f32, y as f32))
        .collect();
    let bunching = |angle: f32| {
        let (sin, cos) = angle.sin_cos();
        let mut rows = vec![0_u64; (image.height() + 2 * image.width()) as usize];
        for (x, y) in &samples {
            rows[(y * cos - x * sin + image.width() as f32) as usize / 2] += 1;
        }
        rows.iter().map(|count| count * count).sum::<u64>()
    };
    let radians = |step: i16| (f32::from(step) / f32::from(STEPS_A_DEGREE)).to_radians();
    let steps = MAX_TILT_DEGREES * STEPS_A_DEGREE;
    let best = (-steps..=steps).max_by_key(|&step| (bunching(radians(step)), -step.abs()));
    best.map_or(0.0, radians)
}

/// Drops the margins and the wide gaps between lines, which cost time and say nothing.
fn without_blanks(image: &GrayImage, margin: u32) -> Option<GrayImage> {
    let (width, height) = image.dimensions();
    let mut is_kept = vec![false; height as usize];
    let (mut left, mut right) = (width, 0);
    for y in 0..height {
        let edges: Vec<u32> = (0..width).filter(|&x| is_edge(image, x, y)).collect();
        // The sides of a box make fewer edges than a word does.
        if let [first, _, _, .., last] = edges[..] {
            (left, right) = (left.min(first), right.max(last));
            is_kept[y.saturating_sub(margin) as usize..height.min(y + margin) as usize].fill(true);
        }
    }
    let across = left.saturating_sub(margin) as usize..width.min(right + 2 * margin) as usize;
    let kept = image
        .chunks(width as usize)
        .zip(is_kept)
        .filter(|(_, is_kept)| *is_kept);
    let rows: Vec<&[u8]> = kept.map(|(row, _)| &row[across.clone()]).collect();
    GrayImage::from_raw(across.len() as u32, rows.len() as u32, rows.concat())
        .filter(|_| !rows.is_empty())
}

/// The usual height of a run of rows that cross several strokes.
fn line_height(image: &GrayImage) -> Option<u32> {
    let strip = image.width().div_ceil(STRIPS);
    let mut heights = Vec::new();
    for left in (0..image.width()).step_by(strip as usize) {
        let across = left..(left + strip).min(image.width());
        let is_text = |y| across.clone().filter(|&x| is_edge(image, x, y)).count() >= 2;
        let rows: Vec<bool> = (0..image.height()).map(is_text).collect();
        let runs = rows.split(|is_text| !is_text).map(|run| run.len() as u32);
        heights.extend(runs.filter(|&height| height >= MIN_LINE_HEIGHT));
    }
    (!heights.is_empty()).then(|| percentile(&mut heights, 60))
}
