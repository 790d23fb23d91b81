use forgium_core::fixtures::now;
use forgium_core::id::TopicId;
use forgium_core::pseudonym::Pseudonym;
use forgium_core::run::GapCause;
use uuid::Uuid;

use super::*;

fn id(number: u128) -> TopicId {
    Uuid::from_u128(number).into()
}

fn gap(profile: &Profile, topic: u128) -> Candidate<'_> {
    Candidate {
        profile,
        cause: GapCause::NothingFits,
        nearest_capability: Some("invoices"),
        topic: id(topic),
        is_dismissed: false,
    }
}

fn at_angle(degrees: f32) -> Profile {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    Profile::of_embedding(b"model", &[cosine, sine])
}

fn topics_by_words(gaps: &[(GapCause, &str)]) -> Vec<TopicId> {
    let profiles = Vec::from_iter(gaps.iter().map(|it| Profile::of_words(&Request::of(it.1))));
    let candidate = |at: usize| Candidate {
        cause: gaps[at].0,
        ..gap(&profiles[at], at as u128)
    };
    let new = Vec::from_iter((0..gaps.len()).map(candidate));
    sort(&[], &new, || id(99)).merged_topics()
}

#[test]
fn a_request_is_a_message_without_its_courtesies() {
    for (message, request) in [
        (
            "¡Hola! Buenos días, ¿cuánto debo? Muchas gracias.",
            "cuánto debo",
        ),
        ("hi there please pay 1,200.50 thanks", "pay 1,200.50"),
        ("reset [REDACTED] for me\nBest regards", "reset for me"),
        ("send a thank you card", "send a thank you card"),
        ("Hola, gracias", "Hola, gracias"),
        ("", ""),
    ] {
        assert_eq!(Request::of(message).text(), request);
    }
}

#[test]
fn a_clause_that_means_a_courtesy_goes_unless_nothing_would_be_left() {
    let (polite, asking) = (vec![1.0, 0.0], vec![0.0, 1.0]);
    let courtesies = CourtesyEmbeddings::new(vec![polite.clone()]);
    for (second, left) in [(&asking, "my bill"), (&polite, "Howdy, my bill")] {
        let mut request = Request::of("Howdy! my bill");
        request.drop_courtesies(vec![polite.clone(), second.clone()], &courtesies);
        assert_eq!(request.text(), left);
    }
}

#[test]
fn messages_without_words_meet_only_their_equals() {
    let gaps = ["??", "🚚", "??"].map(|message| (GapCause::NothingFits, message));
    assert_eq!(topics_by_words(&gaps), [0, 1, 0].map(id));
}

#[test]
fn gaps_that_one_setting_would_close_are_one_topic() {
    let gaps = [
        (GapCause::Disabled, "mis facturas"),
        (GapCause::BehindFlag, "mis facturas"),
        (GapCause::Disabled, "what do I owe"),
        (GapCause::NothingFits, "mis facturas"),
    ];
    assert_eq!(topics_by_words(&gaps), [0, 1, 0, 3].map(id));
}

#[test]
fn topics_that_grow_alike_merge_into_the_larger_unless_one_is_dismissed() {
    let profiles = [0.0, 65.0, 25.0].map(at_angle);
    for is_dismissed in [false, true] {
        let other = Candidate {
            is_dismissed,
            ..gap(&profiles[1], 2)
        };
        let sorted = [gap(&profiles[0], 1), other];
        let sorting = sort(&sorted, &[gap(&profiles[2], 3)], || id(99));
        let merge = Merge {
            from: id(2),
            into: id(1),
        };
        assert_eq!(sorting.topics, [id(1)]);
        assert_eq!(
            sorting.merges,
            Vec::from_iter((!is_dismissed).then_some(merge))
        );
    }
}

#[test]
fn only_one_part_of_a_topic_that_is_sorted_again_keeps_its_id() {
    let profiles = [0.0, 90.0].map(at_angle);
    let new = [gap(&profiles[0], 1), gap(&profiles[1], 1)];
    assert_eq!(sort(&[], &new, || id(99)).topics, [1, 99].map(id));
}

#[test]
fn a_topic_is_closed_when_its_newest_messages_are_served() {
    use TopicStatus::{Closed, Open};

    let profile = at_angle(0.0);
    let report = |mark| Report {
        at: now(),
        subject: Pseudonym(Uuid::nil()),
        cause: GapCause::NothingFits,
        nearest_capability: None,
        profile: &profile,
        is_dismissed: false,
        served_by: (mark == '+').then_some("invoices"),
    };
    for (newest_first, status) in [
        ("+", Closed),
        ("++-++--", Closed),
        ("+++-", Open),
        ("++--+", Open),
        ("-+++++", Open),
    ] {
        let gaps = Vec::from_iter(newest_first.chars().map(report));
        assert_eq!(Topic::of(&gaps, now()).status, status, "{newest_first}");
    }
}
