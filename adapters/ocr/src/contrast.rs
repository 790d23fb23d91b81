//! Black ink on white paper, whatever the lighting, the fading or the colour scheme.

use image::imageops::{self, FilterType};
use image::{GrayImage, Luma};

use crate::outline::Outline;

/// How many patches span the shorter side. A patch is wider than any stroke, and narrower than a
/// shadow.
const PATCHES_ACROSS: u32 = 24;
const MIN_PATCH: u32 = 16;
/// Marks that are fainter than this share of the paper's brightness are grain, not ink.
const MIN_INK: f32 = 0.2;

/// The brightness of one patch, at three ranks.
#[derive(Clone, Copy)]
struct Tones {
    dark: u8,
    middle: u8,
    light: u8,
}

pub fn even_out(mut image: GrayImage) -> GrayImage {
    let outline = Outline::of(&image);
    let mut patches = Patches::of(&image, &outline);
    if patches.have_light_ink() {
        imageops::invert(&mut image);
        patches = Patches::of(&image, &outline);
    }
    let paper = imageops::resize(
        &patches.paper(),
        image.width(),
        image.height(),
        FilterType::Triangle,
    );
    let ink = patches.ink_depth().max(MIN_INK);
    for ((x, y, Luma([grey])), &paper) in image.enumerate_pixels_mut().zip(paper.iter()) {
        let depth = if outline.contains(x, y) {
            depth(*grey, paper)
        } else {
            0.0
        };
        *grey = (255.0 * (1.0 - depth / ink)) as u8;
    }
    image
}

/// How much darker than its paper a grey is, from 0 to 1.
fn depth(grey: u8, paper: u8) -> f32 {
    1.0 - f32::from(grey) / f32::from(paper.max(1))
}

struct Patches {
    columns: u32,
    /// Row by row. A patch that is off the paper has none.
    tones: Vec<Option<Tones>>,
}

impl Patches {
    fn of(image: &GrayImage, outline: &Outline) -> Self {
        let (width, height) = image.dimensions();
        let side = (width.min(height) / PATCHES_ACROSS).max(MIN_PATCH);
        let (columns, rows) = (width.div_ceil(side), height.div_ceil(side));
        let share = |index: u32, parts: u32, length: u32| {
            let edge = |index| (u64::from(index) * u64::from(length) / u64::from(parts)) as u32;
            edge(index)..edge(index + 1)
        };
        let tones_at = |at: u32| {
            let across = share(at % columns, columns, width);
            let places =
                share(at / columns, rows, height).flat_map(|y| across.clone().map(move |x| (x, y)));
            let on_paper = places.filter(|&(x, y)| outline.contains(x, y));
            let mut greys: Vec<u8> = on_paper.map(|place| image[place][0]).collect();
            (!greys.is_empty()).then(|| Tones {
                dark: percentile(&mut greys, 2),
                middle: percentile(&mut greys, 50),
                light: percentile(&mut greys, 95),
            })
        };
        Self {
            columns,
            tones: (0..columns * rows).map(tones_at).collect(),
        }
    }

    fn on_paper(&self) -> impl Iterator<Item = &Tones> {
        self.tones.iter().flatten()
    }

    /// Ink covers less than paper does, so it is the tone that is further from the middle.
    fn have_light_ink(&self) -> bool {
        let lean = |tones: &Tones| {
            i64::from(tones.light - tones.middle) - i64::from(tones.middle - tones.dark)
        };
        self.on_paper().map(lean).sum::<i64>() > 0
    }

    /// The depth of the usual ink.
    fn ink_depth(&self) -> f32 {
        let depths = self.on_paper().map(|tones| depth(tones.dark, tones.light));
        let inked = depths.filter(|&depth| depth > MIN_INK / 2.0);
        let mut percents: Vec<u8> = inked.map(|depth| (100.0 * depth) as u8).collect();
        f32::from(percentile(&mut percents, 50)) / 100.0
    }

    /// The image as it would be with nothing printed on it, at one pixel a patch.
    fn paper(&self) -> GrayImage {
        let mut lights: Vec<u8> = self.on_paper().map(|tones| tones.light).collect();
        // Anything brighter beyond the edge would make the paper beside it look like ink.
        let beyond = percentile(&mut lights, 10);
        GrayImage::from_fn(
            self.columns,
            self.tones.len() as u32 / self.columns,
            |column, row| {
                let tones = self.tones[(row * self.columns + column) as usize];
                Luma([tones.map_or(beyond, |tones| tones.light)])
            },
        )
    }
}

pub fn percentile<T: Copy + Default + Ord>(values: &mut [T], rank: usize) -> T {
    if values.is_empty() {
        return T::default();
    }
    *values.select_nth_unstable(values.len() * rank / 100).1
}
