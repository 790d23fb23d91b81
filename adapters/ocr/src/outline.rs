//! Where the paper lies in a photo, so that the grain of a table is not read as text.

use std::ops::Range;

use image::{GrayImage, imageops};

use crate::contrast::percentile;

/// How many cells span the shorter side.
const CELLS_ACROSS: u32 = 128;
/// A backdrop has at most this share of the paper's brightness.
const DARK_ENOUGH: f32 = 0.7;
/// Fewer bright cells in a row than this are a glint.
const MIN_RUN: usize = 3;

/// An empty span, which any other widens.
const NOTHING: Range<u32> = Range {
    start: u32::MAX,
    end: 0,
};

/// For each row of pixels, the part that is paper.
pub struct Outline(Vec<Range<u32>>);

impl Outline {
    /// All of the image, unless it shows a light sheet on something darker.
    pub fn of(image: &GrayImage) -> Self {
        Self::of_sheet(image)
            .unwrap_or_else(|| Self(vec![0..image.width(); image.height() as usize]))
    }

    pub fn contains(&self, x: u32, y: u32) -> bool {
        self.0[y as usize].contains(&x)
    }

    fn of_sheet(image: &GrayImage) -> Option<Self> {
        let (width, height) = image.dimensions();
        let side = (width.min(height) / CELLS_ACROSS).max(4);
        let cells = imageops::thumbnail(image, width.div_ceil(side), height.div_ceil(side));
        let threshold = threshold(&cells)?;
        let rows = cells.chunks(cells.width() as usize);
        let spans = without_dents(
            &rows
                .map(|row| bright_span(row, threshold))
                .collect::<Vec<_>>(),
        );
        let bright = cells.iter().filter(|&&grey| grey > threshold).count();
        let covered: usize = spans.iter().map(ExactSizeIterator::len).sum();
        let to_pixels = |y: u32| {
            let row = y as usize * spans.len() / height as usize;
            // Cells on the edge are part table, so a margin of one is left out all round.
            let near = &spans[row.saturating_sub(1)..spans.len().min(row + 2)];
            let start = near
                .iter()
                .map(|span| span.start.saturating_add(1))
                .max()
                .unwrap_or(0);
            let end = near
                .iter()
                .map(|span| span.end.saturating_sub(1))
                .min()
                .unwrap_or(0);
            let x = |cell| (u64::from(cell) * u64::from(width) / u64::from(cells.width())) as u32;
            x(start.min(end))..x(end)
        };
        // Light text on a dark screen spans a shape too, but does not fill it.
        let is_sheet = covered * 10 >= cells.len() && bright * 3 >= covered * 2;
        is_sheet.then(|| Self((0..height).map(to_pixels).collect()))
    }
}

/// The brightness that parts the paper from what the image's rim shows, if they differ.
fn threshold(cells: &GrayImage) -> Option<u8> {
    let on_rim = |x, y| x == 0 || y == 0 || x + 1 == cells.width() || y + 1 == cells.height();
    let rim = cells.enumerate_pixels().filter(|&(x, y, _)| on_rim(x, y));
    let mut rim: Vec<u8> = rim.map(|(.., grey)| grey[0]).collect();
    let backdrop = f32::from(percentile(&mut rim, 60));
    let paper = f32::from(percentile(&mut cells.to_vec(), 90));
    // Nearer to the backdrop, because a shadow on the paper is no edge.
    (backdrop < DARK_ENOUGH * paper).then_some((backdrop + 0.35 * (paper - backdrop)) as u8)
}

/// Paper has straight edges, so a row that falls short of those above and below it holds a banner or
/// dense print.
fn without_dents(spans: &[Range<u32>]) -> Vec<Range<u32>> {
    let widen = |widest: &mut Range<u32>, span: &Range<u32>| {
        *widest = widest.start.min(span.start)..widest.end.max(span.end);
        Some(widest.clone())
    };
    let from_above = spans.iter().scan(NOTHING, widen);
    let from_below: Vec<_> = spans.iter().rev().scan(NOTHING, widen).collect();
    let both = from_above.zip(from_below.iter().rev());
    both.map(|(above, below)| above.start.max(below.start)..above.end.min(below.end))
        .collect()
}

fn bright_span(row: &[u8], threshold: u8) -> Range<u32> {
    let is_bright = |run: &[u8]| run.iter().all(|&grey| grey > threshold);
    match (
        row.windows(MIN_RUN).position(is_bright),
        row.windows(MIN_RUN).rposition(is_bright),
    ) {
        (Some(first), Some(last)) => first as u32..(last + MIN_RUN) as u32,
        _ => NOTHING,
    }
}
