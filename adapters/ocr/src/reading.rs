//! How often, and which way up, Tesseract reads a photo.

use std::sync::Arc;

use forgium_receipts::{Document, Image};
use futures_util::{StreamExt, TryStreamExt, stream};
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage};

use crate::background::Worker;
use crate::sheet::{Sheet, Style};
use crate::tesseract::{self, Layout, Options};
use crate::tsv::{self, Legibility};
use crate::{Unreadable, decode};

struct Pass(Style, Options);

/// Passes that differ in size, weight, language and layout seldom make the same mistake.
static PASSES: [Pass; 3] = [
    Pass(
        Style {
            line_height: 24.0,
            softness: 1.0,
            boldness: 1.0,
        },
        Options {
            languages: "spa+eng",
            layout: Layout::Block,
        },
    ),
    Pass(
        Style {
            line_height: 26.0,
            softness: 0.8,
            boldness: 1.1,
        },
        Options {
            languages: "spa",
            layout: Layout::Column,
        },
    ),
    Pass(
        Style {
            line_height: 31.0,
            softness: 1.2,
            boldness: 1.2,
        },
        Options {
            languages: "eng",
            layout: Layout::Block,
        },
    ),
];
/// Every document gets this many passes. The rest are for one that these leave unsettled.
const USUAL_PASSES: usize = 2;

/// The ways to turn a photo that is not legible as it came, the likeliest first.
const ROTATIONS: [Orientation; 3] = [
    Orientation::Rotate90,
    Orientation::Rotate270,
    Orientation::Rotate180,
];

/// Reads one image.
pub struct Reader {
    pub worker: Worker,
    pub passes_at_once: usize,
}

/// The photo one way up, with Tesseract's table of words from each pass so far.
struct Attempt {
    /// A photo with nothing like a line of text has no sheet.
    sheet: Option<Arc<Sheet>>,
    tables: Vec<String>,
}

impl Attempt {
    fn legibility(&self) -> Legibility {
        let first = self.tables.first();
        first.map(|table| Legibility::of(table)).unwrap_or_default()
    }
}

impl Reader {
    pub async fn read(&self, image: Image) -> Result<Document, Unreadable> {
        let decoded = self.worker.run(move || decode::upright_grey(&image));
        let mut attempt = self.right_way_up(Arc::new(decoded.await?)).await?;
        self.read_up_to(USUAL_PASSES, &mut attempt).await?;
        let (document, needs_more) = self.document(&attempt).await?;
        if !needs_more {
            return Ok(document);
        }
        self.read_up_to(PASSES.len(), &mut attempt).await?;
        Ok(self.document(&attempt).await?.0)
    }

    /// A camera that points down at a table cannot tell which way is up, so EXIF may not either.
    async fn right_way_up(&self, photo: Arc<GrayImage>) -> Result<Attempt, Unreadable> {
        let mut best = self.turned(&photo, Orientation::NoTransforms).await?;
        self.read_up_to(self.passes_at_once, &mut best).await?;
        for rotation in ROTATIONS {
            if best.legibility().is_good() {
                break;
            }
            let mut other = self.turned(&photo, rotation).await?;
            self.read_up_to(1, &mut other).await?;
            if other.legibility().clear_letters > best.legibility().clear_letters {
                best = other;
            }
        }
        Ok(best)
    }

    async fn turned(
        &self,
        photo: &Arc<GrayImage>,
        rotation: Orientation,
    ) -> Result<Attempt, Unreadable> {
        let photo = Arc::clone(photo);
        let prepare = move || {
            let mut turned = DynamicImage::from(GrayImage::clone(&photo));
            turned.apply_orientation(rotation);
            Some(Sheet::prepare(turned.into_luma8()).map(Arc::new))
        };
        Ok(Attempt {
            sheet: self.worker.run(prepare).await?,
            tables: Vec::new(),
        })
    }

    /// Runs those of the first `count` passes that the attempt has not had.
    async fn read_up_to(&self, count: usize, attempt: &mut Attempt) -> Result<(), Unreadable> {
        let Some(sheet) = attempt.sheet.clone() else {
            return Ok(());
        };
        let passes = &PASSES[attempt.tables.len().min(count)..count];
        let render = move || Some(Vec::from_iter(passes.iter().map(|it| sheet.render(it.0))));
        let renditions = self.worker.run(render).await?.into_iter().zip(passes);
        let runs: Vec<_> = renditions
            .map(|(pgm, Pass(_, options))| tesseract::read(pgm, *options))
            .collect();
        let running = stream::iter(runs).buffered(self.passes_at_once);
        let tables: Vec<_> = running.try_collect().await?;
        attempt.tables.extend(tables);
        Ok(())
    }

    /// The document that the passes so far make, and whether it needs another.
    async fn document(&self, attempt: &Attempt) -> Result<(Document, bool), Unreadable> {
        let tables = attempt.tables.clone();
        let assemble = move || {
            let document = Document::new(tables.iter().map(|it| tsv::page(it)).collect());
            let needs_more = document.needs_another_reading();
            Some((document, needs_more))
        };
        self.worker.run(assemble).await
    }
}
