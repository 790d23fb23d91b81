use forgium_core::capability::DocumentKind::{BankTransferReceipt, Invoice, Receipt};
use forgium_core::capability::Reader;
use forgium_text::Locale;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;

/// A page in a fixed-width font, so that three spaces part columns.
fn page(text: &str) -> Page {
    let line = |text: &str| {
        let mut left = 0;
        let word = |text: &str| {
            let across = left..left + 10 * text.chars().count() as u32;
            left = across.end + 10;
            let word = Word {
                text: text.to_owned(),
                confidence: 0.9,
                across,
                height: 12,
            };
            (!text.is_empty()).then_some(word)
        };
        Line::new(text.trim().split(' ').filter_map(word).collect())
    };
    Page {
        lines: text.trim().lines().map(line).collect(),
    }
}

fn read_twice(text: &str) -> Document {
    Document::new(vec![page(text), page(text)])
}

fn field_of(document: &Document, name: &str, schema: Value) -> Value {
    field_for("es", document, name, schema)
}

/// Stands for a field that the user must be asked about.
const ASKED: &str = "asked";

fn reader(locale: &str) -> Reader {
    Reader {
        locale: Locale::parse(locale).unwrap(),
        now: "2026-10-01T00:00:00Z".parse().unwrap(),
    }
}

fn outcome(mut read: Extraction, name: &str) -> Value {
    match read.ambiguous.is_empty() {
        true => read.values.remove(name).unwrap_or_default(),
        false => ASKED.into(),
    }
}

fn field_for(locale: &str, document: &Document, name: &str, schema: Value) -> Value {
    let schema = json!({"type": "object", "properties": {name: schema}});
    outcome(document.extract(&schema, reader(locale)), name)
}

fn text_field(text: &str, name: &str) -> Value {
    field_of(&read_twice(text), name, json!({"type": "string"}))
}

fn total_of(document: &Document) -> Value {
    field_of(document, "total", json!({"type": "number"}))
}

const FISCAL_INVOICE: &str = "
    ORIGINAL
    FACTURA C
    Punto de Venta: 00002   Comp. Nro: 00000123
    Razón Social: GÓMEZ PEÑA LAURA   Fecha de Emisión: 05/08/2026
    CUIT: 30712345671   Inicio de Actividades: 01/02/2015
    Desde: 01/07/2026 Hasta: 31/07/2026   Fecha de Vto. para el pago: 15/08/2026
    CUIT: 33698765432   Apellido y Nombre / Razón Social: CONSORCIO LAS ACACIAS
    Forma de pago: Transferencia bancaria
    Patente: AB123CD
    Subtotal: $ 1.000,00
    IVA 21%: $ 210,00
    Importe Total: $ 1.210,00
    Fecha de Vto. de CAE: 20/08/2026";

const TRANSFER: &str = "
    Comprobante de transferencia
    7 de septiembre de 2026
    $ 45.000
    Concepto   Factura 77
    De
    Ana Ríos
    CBU 0170099220000067797370
    Para
    Ascensores Cumbre S.A.
    CBU 28505909 40090418135201
    Alias: cumbre.cobros.sur
    Número de operación
    84512397765";

#[test]
fn the_total_is_found_among_other_amounts() {
    for (text, total) in [
        ("Total $ 45.000,50", json!(45000.5)),
        ("Total 45,000.50", json!(45000.5)),
        ("Total a pagar\n$ 45.000", json!(45000)),
        (
            "Total 9.00\nTotal VAT 1.50\nTotal savings 2.00\nTotal qty 3.00",
            json!(9),
        ),
        (
            "Total excl. VAT 10.00\nTotal incl. VAT 12.00\nVAT included in total 2.00",
            json!(12),
        ),
        ("Total 12.00\nTax summary\nTotal 10.00 2.00", json!(12)),
        (
            "Total 17.22\nRounding -0.02\nCash 20.00\nChange 2.80\nPaid 17.20",
            json!(17.2),
        ),
        ("Subtotal 96. 20\nCash 100.00\nChange 3.80", json!(96.2)),
        ("Items: 3   Total 12.00", json!(12)),
        ("Transfer amount 1,200.00\nFee 3.00", json!(1200)),
        ("Amount paid $ 80.00", json!(80)),
        ("Sub Total 64.10\nAmt Due 64.10\nVAT 4.10", json!(64.1)),
        ("Total 12.00\nVAT amount due 2.00", json!(12)),
        ("Pan 2,00\nLeche 3,00\nTotal   :\nEUR 5,00", json!(5)),
        ("Importe ARS 1500", json!(1500)),
        ("Nails 4.00\nGlue 2.50\nCash 6.50", json!(6.5)),
        ("Total 8.12\nCash 10.00\nChenge 1.90", json!(8.1)),
        ("Total 8.10\nCash 10.00\nService charge 0.50", json!(8.1)),
        (
            "Subtotal 4.00\nVAT $O.84\nTotal ??\nCash 5.00\nChange 0.16",
            json!(4.84),
        ),
        ("Importe $ 1500\nSaldo $ 98.000", json!(1500)),
    ] {
        assert_eq!(total_of(&read_twice(text)), total, "{text}");
    }
}

