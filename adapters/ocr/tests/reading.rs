//! Real Tesseract, on the synthetic documents in `tests/images`.

use std::io::Cursor;
use std::time::Duration;

use forgium_core::capability::{DocumentKind, Reader};
use forgium_ocr::{Busy, Job, Limits, Ocr, Unreadable};
use forgium_receipts::{Document, Image};
use forgium_text::Language;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat, RgbaImage, imageops};
use serde_json::{Value, json};

const INVOICE: &[u8] = include_bytes!("../../../tests/images/invoice.png");
const RECEIPT: &[u8] = include_bytes!("../../../tests/images/receipt.png");
const TRANSFER: &[u8] = include_bytes!("../../../tests/images/transfer.png");

const PATIENT: Limits = Limits {
    workers: 1,
    places: 1,
    deadline: Duration::from_secs(300),
};

fn enqueue(ocr: &Ocr, file: &[u8]) -> Result<Job, Busy> {
    let account = "acc_00000000000000000000000000000001".parse().unwrap();
    ocr.enqueue(account, Image::from_bytes(file.to_vec()).unwrap())
}

async fn read(file: &[u8]) -> Result<Document, Unreadable> {
    enqueue(&Ocr::new(PATIENT), file).unwrap().read().await
}

async fn check(file: &[u8], kind: DocumentKind, expected: Value) {
    let document = read(file).await.unwrap();
    let fields = expected.as_object().unwrap().iter().map(|(name, value)| {
        (
            name,
            json!({"type": if value.is_number() { "number" } else { "string" }}),
        )
    });
    let schema = json!({"properties": fields.collect::<Value>()});
    let reader = Reader {
        locale: Language::Es.into(),
        now: "2026-10-01T00:00:00Z".parse().unwrap(),
    };
    let found = document.extract(&schema, reader).values;
    assert_eq!((document.kinds(), json!(found)), (&[kind][..], expected));
}

async fn check_receipt(file: &[u8]) {
    let expected = json!({"supplier": "Harbour Tools Ltd", "date": "2026-03-03", "total": 1440});
    check(file, DocumentKind::Receipt, expected).await;
}

fn grey(file: &[u8]) -> GrayImage {
    image::load_from_memory(file).unwrap().into_luma8()
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// The receipt as a phone would take it: askew on a grained table, lit from one side, and stored
/// lying down with an EXIF note to turn it.
fn photo() -> Vec<u8> {
    const TURN_CLOCKWISE: &[u8] =
        b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let receipt = grey(RECEIPT);
    let (sin, cos) = 7_f32.to_radians().sin_cos();
    let scene = GrayImage::from_fn(1000, 1100, |x, y| {
        let (across, down) = (x as f32 - 230.0, y as f32 - 180.0);
        let on_paper = (across * cos + down * sin, down * cos - across * sin);
        let paper = imageops::interpolate_bilinear(&receipt, on_paper.0, on_paper.1);
        let table = 50 + (x / 5 * 37 + y / 30 * 11) % 45;
        let grey = paper.map_or(table, |pixel| pixel[0].into());
        [(grey * (1500 + x) / 2500) as u8].into()
    });
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(TURN_CLOCKWISE.to_vec()).unwrap();
    DynamicImage::from(scene)
        .rotate270()
        .write_with_encoder(encoder)
        .unwrap();
    file
}

#[tokio::test]
async fn a_spanish_invoice_is_read() {
    let expected = json!({
        "proveedor": "Ferretería El Ñandú S.R.L.", "cuit": "30-71234567-1",
        "numero": "0003-00001274", "fecha": "2026-09-02", "vencimiento": "2026-10-02",
        "iva": 7810, "total": 45000.5, "moneda": "ARS",
    });
    check(INVOICE, DocumentKind::Invoice, expected).await;
}

#[tokio::test]
async fn a_dark_screenshot_of_a_transfer_is_read() {
    let expected = json!({
        "amount": 128500.75, "date": "2026-09-07", "sender": "Consorcio Las Acacias",
        "recipient": "Ascensores Cumbre S.A.", "cbu": "2850590940090418135201",
        "alias": "cumbre.cobros.sur", "reference": "84512397765",
    });
    check(TRANSFER, DocumentKind::BankTransferReceipt, expected).await;
}

#[tokio::test]
async fn a_crooked_photo_of_faded_print_is_read() {
    check_receipt(&photo()).await;
}

#[tokio::test]
async fn a_photo_is_read_whichever_way_up_it_lies() {
    let receipt = DynamicImage::from(grey(RECEIPT));
    for turned in [receipt.rotate90(), receipt.rotate180(), receipt.rotate270()] {
        check_receipt(&encoded(turned, ImageFormat::Png)).await;
    }
}

#[tokio::test]
async fn forty_eight_megapixels_are_read() {
    let huge = DynamicImage::from(grey(RECEIPT)).resize_exact(6600, 7300, imageops::Nearest);
    check_receipt(&encoded(huge, ImageFormat::Jpeg)).await;
}

#[tokio::test]
async fn black_text_on_a_transparent_webp_is_read() {
    let receipt = grey(RECEIPT);
    let ink = |x, y| [0, 0, 0, 2 * 235_u8.saturating_sub(receipt[(x, y)][0])].into();
    let layer = RgbaImage::from_fn(receipt.width(), receipt.height(), ink);
    check_receipt(&encoded(layer, ImageFormat::WebP)).await;
}

#[tokio::test]
async fn a_blank_image_of_any_shape_has_no_text() {
    for (width, height) in [(1, 1), (1, 60_000), (60_000, 1), (300, 300)] {
        let blank = encoded(GrayImage::new(width, height), ImageFormat::Png);
        assert_eq!(read(&blank).await.unwrap().text(), "");
    }
}

#[tokio::test]
async fn a_vision_model_gets_the_photo_upright_and_without_its_metadata() {
    let job = enqueue(&Ocr::new(PATIENT), &photo()).unwrap();
    let jpeg = job.for_vision_model().await.unwrap();
    assert_eq!(grey(&jpeg).dimensions(), (1000, 1100));
    assert!(!jpeg.windows(4).any(|bytes| bytes == b"Exif"));
}

#[tokio::test]
async fn a_file_that_is_cut_short_is_undecodable() {
    assert!(matches!(
        read(&INVOICE[..2000]).await,
        Err(Unreadable::Undecodable)
    ));
}

#[tokio::test]
async fn reading_stops_at_the_deadline() {
    let ocr = Ocr::new(Limits {
        deadline: Duration::ZERO,
        ..PATIENT
    });
    let job = enqueue(&ocr, INVOICE).unwrap();
    assert!(matches!(job.read().await, Err(Unreadable::Late)));
}

#[test]
fn a_full_queue_refuses_until_a_place_is_given_up() {
    let ocr = Ocr::new(PATIENT);
    let first = enqueue(&ocr, INVOICE).unwrap();
    assert!(enqueue(&ocr, INVOICE).is_err());
    drop(first);
    assert!(enqueue(&ocr, INVOICE).is_ok());
}
