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
mod date_order;
mod dates;
mod extract;
mod field;
mod figures;
mod finding;
mod grouping;
mod kind;
mod label;
mod money;
mod page;
mod party;
mod sign;
mod total;
mod typed;

#[cfg(test)]
mod tests;

pub use admission::{Format, Image, ImageError, MAX_BYTES, MAX_PIXELS};
pub use extract::Document;
pub use finding::Extraction;
pub use page::{Line, Page, Word};
pub use typed::declared_only;