#[test]
fn arithmetic_settles_readings_that_disagree() {
    let reading = |total| page(&format!("Total {total}\nCash 100.00\nChange 29.00"));
    assert_eq!(
        total_of(&Document::new(vec![reading("11.00"), reading("71.00")])),
        71
    );
}

#[test]
fn a_damaged_reading_can_confirm_a_total() {
    for other in [
        "Tea 1.00\nAA 24.20",
        "Total 2420",
        "Subtotal 20 00\nVAT 420",
        "Cash 3000\nChange 580",
    ] {
        let document = Document::new(["Total 24.20", other].map(page).into());
        assert_eq!(total_of(&document), 24.2, "{other}");
    }
}

#[test]
fn a_doubtful_total_is_left_out() {
    for readings in [
        ["Total 11.00", "Total 71.00"],
        ["Total 11.00", "Tot"],
        ["Meals 51.42\nVAT 3.08\nTotal 64.60"; 2],
        ["Total 11.00\nCash 100.00\nChange 29.00"; 2],
        ["Bread 2.00\nMilk 3.00\nTotal 500"; 2],
        ["Subtotal 10.00\nVAT 2.00"; 2],
        ["Nails 4.00\nGlue 2.50\nCash 10.00"; 2],
        ["Nails 4.00\nGlue 2.50\nCash 10.00\nChange 3.80"; 2],
        ["Tea 1.00\nJam 2.00\nSubtotal 1000\nVAT 210\nCash 2000\nChange 790"; 2],
    ] {
        let document = Document::new(readings.map(page).into());
        assert_eq!(total_of(&document), Value::Null, "{readings:?}");
    }
}

#[test]
fn fields_are_known_by_their_names_in_either_language() {
    for (text, names, value) in [
        (
            FISCAL_INVOICE,
            "supplier proveedor vendorName razon_social",
            "GÓMEZ PEÑA LAURA",
        ),
        (
            FISCAL_INVOICE,
            "customer nombre_cliente",
            "CONSORCIO LAS ACACIAS",
        ),
        (
            FISCAL_INVOICE,
            "invoice_number nro_comprobante",
            "00002-00000123",
        ),
        (
            FISCAL_INVOICE,
            "issued_at fecha_de_emision purchase_date",
            "2026-08-05",
        ),
        (FISCAL_INVOICE, "due_date vencimiento", "2026-08-15"),
        (
            FISCAL_INVOICE,
            "cuit supplier_tax_id cuit_emisor",
            "30-71234567-1",
        ),
        (FISCAL_INVOICE, "cuit_cliente", "33-69876543-2"),
        (FISCAL_INVOICE, "importe_total amount_due monto", "1210"),
        (FISCAL_INVOICE, "total_cents", "121000"),
        (FISCAL_INVOICE, "iva tax_amount", "210"),
        (FISCAL_INVOICE, "subtotal importe_neto", "1000"),
        (
            FISCAL_INVOICE,
            "payment_method medio_de_pago",
            "Transferencia bancaria",
        ),
        (TRANSFER, "amount importe", "45000"),
        (TRANSFER, "transfer_date fecha", "2026-09-07"),
        (TRANSFER, "recipient beneficiario", "Ascensores Cumbre S.A."),
        (TRANSFER, "sender_name ordenante", "Ana Ríos"),
        (TRANSFER, "cbu cbu_destino", "2850590940090418135201"),
        (TRANSFER, "cbu_origen", "0170099220000067797370"),
        (TRANSFER, "alias recipient_alias", "cumbre.cobros.sur"),
        (TRANSFER, "reference operation_id", "84512397765"),
        (TRANSFER, "concept motivo", "Factura 77"),
    ] {
        for name in names.split(' ') {
            assert_eq!(text_field(text, name), value, "{name}");
        }
    }
}

#[test]
fn a_description_speaks_for_an_opaque_name() {
    let invoice = read_twice(FISCAL_INVOICE);
    for (description, value) in [
        (
            "Supplier or issuer name shown on the document.",
            "GÓMEZ PEÑA LAURA",
        ),
        ("Importe final a pagar, con impuestos", "1210"),
        ("Patente del vehículo", "AB123CD"),
    ] {
        let schema = json!({"type": "string", "description": description});
        assert_eq!(field_of(&invoice, "f1", schema), value);
    }
}

