//! An image's header, and the text that is read from it.

use base64::prelude::{BASE64_STANDARD, Engine};
use forgium_core::schema::Validator;
use forgium_receipts::{Document, Image, Line, Page, Word};
use serde_json::{Value, json};

use crate::fixtures::turn;

/// The input is tried as base64, and the file that it decodes to must get the same verdict.
pub fn admission(input: &[u8]) {
    let admit = |encoded: &str| Image::admit(&json!({"base64": encoded}));
    let file = match admit(&String::from_utf8_lossy(input)) {
        Ok(image) => image.bytes().to_vec(),
        Err(_) => input.to_vec(),
    };
    if let Ok(image) = Image::from_bytes(file.clone()) {
        let sent = admit(&BASE64_STANDARD.encode(&file)).unwrap();
        assert_eq!((sent.format(), sent.bytes()), (image.format(), &file[..]));
    }
}

/// Two readings, with a blank line between them or else the same. The fields fit their schema.
pub fn extractor(text: &str) {
    let (first, second) = text.split_once("\n\n").unwrap_or((text, text));
    let document = Document::new(vec![page(first), page(second)]);
    let short = json!({"type": "string", "maxLength": 40});
    let schema = json!({"type": "object", "additionalProperties": false, "properties": {
        "total": {"type": "number"}, "subtotal": {"type": "number"}, "tax": {"type": "number"},
        "date": {"type": "string", "format": "date"}, "due_date": short, "currency": short,
        "merchant_name": short, "payer_name": short, "invoice_number": short, "cuit": short,
        "cbu": short, "alias": short, "concepto": short, "mesa": {"type": "integer"},
    }});
    let reader = turn(&Default::default(), "").reader();
    let fields = Value::Object(document.extract(&schema, reader).values);
    Validator::for_input(&schema)
        .unwrap()
        .validate(&fields)
        .unwrap();
}

/// As if printed in a fixed-width font.
fn page(text: &str) -> Page {
    let line = |text: &str| {
        let mut edge = 0;
        let words = text.split(char::is_whitespace).filter_map(|text| {
            let across = edge..edge + 10 * text.len() as u32;
            edge = across.end + 10;
            (!text.is_empty()).then(|| Word {
                text: text.into(),
                confidence: 0.95,
                across,
                height: 20,
            })
        });
        Line::new(words.collect())
    };
    Page {
        lines: text.lines().map(line).collect(),
    }
}
