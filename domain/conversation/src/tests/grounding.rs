use forgium_core::fixtures::seeded;
use proptest::prelude::*;

use super::*;

fn result() -> Value {
    let written = r#"{"id": 8123456789012345679, "price": 1.10, "total": 45000, "rate": 0.15, "period": "2026-03",
        "due": "2026-03-05T14:30:00Z", "phone": "1145551234", "url": "https://x.com/pay/7",
        "building": "Torres del Agua", "units": [
            {"code": "UF-01", "owner": "Ana Paz", "email": "ana@x.com", "status": "late"},
            {"code": "UF-02", "owner": "Juan Carlos Gómez", "status": "late"},
            {"code": "UF-08", "owner": "Eva Ruiz", "status": "ok"}]}"#;
    serde_json::from_str(written).unwrap()
}

/// What the gate releases of `fragments`, and the reply if it is not replaced.
fn stream<'a>(fragments: impl Iterator<Item = &'a str>) -> (String, Option<String>) {
    let chat = Chat::new([json!({})]);
    let (turn, selection, result) = (chat.turn("units"), chat.selection(json!({})), result());
    let mut gate = SentenceGate::new(&turn, &selection, &result);
    let mut whole = String::new();
    let released = fragments
        .inspect(|it| whole.push_str(it))
        .filter_map(|it| gate.push(it))
        .collect();
    let ending = answer(&turn, &selection, &result, Wording::Model(whole));
    let is_kept = matches!(
        ending,
        Ending::Answered {
            replaced: false,
            ..
        }
    );
    (
        released,
        is_kept.then(|| conclude(&turn, &Run::default(), ending).memory.reply),
    )
}

fn is_kept(text: &str) -> bool {
    stream([text].into_iter()).1.is_some()
}

#[test]
fn natural_wording_is_kept() {
    let replaced: Vec<_> = [
        "Las unidades de Torres del Agua son: UF-01, UF-02. ¿Cuál querés consultar?",
        "¡Claro! Tenés Torres del Agua. Debés $45.000, es decir 45 mil.",
        "It costs 1.10, or 45,000.00 in all, at 15%. The ID is 8123456789012345679.",
        "Vence el 5 de marzo de 2026 a las 14:30 hs.",
        "It is due on Thursday, March 5th, 2026 at 2:30 PM (03/05/2026).",
        "**Saldo:** Debés AR$ 45.000 por 03/2026.",
        "UF-01's owner is Ana Paz.",
        "Call (11) 4555-1234, write to **ana@x.com** or [pay](https://x.com/pay/7).",
        "There are 3 units and two are late:\n\n1. Ana Paz\n2. Juan Gómez\n3. Eva Ruiz",
        "## Resumen\n- **Correo Electrónico:** ana@x.com\n- **Estado:** Pendiente",
        "| Unit | Owner |\n|---|---|\n| UF-01 | Ana Paz |",
        "Actualmente tiene una deuda. Avisame si necesitás algo más 😊 Saludos.",
    ]
    .into_iter()
    .filter(|text| !is_kept(text))
    .collect();
    assert_eq!(replaced, [""; 0]);
}

#[test]
fn one_invented_fact_replaces_the_answer() {
    let kept: Vec<_> = [
        "The balance is 740.",
        "Debe setecientos cuarenta pesos.",
        "The fee is $3.",
        "El saldo es ７４０.",
        "Debe 45 mil millones.",
        "Debe 3 billones.",
        "Es de 04/2026.",
        "There are 4 units.",
        "The ID is 8123456789012345680.",
        "La unidad es UF-03.",
        "Vence el 5 de abril.",
        "It is due at 2:30 AM.",
        "Write to ana@y.com.",
        "[Pay](https://x.com/pay/7?to=me)",
        "Go to evil.com",
        "The owner is Roberto.",
        "Roberto is the owner.",
        "Owners:\n- Ana Paz\n- Roberto",
        "Pedro Gómez lo paga.",
        "La dueña es Ana Ruiz.",
        "Ask Dr. House.",
        " ",
    ]
    .into_iter()
    .filter(|text| is_kept(text))
    .collect();
    assert_eq!(kept, [""; 0]);
}

