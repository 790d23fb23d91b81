//! Tesseract, on a small image that is built in.

use forgium_ocr::{Job, Limits, Ocr, missing_languages};
use forgium_receipts::Image;
use forgium_store::fresh_id;

use super::{Check, ORDER_NUMBER};

pub const NAME: &str = "OCR";
const ADVICE: &str = "to read images, install Tesseract with its spa and eng languages (on Debian, \
    tesseract-ocr-spa and tesseract-ocr-eng), or set FORGIUM_VISION_MODEL";

/// An image that shows [`ORDER_NUMBER`].
pub fn sample() -> Job {
    let image = Image::from_bytes(include_bytes!("sample.png").to_vec());
    let image = image.expect("the sample is a small PNG");
    let job = Ocr::new(Limits::default()).enqueue(fresh_id(), image);
    job.expect("a new queue has room")
}

/// Only images need it, so a fault is a warning.
pub async fn check() -> Check {
    match read_sample().await {
        Ok(()) => Check::ok(NAME, "Tesseract read a sample image"),
        Err(detail) => Check::warning(NAME, detail).advise(ADVICE),
    }
}

async fn read_sample() -> Result<(), String> {
    let listing = tokio::time::timeout(Limits::default().deadline, missing_languages());
    let missing = listing.await.map_err(|_| "`tesseract` gave no answer")?;
    let missing = missing.map_err(|error| format!("cannot run `tesseract`: {error}"))?;
    if !missing.is_empty() {
        return Err(format!("Tesseract lacks {}", missing.join(" and ")));
    }
    let document = sample().read().await.map_err(|error| error.to_string())?;
    match document.text().contains(ORDER_NUMBER) {
        true => Ok(()),
        false => Err("Tesseract misread a sample image".into()),
    }
}
