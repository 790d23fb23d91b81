//! Turns a photo of a document into words.
//!
//! Invariants: pixels and words stay in memory and in pipes, and no error quotes them. All the work
//! runs at a low priority, off the async threads, behind a queue that refuses when it is full.

mod background;
mod contrast;
mod decode;
mod outline;
mod sheet;
mod tesseract;
mod tsv;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use forgium_domain::image::{Document, Image};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use background::Worker;
use sheet::{Sheet, Style};
use tesseract::{Layout, Reading};

/// Two readings that differ in size, weight, language and layout seldom make the same mistake.
const READINGS: [(Style, Reading); 2] = [
    (
        Style {
            line_height: 24.0,
            softness: 1.0,
            boldness: 1.0,
        },
        Reading {
            languages: "spa+eng",
            layout: Layout::Block,
        },
    ),
    (
        Style {
            line_height: 26.0,
            softness: 0.8,
            boldness: 1.1,
        },
        Reading {
            languages: "spa",
            layout: Layout::Column,
        },
    ),
];

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Images that are worked on at once, each on one thread.
    pub workers: usize,
    /// Images that may wait their turn.
    pub waiting: usize,
    /// For waiting and reading together.
    pub deadline: Duration,
}

impl Default for Limits {
    /// Leaves at least half of the cores to text turns.
    fn default() -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let workers = (cores / 2).clamp(1, 4);
        Self {
            workers,
            waiting: 8 * workers,
            deadline: Duration::from_secs(30),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("too many images are waiting to be read")]
pub struct Busy;

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("the image could not be decoded")]
    Undecodable,
    #[error("the image was not read before the deadline")]
    Late,
    #[error("OCR could not run; it needs `tesseract` with the `spa` and `eng` languages: {0}")]
    Tesseract(#[from] io::Error),
}

pub struct Ocr {
    places: Arc<Semaphore>,
    workers: Arc<Semaphore>,
    deadline: Duration,
}

impl Ocr {
    pub fn new(limits: Limits) -> Self {
        Self {
            places: Arc::new(Semaphore::new(limits.workers + limits.waiting)),
            workers: Arc::new(Semaphore::new(limits.workers)),
            deadline: limits.deadline,
        }
    }

    /// Gives the image a place in the queue, or refuses at once.
    pub fn enqueue(&self, image: Image) -> Result<Job, Busy> {
        let place = Arc::clone(&self.places)
            .try_acquire_owned()
            .map_err(|_| Busy)?;
        Ok(Job {
            image,
            _place: place,
            workers: Arc::clone(&self.workers),
            deadline: self.deadline,
        })
    }
}

/// An image with a place in the queue. Dropping it frees the place and stops Tesseract.
pub struct Job {
    image: Image,
    _place: OwnedSemaphorePermit,
    workers: Arc<Semaphore>,
    deadline: Duration,
}

impl Job {
    /// An image without text gives a document without any.
    pub async fn read(self) -> Result<Document, Unreadable> {
        self.work(async |worker, image| {
            let renditions = worker.run(move || renditions(&image)).await?;
            let mut tables = Vec::new();
            for (rendition, (_, reading)) in renditions.into_iter().zip(READINGS) {
                tables.push(tesseract::read(rendition, reading).await?);
            }
            let pages = tables.into_iter().map(|table| tsv::page(&table));
            worker
                .run(move || Some(Document::new(pages.collect())))
                .await
        })
        .await
    }

    /// An upright JPEG of a size that vision models take, without the photo's metadata.
    pub async fn for_vision_model(self) -> Result<Vec<u8>, Unreadable> {
        self.work(async |worker, image| worker.run(move || decode::small_jpeg(&image)).await)
            .await
    }

    async fn work<T, F>(self, task: impl FnOnce(Worker, Image) -> F) -> Result<T, Unreadable>
    where
        F: Future<Output = Result<T, Unreadable>>,
    {
        let in_turn = async { task(Worker::wait_for(self.workers).await, self.image).await };
        let finished = tokio::time::timeout(self.deadline, in_turn).await;
        finished.unwrap_or(Err(Unreadable::Late))
    }
}

fn renditions(image: &Image) -> Option<Vec<Vec<u8>>> {
    let sheet = Sheet::prepare(decode::upright_grey(image)?);
    let render = |sheet: Sheet| READINGS.map(|(style, _)| sheet.render(style)).into();
    Some(sheet.map(render).unwrap_or_default())
}
