//! Whether an attachment is an image that may be decoded, judged from its header alone.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use imagesize::{Compression, ImageType};
use serde_json::Value;

pub const MAX_BYTES: usize = 10 * 1024 * 1024;
/// The sensors that are sold as 64 megapixels have 64.2 million, so a megapixel is 2²⁰ here.
pub const MAX_PIXELS: u64 = 64 * 1024 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Jpeg,
    Png,
    WebP,
}

/// Each is worded to follow a pointer to the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    #[error("must be a single `image`, not several")]
    Several,
    #[error("must be an object with the file's bytes in `base64`")]
    Malformed,
    #[error("does not hold valid base64")]
    NotBase64,
    #[error("is corrupt: it does not begin as a JPEG, PNG or WebP file does")]
    Corrupt,
    #[error("is too large: the limit is 10 MiB")]
    TooManyBytes,
    #[error("is too large: the limit is 64 megapixels")]
    TooManyPixels,
    #[error("is {0}, which is not supported; send a JPEG, PNG or WebP image")]
    Unsupported(&'static str),
}

#[derive(Clone)]
pub struct Image {
    format: Format,
    bytes: Vec<u8>,
}

impl Image {
    /// Takes a message's `image` member. Clients often get `media_type` wrong, so the file's own
    /// first bytes decide.
    pub fn admit(attachment: &Value) -> Result<Self, ImageError> {
        if attachment.as_array().is_some_and(|images| images.len() > 1) {
            return Err(ImageError::Several);
        }
        let encoded = attachment["base64"].as_str().ok_or(ImageError::Malformed)?;
        Self::from_bytes(decode(encoded)?)
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, ImageError> {
        if bytes.len() > MAX_BYTES {
            return Err(ImageError::TooManyBytes);
        }
        let format = format_of(&bytes)?;
        let size = imagesize::blob_size(&bytes).map_err(|_| ImageError::Corrupt)?;
        match (size.width as u64).saturating_mul(size.height as u64) {
            0 => Err(ImageError::Corrupt),
            1..=MAX_PIXELS => Ok(Self { format, bytes }),
            _ => Err(ImageError::TooManyPixels),
        }
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({:?}, {} bytes)", self.format, self.bytes.len())
    }
}

/// Base64, perhaps wrapped in lines or in a `data:` URL.
fn decode(encoded: &str) -> Result<Vec<u8>, ImageError> {
    let url = encoded.trim_start().strip_prefix("data:");
    let payload = url
        .and_then(|url| url.split_once(','))
        .map_or(encoded, |(_, payload)| payload);
    let unwrapped: String = payload.split_ascii_whitespace().collect();
    if unwrapped.len() > MAX_BYTES.div_ceil(3) * 4 {
        return Err(ImageError::TooManyBytes);
    }
    STANDARD_PAD_INDIFFERENT
        .decode(unwrapped)
        .map_err(|_| ImageError::NotBase64)
}

fn format_of(bytes: &[u8]) -> Result<Format, ImageError> {
    let unsupported = match (imagesize::image_type(bytes), bytes) {
        (Ok(ImageType::Jpeg), _) => return Ok(Format::Jpeg),
        (Ok(ImageType::Png), _) => return Ok(Format::Png),
        (Ok(ImageType::Webp), _) => return Ok(Format::WebP),
        (Ok(ImageType::Heif(Compression::Av1)), _) => "AVIF",
        (Ok(ImageType::Heif(_)), _) => "HEIC",
        (_, [b'%', b'P', b'D', b'F', ..]) => "PDF",
        (_, [b'G', b'I', b'F', b'8', ..]) => "GIF",
        (_, [b'I', b'I', b'*', 0, ..] | [b'M', b'M', 0, b'*', ..]) => "TIFF",
        (_, [b'B', b'M', ..]) => "BMP",
        (_, [_, _, _, _, b'f', b't', b'y', b'p', ..]) => "video or audio",
        _ => return Err(ImageError::Corrupt),
    };
    Err(ImageError::Unsupported(unsupported))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn png_header(width: u32, height: u32) -> Vec<u8> {
        let start = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".as_slice();
        [
            start,
            &width.to_be_bytes(),
            &height.to_be_bytes(),
            &[8, 0, 0, 0, 0],
        ]
        .concat()
    }

    fn admit_text(base64: &str) -> Result<Format, ImageError> {
        let attachment = json!({"media_type": "image/jpeg", "base64": base64});
        Image::admit(&attachment).map(|image| image.format())
    }

    fn admit(bytes: &[u8]) -> Result<Format, ImageError> {
        admit_text(&STANDARD_PAD_INDIFFERENT.encode(bytes))
    }

    #[test]
    fn the_bytes_decide_the_format_however_they_are_wrapped() {
        let plain = STANDARD_PAD_INDIFFERENT.encode(png_header(9248, 6936));
        let (head, tail) = plain.split_at(10);
        for text in [
            plain.clone(),
            plain.trim_end_matches('=').to_owned(),
            format!("{head}\r\n{tail}\n"),
            format!("data:image/webp;base64,{plain}"),
        ] {
            assert_eq!(admit_text(&text), Ok(Format::Png), "{text}");
        }
    }

    #[test]
    fn a_refusal_names_its_cause() {
        let heic = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic";
        assert_eq!(admit(heic), Err(ImageError::Unsupported("HEIC")));
        assert_eq!(admit(b"%PDF-1.7"), Err(ImageError::Unsupported("PDF")));
        assert_eq!(admit(b""), Err(ImageError::Corrupt));
        assert_eq!(
            admit(b"\xff\xd8\xff\xe0 and then nothing"),
            Err(ImageError::Corrupt)
        );
        assert_eq!(admit(&png_header(0, 9)), Err(ImageError::Corrupt));
        assert_eq!(
            admit(&png_header(u32::MAX, u32::MAX)),
            Err(ImageError::TooManyPixels)
        );
        assert_eq!(admit_text("¿qué?"), Err(ImageError::NotBase64));
        assert_eq!(
            Image::admit(&json!([{}, {}])).unwrap_err(),
            ImageError::Several
        );
        assert_eq!(
            Image::admit(&json!("AAAA")).unwrap_err(),
            ImageError::Malformed
        );
    }

    #[test]
    fn the_limit_counts_the_file_and_not_its_encoding() {
        let mut file = png_header(10, 10);
        file.resize(MAX_BYTES, 0);
        assert_eq!(admit(&file), Ok(Format::Png));
        file.push(0);
        assert_eq!(admit(&file), Err(ImageError::TooManyBytes));
    }
}
