//! Results that are not the whole truth: a page of a list, and a reply that has drifted.

use forgium_core::capability::{NextPage, Page};
use forgium_core::fixtures::object;
use serde_json::{Value, json};

use super::Asked;

/// Issues 1 to 30 of 45, of which each cost 2 dollars.
fn first_page(locale: &str, message: &'static str) -> Asked {
    let issue = |n: u32| json!({"number": n, "title": format!("Crash K{n}x"), "cost_usd": 2});
    let mut asked = Asked::new(locale, message, Value::from_iter((1..=30).map(issue)));
    asked.page = Some(Page {
        list: String::new(),
        rows: 30,
        rows_before: 0,
        total: Some(45),
        next: Some(NextPage::default()),
    });
    asked
}

#[test]
fn a_pages_count_or_sum_is_never_the_wholes() {
    first_page(
        "en-US",
        "How many issues are there, and what did they cost?",
    )
    .judges(
        &[
            "There are 45 issues.",
            "I found 30 of 45 issues.",
            "The first 30 issues cost $60.",
            "Issue 30 is Crash K30x.",
        ],
        &[
            "There are 30 issues.",
            "There are thirty issues.",
            "There are {{ result|length }} issues.",
            "There are 30 issues, including Crash K1x.",
            "There are 30 issues, and here is Crash K1x.",
            "There are 2 issues: Crash K1x and Crash K7x.",
            "They cost $60.",
            "The 45 issues cost $60.",
            "They cost {{ result|sum(attribute='cost_usd')|money('USD') }}.",
        ],
    );
}

#[test]
fn an_answer_from_a_page_says_so_unless_it_only_gives_the_total() {
    let asked = first_page("en-US", "Which issue is the oldest?");
    assert!(asked.material().view(0).contains("of 45 in all"));
    assert_eq!(
        asked.shown("There are 45 issues.").text,
        "There are 45 issues."
    );
    assert_eq!(
        asked.shown("It is Crash K1x.").text,
        "It is Crash K1x.\n\nThis covers 30 of 45 results. Say “show more” for the next ones."
    );
}

#[test]
fn a_plain_answer_names_every_row_of_its_page_and_adds_nothing_up() {
    let text = first_page("es-AR", "¿Cuánto cuestan en total?")
        .material()
        .without_model()
        .text;
    assert!((1..=30).all(|n| text.contains(&format!("K{n}x"))), "{text}");
    assert!(
        text.contains("30 de 45") && !text.contains("Suma"),
        "{text}"
    );
}

#[test]
fn a_column_that_lost_values_is_not_added_up_and_is_named_when_asked_for() {
    let row = object(
        json!({"name": {"type": "string"}, "price_usd": {"type": "number"}}),
        &[],
    );
    let rows = json!([{"name": "Lamp", "price_usd": 10}, {"name": "Desk", "price_usd": 25}, {"name": "Rug"}]);
    let asked = |message| {
        let mut asked = Asked::with_schema("en-US", message, json!({"items": row}), rows.clone());
        asked.unavailable = vec!["price_usd".to_owned()];
        asked
    };
    asked("What is the price of it all?").judges(
        &["The Lamp is $10."],
        &["The three cost $11.67 on average."],
    );
    let plain = |message| asked(message).material().without_model().text;
    assert!(plain("What is the price of each?").contains("Not available right now: price"));
    assert!(!plain("What is there?").contains("Not available"));
}

#[test]
fn a_plain_answer_to_how_many_opens_with_the_total() {
    let plain = |message| first_page("en-US", message).material().without_model().text;
    assert!(plain("How many issues are there?").starts_with("There are 45 results:"));
    assert!(plain("List the issues").starts_with("This is what I found:"));
}

#[test]
fn a_carts_total_is_not_the_size_of_a_list() {
    let lines = json!([{"name": "Lamp", "each": 50, "n": 2}, {"name": "Rug", "each": 20, "n": 1}]);
    let cart = Asked::new("en-US", "My cart", json!({"items": lines, "total": 120}));
    assert!(!cart.material().without_model().text.contains("covers"));
}

#[test]
fn a_plain_answer_leaves_out_what_only_stands_for_nothing() {
    let user = json!({"name": "bob", "source_id": 0, "stars": 0, "seen": "1970-01-01T00:00:00Z"});
    let asked = Asked::new("en-US", "Who is it?", user);
    assert_eq!(
        asked.material().without_model().text,
        "This is what I found:\n- Name: bob\n- Stars: 0"
    );
}

#[test]
fn a_plain_answer_shows_a_pages_rows_and_not_its_envelope() {
    let page = json!({"count": 9, "next": "https://a.io/?page=2", "results": [{"name": "Lamp"}]});
    assert_eq!(
        Asked::new("en-US", "Products", page)
            .material()
            .without_model()
            .text,
        "This is what I found:\n- Lamp\n\nThis covers 1 of 9 results."
    );
}