#[test]
fn a_field_that_only_resembles_a_known_one_is_left_out() {
    for name in [
        "total_items",
        "tip_amount",
        "delivery_date",
        "customer_id",
        "supplier_email",
        "currency",
    ] {
        assert_eq!(text_field(FISCAL_INVOICE, name), Value::Null, "{name}");
    }
    assert_eq!(text_field(TRANSFER, "account_number"), Value::Null);
}

#[test]
fn a_value_takes_the_form_that_its_schema_accepts() {
    let invoice = read_twice(FISCAL_INVOICE);
    let short = json!({"type": "string", "maxLength": 11});
    assert_eq!(field_of(&invoice, "cuit", short.clone()), "30712345671");
    assert_eq!(field_of(&invoice, "supplier", short.clone()), Value::Null);
    let choice = json!({"type": "string", "enum": ["efectivo", "transferencia_bancaria"]});
    assert_eq!(
        field_of(&invoice, "forma_de_pago", choice),
        "transferencia_bancaria"
    );
    let nested = json!({"type": "object", "properties": {"cuit": short}});
    assert_eq!(
        field_of(&invoice, "cliente", nested),
        json!({"cuit": "33698765432"})
    );
}

#[test]
fn check_digits_choose_between_readings() {
    let readings = ["CBU 2850590940090418135207", "CBU 2850590940090418135201"];
    let document = Document::new(readings.map(page).into());
    assert_eq!(
        field_of(&document, "cbu", json!({"type": "string"})),
        "2850590940090418135201"
    );
}

#[test]
fn a_letterhead_gives_the_supplier() {
    for (text, supplier) in [
        ("Welcome!\nCorner Bakery\n1200 Main Street", "Corner Bakery"),
        ("Explotado por: Bar Norte S.L.", "Bar Norte S.L."),
        (
            "The Anchor\nOperated by: Quay Inns Ltd (440012)",
            "Quay Inns Ltd",
        ),
        (
            "Distribuidora del Litoral\nS.A.",
            "Distribuidora del Litoral S.A.",
        ),
    ] {
        assert_eq!(text_field(text, "supplier"), supplier);
    }
}

#[test]
fn a_date_needs_a_plausible_year_and_no_rival() {
    assert_eq!(text_field("15 Jun 25 08:34", "date"), "2025-06-15");
    for text in ["15 Jun 18:34", "Date 15/06/2078"] {
        assert_eq!(text_field(text, "date"), Value::Null, "{text}");
    }
    assert_eq!(text_field("01/06/2026\n15/06/2026", "date"), ASKED);
}

#[test]
fn a_total_keeps_its_sign_or_is_asked_for() {
    for (text, total) in [
        ("Total -$86.20", json!(-86.2)),
        ("Total $-86.20", json!(-86.2)),
        ("Total   −86,20 €", json!(-86.2)),
        ("Total: -USD 86.20", json!(-86.2)),
        ("Total $ 86,20.-", json!(86.2)),
        ("Discount -5.00\nTotal 86.20", json!(86.2)),
        ("Total - 86.20\nCash 100.00\nChange 13.80", json!(86.2)),
        ("Total - $86.20", json!(ASKED)),
        ("Total ($86.20)", json!(ASKED)),
        ("Total 86.20-", json!(ASKED)),
        ("Total 86.20 CR", json!(ASKED)),
        ("Subtotal -80.00\nTotal 86.20", json!(ASKED)),
        ("Nota de crédito\nTotal $ 86,20", json!(ASKED)),
    ] {
        assert_eq!(total_of(&read_twice(text)), total, "{text}");
    }
    let one_lost_it = Document::new(["Total -86.20", "Total 86.20"].map(page).into());
    assert_eq!(total_of(&one_lost_it), ASKED);
    let adjusted = read_twice("Adjustment: -$4.50");
    assert_eq!(
        field_of(&adjusted, "adjustment", json!({"type": "number"})),
        -4.5
    );
}

#[test]
fn a_total_keeps_its_first_digits_or_is_asked_for() {
    for (text, total) in [
        ("Total 12 345,60 €", json!(12345.6)),
        ("Total $ 12 345.60", json!(12345.6)),
        ("Total 1 212 345.60", json!(1_212_345.6)),
        ("Total CHF 12'345.60", json!(12345.6)),
        ("Total 12’345.60", json!(12345.6)),
        ("Total $ 1'212.345,60", json!(1_212_345.6)),
        ("Total 1,12,345.60", json!(112_345.6)),
        ("Total 12, 345.60", json!(12345.6)),
        ("Total $ 45 000", json!(45000)),
        ("Subtotal 10 000.00\nTotal 12 345.60", json!(12345.6)),
        ("Total 3   120.00", json!(120)),
        ("Total 3 120.00", json!(ASKED)),
        ("Total l,345.60", json!(ASKED)),
        ("Total 12;345.60", json!(ASKED)),
    ] {
        assert_eq!(total_of(&read_twice(text)), total, "{text}");
    }
}