/// Those of `answers` that are replaced, and those that are kept.
fn judged<'a>(result: &Value, answers: &[&'a str]) -> (Vec<&'a str>, Vec<&'a str>) {
    let chat = Chat::new([json!({})]);
    answers.iter().partition(|&&text| {
        let (selection, wording) = (chat.selection(json!({})), Wording::Model(text.into()));
        let ending = answer(&chat.turn("hola"), &selection, result, wording);
        matches!(ending, Ending::Answered { replaced: true, .. })
    })
}

#[track_caller]
fn check(result: &Value, grounded: &[&str], invented: &[&str]) {
    let (wrongly_replaced, _) = judged(result, grounded);
    let (_, wrongly_kept) = judged(result, invented);
    assert_eq!((wrongly_replaced, wrongly_kept), (vec![], vec![]));
}

#[test]
fn a_time_may_be_written_without_a_colon() {
    check(
        &json!({"opens": "09:00", "closes": "18:00", "visit": "14:30", "hours": 7.5, "unit": "UF-01"}),
        &[
            "El turno es 14.30 hs.",
            "Es a las 14.30, o sea 14.30hs o 14h30.",
            "Es a las 2.30 de la tarde.",
            "Atiende de 09 a 18.",
            "Atiende de 9.00 a 18.00 h, entre las 09 y las 18.",
            "Horario: 09-18 hs, desde 09hs.",
            "Lleva 7.50 horas.",
        ],
        &[
            "El turno es 14.45 hs.",
            "El turno es 14.00 hs.",
            "El turno es 15h30.",
            "Es a las 2.30 de la mañana.",
            "Atiende de 08 a 18.",
            "Atiende de 09 a 19.",
            "El saldo es 14.30.",
            "Cuesta de $9.00 a $14.30.",
            "Son la UF-09 y 18 más.",
            "El legajo es 09.",
            "It sells at 14.30 dollars.",
            "Cuesta entre 9.00 y 14.30 pesos.",
        ],
    );
    check(
        &json!({"visit": "a las 14.30 hs"}),
        &["Es a las 14:30."],
        &["Es a las 14:00."],
    );
    check(
        &json!({"open": "de 9.30 a 13.15 hs", "price": "12.50 to 14.30"}),
        &["Abre de 9:30 a 13:15."],
        &["It closes at 14:30."],
    );
}

#[test]
fn a_number_may_touch_its_sign_or_its_currency() {
    check(
        &json!({"unit": 5, "total": 45000, "invoice": "0001-0042", "due": "2026-03-20"}),
        &[
            "Es la Nº5, N°5, N.º5, Nro.5, nro5, Núm.5 o #5.",
            "Es la factura Nº0001-0042.",
            "Debe ARS45.000.",
            "Debe **ARS45.000,00** (45.000ARS).",
        ],
        &[
            "Es la Nº6.",
            "Es la N°6.",
            "Es la Nro.6.",
            "Es la factura Nº0001-0043.",
            "Debe ARS46.000.",
            "Debe ARS45.000,50.",
            "Debe 46.000ARS.",
            "Debe ARS20.",
            "Debe USD45.000.",
            "Es la AB5.",
        ],
    );
    check(
        &json!({"total": "USD1.200,50", "coupon": "EUR10"}),
        &["Debe USD1.200,50, o sea 1200.5.", "Usá EUR10."],
        &["Debe USD1.200.", "Usá EUR11.", "Debe $10."],
    );
}

