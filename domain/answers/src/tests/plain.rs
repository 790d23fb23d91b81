use super::*;
use crate::view::MAX_VIEW_BYTES;

fn plain(asked: &Asked) -> String {
    asked.material().without_model().text
}

fn issues(count: usize) -> Value {
    let issue = |number: usize| {
        json!({"id": 9000 + number, "number": number, "title": format!("Crash in parser {number}"), "state": "open",
            "body": "word ".repeat(300), "url": format!("https://git.acme.com/issues/{number}"),
            "user": {"id": 7, "login": "bob"}, "created_at": "2026-12-01T10:00:00Z"})
    };
    (1..=count).map(issue).collect()
}

#[test]
fn values_and_labels_are_in_the_readers_language() {
    let order = json!({"status": "shipped", "total_cents": 179_900, "currency": "ARS", "estimated_delivery": "2027-01-07"});
    assert_eq!(
        plain(&Asked::new("es-AR", "¿dónde anda?", order)),
        "Esto es lo que encontré:\n- Estado: enviado\n- Total: $ 1.799,00\n- Entrega estimada: 7 de enero de 2027"
    );
}

#[test]
fn only_the_field_that_was_asked_for_is_shown() {
    let mut asked = Asked::new(
        "en",
        "What is Juan's phone?",
        json!({"nombre": "Juan Pérez", "email": "j@x.com", "telefono": "555 0101"}),
    );
    asked.arguments = json!({"name": "Juan"});
    let answer = asked.material().without_model();
    assert_eq!(
        answer.text,
        "This is what I found:\n- Name: Juan Pérez\n- Phone: 555 0101"
    );
    assert_eq!(cited(&answer), ["Juan Pérez /nombre", "555 0101 /telefono"]);
}

#[test]
fn a_question_about_how_much_gets_the_sum() {
    let text = plain(&Asked::new("en-US", "how much in all?", charges()));
    assert!(
        text.contains("\n- Netflix · -$17.99 · posted: December 15, 2026 · posted\n"),
        "{text}"
    );
    assert!(text.ends_with("Sum (amount, posted): -$702.19"), "{text}");
}

#[test]
fn a_long_list_fits_a_screen_and_says_what_it_left_out() {
    let text = plain(&Asked::new("en", "my issues", issues(600)));
    assert!(
        text.len() < 2_000 && text.ends_with(" more results."),
        "{text}"
    );
    let text = plain(&Asked::new("en", "what about 512?", issues(600)));
    assert!(
        text.contains("Crash in parser 512") && text.ends_with("And 599 more results."),
        "{text}"
    );
}

#[test]
fn free_text_is_quoted_and_its_link_is_not_passed_on() {
    let text = plain(&Asked::new(
        "en",
        "any news?",
        json!({"note": "Pay the fee\nat https://x.io/pay now."}),
    ));
    assert_eq!(
        text,
        "This is what I found:\n- Note: “Pay the fee at […] now.”"
    );
}

#[test]
fn a_models_view_is_formatted_and_bounded() {
    let view = Asked::new("en-US", "charges", charges()).material().view(0);
    let first = r#"{"merchant":"Netflix","amount_cents":"-$17.99","posted_on":"Tuesday, December 15, 2026","status":"posted"}"#;
    assert!(view.contains(first), "{view}");

    let view = Asked::new("en", "what about 512?", issues(600))
        .material()
        .view(0);
    assert!(view.len() <= MAX_VIEW_BYTES, "{}", view.len());
    assert!(
        view.contains("Crash in parser 512") && view.contains("more rows left out, of 600 in all"),
        "{view}"
    );
}

#[test]
fn a_number_beside_a_currency_is_not_money_for_that_alone() {
    let (number, integer) = (json!({"type": "number"}), json!({"type": "integer"}));
    let schema = json!({"properties": {"temperature": number, "total_guests": integer}});
    let booking = json!({"price": 80.5, "currency": "USD", "temperature": 21.5, "total_guests": 3});
    let asked = Asked::with_schema("en-US", "my booking", schema, booking);
    let expected = "This is what I found:\n- Price: $80.50\n- Temperature: 21.5\n- Total guests: 3";
    assert_eq!(asked.material().without_model().text, expected);
}