#[test]
fn day_and_month_follow_the_document_and_then_the_locale() {
    let (march, october) = ("2025-03-10", "2025-10-03");
    for (locale, rest, date) in [
        ("es-AR", "Due 03/25/2025", march),
        ("en-US", "Due 25/10/2025", october),
        ("es-AR", "Delivery March 10, 2025", march),
        ("es-AR", "Austin, TX 78701", march),
        ("en-US", "Total £5.00", october),
        ("en-US", "Factura", october),
        ("en-US", "", march),
        ("en-GB", "", october),
        ("en", "", ASKED),
        ("en-US", "Austin, TX 78701\nTotal £5.00", ASKED),
        ("en-US", "Due 03/25/2025\nDelivery 25/03/2025", ASKED),
    ] {
        let document = read_twice(&format!("Date 03/10/2025\n{rest}"));
        let read = field_for(locale, &document, "date", json!({"type": "string"}));
        assert_eq!(read, date, "{locale} {rest}");
    }
    // The user's order would date it in December, which is still to come.
    assert_eq!(text_field("Date 03/12/2026", "date"), ASKED);
    let shipped = read_twice("Shipped: 03/10/2025\nDue 03/25/2025");
    assert_eq!(
        field_of(&shipped, "shipped", json!({"type": "string"})),
        march
    );
}

#[test]
fn a_date_that_was_read_only_once_is_asked_for() {
    let document = Document::new(["Date 15/06/2026", "Date 1S/O6"].map(page).into());
    assert_eq!(
        field_of(&document, "date", json!({"type": "string"})),
        ASKED
    );
}

#[test]
fn a_models_sums_and_dates_are_checked_against_the_rules() {
    let document = read_twice("Date 03/10/2025\nDue 03/25/2025\nLeft 03/04/2025\nTotal -$86.20");
    for (name, given, sent) in [
        ("total", json!(-86.2), json!(-86.2)),
        ("total", json!(86.2), json!(ASKED)),
        ("date", json!("03/10/2025"), json!("2025-03-10")),
        ("date", json!("2025-10-03"), json!(ASKED)),
        ("departure", json!("2025-03-04"), json!("2025-03-04")),
        ("departure", json!("2025-04-03"), json!(ASKED)),
    ] {
        let kind = if given.is_number() {
            "number"
        } else {
            "string"
        };
        let schema = json!({"properties": {name: {"type": kind}}});
        let read = [(name.to_owned(), given)].into_iter().collect();
        assert_eq!(
            outcome(document.review(&schema, read, reader("es")), name),
            sent
        );
    }
}

#[test]
fn the_kind_follows_the_title() {
    for (text, kinds) in [
        (FISCAL_INVOICE, &[Invoice][..]),
        (TRANSFER, &[BankTransferReceipt]),
        ("Tax invoice\nTotal 5.00\nCash 5.00", &[Receipt, Invoice]),
        ("Kiosco\nTotal 5,00", &[Receipt]),
        ("El jueves se corta el agua", &[]),
    ] {
        assert_eq!(read_twice(text).kinds(), kinds, "{text}");
    }
}

#[test]
fn a_model_can_give_only_declared_and_valid_values() {
    let text = json!({"type": "string", "maxLength": 4});
    let schema =
        json!({"properties": {"a": text, "b": text, "c": text, "n": {"properties": {"a": text}}}});
    let read = json!({"a": "ok", "b": "too long", "c": " ", "raw": "x", "n": {"a": "in", "z": 1}});
    assert_eq!(
        json!(declared_only(&schema, &read)),
        json!({"a": "ok", "n": {"a": "in"}})
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), cases: 128, ..Config::default() })]

    #[test]
    fn any_text_gives_only_declared_fields(
        text in "(Total|Nº|Factura|Alias|CUIT|De|S\\.A\\.|owned by|ñ|€|[0-9]{1,22}|[-.,:()$'’/°]| |   |\n){0,40}",
    ) {
        let names = ["total", "supplier", "cliente", "invoice_number", "cuit", "cbu", "alias", "currency", "date", "x"];
        let properties: Value = names.iter().map(|&name| (name, json!({"type": "string"}))).collect();
        let read = read_twice(&text).extract(&json!({"properties": properties}), reader("es"));
        prop_assert!(read.values.keys().all(|key| names.contains(&key.as_str())));
    }
}
