use super::*;

fn asked() -> Asked {
    Asked::new("en-US", "what would 3 of those cost?", charges())
}

#[test]
fn code_computes_and_formats_what_a_tag_asks_for() {
    let answer = asked().shown(
        "You spent {{ charges|sum(attribute='amount_cents')|abs|cents(currency) }}, \
         last at {{ (charges|sort(attribute='posted_on')|last).merchant }}.",
    );
    assert_eq!(answer.text, "You spent $706.69, last at Café Sol.");
    assert_eq!(
        cited(&answer),
        ["$706.69 /charges", "Café Sol /charges/1/merchant"]
    );
}

#[test]
fn a_tag_may_compute_what_prose_could_not_be_followed_through() {
    let expression =
        "(charges[0].amount_cents * 3 + charges[2].amount_cents - charges[1].amount_cents)|abs";
    let answer = asked().shown(&format!(
        "It comes to {{{{ {expression}|cents(currency) }}}}."
    ));
    assert_eq!(answer.text, "It comes to $733.67.");
    assert_eq!(asked().flaw(&answer.text), Some(Flaw::UnknownFigure));
}

#[test]
fn a_constant_in_a_tag_is_checked_like_prose() {
    asked().judges(
        &[
            "Netflix took {{ 1799|cents('USD') }}.",
            "It is {{ 'Netflix' }}.",
        ],
        &[
            "Netflix took {{ 740|money('USD') }}.",
            "Netflix took {{ 700 + 40 }}.",
            "It is {{ 'Ro' ~ 'berto' }} at Netflix.",
            "It is {{ (charges[0].amount_cents - 5000)|cents(currency) }}.",
            "It is {{ (charges[0].amount_cents * 0 + 740)|cents(currency) }}.",
            "It is {{ absent|default(740) }} at Netflix.",
            "It is {{ range(740)|length }} at Netflix.",
            "It is {{ charges[0].amount_cents|string|replace('1', '4')|int|cents(currency) }}.",
            "It is {{ charges|length }}40.",
            "{% set n %}{{ charges|length }}{% endset %}It is {{ n }}.",
        ],
    );
}

#[test]
fn a_tag_keeps_the_scale_and_the_currency_of_its_fact() {
    asked().judges(
        &["Netflix took ${{ (charges[0].amount_cents / 100)|abs }}."],
        &[
            "Netflix took {{ charges[0].amount_cents|money(currency) }}.",
            "Netflix took {{ charges[0].amount_cents }}.",
            "You spent {{ charges|sum(attribute='amount_cents')|cents('EUR') }}.",
            "{{ charges[0].merchant }} took {{ charges[1].amount_cents|cents(currency) }}.",
        ],
    );
}

#[test]
fn a_template_that_gives_no_answer_is_refused() {
    for (template, flaw) in [
        ("Netflix took {{ charges[0].amount }}.", Flaw::EmptyValue),
        ("Netflix took {{ charges", Flaw::BrokenTemplate),
        ("{{ charges }}", Flaw::RawData),
        ("{% if not charges %}None.{% endif %}", Flaw::Empty),
    ] {
        assert_eq!(asked().flaw(template), Some(flaw), "{template}");
    }
}

#[test]
fn a_result_is_never_run_as_a_template() {
    let asked = Asked::new("en", "name?", json!({"name": "Ana {{ 7 * 7 }} Paz"}));
    assert_eq!(
        asked.shown("It is {{ name }}.").text,
        "It is Ana {{ 7 * 7 }} Paz."
    );
    assert!(
        asked
            .material()
            .without_model()
            .text
            .contains("{{ 7 * 7 }}")
    );
}

#[test]
fn each_text_that_a_capabilitys_template_prints_is_cited_whole() {
    let rows = json!([{"title": "🚚 **Ana** | [x](y)"}, {"title": " No. 7. Or 8 "}]);
    let mut asked = Asked::new("en-US", "what is open?", json!({"rows": rows}));
    let template = "\n{% for it in result.rows %} - {{ it.title }}\n{% endfor %}";
    asked.capability = capability(json!({"output_schema": {}, "response_template": template}));
    assert_eq!(
        cited(&asked.material().without_model()),
        [
            "🚚 **Ana** | [x](y) /rows/0/title",
            "No. 7. Or 8 /rows/1/title"
        ]
    );
}
