//! Turns a photo of a document into words.
//!
//! Invariants: pixels and words stay in memory and in pipes, and no error quotes them. All the work
//! runs at a low priority, off the async threads, behind a queue that refuses when it is full.

mod background;
mod contrast;
mod decode;
mod outline;
mod queue;
mod reading;
mod sheet;
mod tesseract;
mod tsv;

use std::num::NonZeroUsize;
use std::time::Duration;
use std::{io, thread};

use forgium_core::id::AccountId;
use forgium_receipts::{Document, Image};

use background::Worker;
use queue::{Place, Queue};
use reading::Reader;
pub use tesseract::missing_languages;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Images that are worked on at once.
    pub workers: usize,
    /// Images that may be waiting or worked on. One account can take half.
    pub places: usize,
    /// The time allowed for waiting and reading together.
    pub deadline: Duration,
}

impl Default for Limits {
    /// A backlog of images leaves at least half of the cores to text turns.
    fn default() -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let workers = (cores / 2).clamp(1, 4);
        Self {
            workers,
            places: 18 * workers,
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
    queue: Queue,
    deadline: Duration,
}

impl Ocr {
    pub fn new(limits: Limits) -> Self {
        Self {
            queue: Queue::new(limits),
            deadline: limits.deadline,
        }
    }

    /// Gives the image a place in the queue, or refuses at once.
    pub fn enqueue(&self, account: AccountId, image: Image) -> Result<Job, Busy> {
        Ok(Job {
            image,
            place: self.queue.join(account)?,
            deadline: self.deadline,
        })
    }
}

/// An image with a place in the queue. Dropping it frees the place and stops Tesseract.
pub struct Job {
    image: Image,
    place: Place,
    deadline: Duration,
}

impl Job {
    /// An image without text gives a document without any.
    pub async fn read(self) -> Result<Document, Unreadable> {
        // An image that found the queue empty runs two passes at once, on a second core.
        let passes_at_once = if self.place.found_queue_empty { 2 } else { 1 };
        self.work(async move |worker, image| {
            let reader = Reader {
                worker,
                passes_at_once,
            };
            reader.read(image).await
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
        let in_turn = self.place.in_turn(|worker| task(worker, self.image));
        let finished = tokio::time::timeout(self.deadline, in_turn).await;
        finished.unwrap_or(Err(Unreadable::Late))
    }
}
