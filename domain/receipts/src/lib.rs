//! From an image in a message to the fields that a capability declares.
//!
//! [`Image::admit`] judges the header. OCR, which is not here, reads the image more than once, and
//! the readings make a [`Document`]. A value comes out of it only if the readings, their
//! confidence and the document's own arithmetic back it: a question is better than a wrong total.
//!
//! Invariant: an image and its text can be neither serialised nor printed with `Debug`.

mod admission;
mod amounts;
mod ballot;
mod codes;
mod currency;
mod dates;
mod extract;
mod field;
mod figures;
mod kind;
mod label;
mod page;
mod party;
mod total;

#[cfg(test)]
mod tests;

pub use admission::{Format, Image, ImageError, MAX_BYTES, MAX_PIXELS};
pub use extract::{Document, declared_only};
pub use page::{Line, Page, Word};