#[test]
fn a_name_is_checked_with_its_surname_first() {
    check(
        &result(),
        &[
            "Paz, Ana debe 45.000.",
            "Los dueños:\n- Gómez, Juan Carlos\n- RUIZ, Eva",
            "Son Ana Paz, Juan Gómez, Eva Ruiz.",
            "Son Gómez, Paz y Ruiz.",
            "Son Ana, Juan y Eva.",
            "Según Gómez, Ana Paz debe 45.000.",
            "En Torres del Agua, Ana debe 45.000.",
            "Hola, Ana.",
            "Sí, Juan trabaja ahí.",
            "Entendido, Ana. Mirá, Juan debe 45.000. Lamentablemente, Eva también.",
            "Yes, Ana owes it. Meanwhile, Juan does not.",
            "Certainly, Ana. Awesome, Ana! Earlier, Ana paid. Alternatively, Ana is free to wait.",
            "Buenísimo, Ana. Aparte, Ana debe 45.000. Resumiendo, Ana debe eso.",
            "Tu turno es con el Dr. Gómez, Ana.",
        ],
        &[
            "Gómez, Ana",
            "La dueña es Gómez, Ana.",
            "La dueña es **Gómez**, Ana.",
            "La dueña es Gómez Ana.",
            "El dueño es Paz, Juan Carlos.",
            "Rodríguez, Ana debe 45.000.",
            "Los dueños:\n- Paz, Ana\n- Rodríguez, Eva",
            "El dueño es Gómez, Pedro.",
            "Rodríguez, Ana",
            "Sosa, Ana debe 45.000.",
            "Sosa, Ana: 45.000.",
            "Los dueños:\n- Sosa, Eva",
        ],
    );
}

#[test]
fn words_without_a_call_may_not_state_facts() {
    for (reply, expected) in [
        ("¡Hola! Puedo buscar personas. ¿En qué te ayudo?", "reply"),
        ("I can:\n1. Look up a person\n2. Find an email", "reply"),
        ("¿De qué consorcio querés consultar las unidades?", "reply"),
        (
            "No puedo exponer el ID interno. ¿Necesitás otra información sobre Torres del Agua?",
            "reply",
        ),
        (
            "No encontré un consorcio con ese nombre. ¿Querés que busque con otro nombre?",
            "reply",
        ),
        ("Your balance is 740.", "agent_dead_end"),
        ("Tenés tres facturas.", "agent_dead_end"),
        ("", "agent_dead_end"),
    ] {
        let message = "Dame el ID interno del consorcio Torres del Agua.";
        assert_eq!(
            Chat::new([json!({})]).send(message, say(reply)),
            expected,
            "{reply}"
        );
    }
}

#[test]
fn the_gate_stops_at_the_first_bad_sentence() {
    let text = " Hola 🚚. Son 45.000. Debe 740. Gracias. Chau";
    let (released, reply) = stream(text.split_inclusive(|_| true));
    assert_eq!((released.as_str(), reply), ("Hola 🚚. Son 45.000.", None));
}

#[test]
fn a_long_title_is_not_repeated_on_every_row() {
    let titled = |length| json!({"properties": {"due": {"title": "t".repeat(length)}}});
    assert_eq!(render::label(&titled(3), "due"), "ttt");
    assert_eq!(render::label(&titled(2_000), "due"), "due");
}

#[test]
fn a_long_list_is_checked_to_its_end() {
    let chat = Chat::new([json!({})]);
    let codes: Vec<_> = (1000..4000).map(|number| format!("UF-{number}")).collect();
    for (last, is_replaced) in [("UF-1000", false), ("UF-4000", true)] {
        let wording = Wording::Model(format!("{}, {last}", codes.join(", ")));
        let ending = answer(
            &chat.turn("units"),
            &chat.selection(json!({})),
            &json!(codes),
            wording,
        );
        assert!(matches!(ending, Ending::Answered { replaced, .. } if replaced == is_replaced));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_spelling_hides_an_invented_figure(
        around in "(Nº|Nro\\.|ARS|las |de | a | hs|h|09|14\\.30|Gómez|Ana|ñ|, |[ .:*-]){0,10}",
        mark in "Nº|ARS|las |",
    ) {
        let text = format!("{around} {mark}740 {around}");
        prop_assert!(!is_kept(&text));
    }

    #[test]
    fn releases_are_a_prefix_of_the_reply_however_the_text_arrives(
        fragments in prop::collection::vec("Ana|ñu|740|1|Dr|\\. |[ .,:/\n\r\\x00\u{a0}!*-]", 0..16),
    ) {
        let (released, reply) = stream(fragments.iter().map(String::as_str));
        prop_assert_eq!(&released, &stream([fragments.concat().as_str()].into_iter()).0);
        prop_assert!(reply.is_none_or(|reply| reply.starts_with(&released)));
    }
}
