//! A request for a person, in an account that has someone to hand it to.

use forgium_text::asking::is_generic;
use forgium_text::{Lexicon, fold, is_negation, is_stop_word, words};

use crate::{Ending, Plan, Turn};

/// The tool that a model is offered for it.
pub const HANDOFF: &str = "forgium_handoff";

/// On their own, these ask for someone.
static STAFF: Lexicon = Lexicon::new(
    "human operator representative agent humano humana operador operadora representante agente asesor asesora",
);
/// These do so only beside a word of talking: "a person" may well be what the user is looking up.
static ANYONE: Lexicon =
    Lexicon::new("person someone somebody support staff persona alguien soporte");
static TALKING: Lexicon = Lexicon::new(
    "talk speak chat connect transfer hablar comunicar comunicarme comunicame comunicas pasame \
     pasarme atienda atender derivame transferime",
);
static IDLE: Lexicon = Lexicon::new(
    "real live actual hello hi hola verdad id d through put can could would puedes podria",
);

/// The handoff, if the message asks for one and says nothing else. Users who have given up on the
/// assistant must get through even when its model is down.
pub fn plainly_asked(turn: &Turn) -> Option<Plan> {
    let plan = plan(turn)?;
    let folded = fold(turn.message);
    let has = |lexicon: &Lexicon| words(&folded).any(|word| lexicon.has_exactly(word));
    let adds_nothing = |word: &str| {
        let is_of_asking = [&STAFF, &ANYONE, &TALKING, &IDLE]
            .iter()
            .any(|it| it.has_exactly(word));
        is_of_asking || ((is_stop_word(word) || is_generic(word)) && !is_negation(word))
    };
    let asks_for_a_role = || turn.conversation.pending().is_none() && words(&folded).count() <= 4;
    let asks = match has(&TALKING) {
        true => has(&STAFF) || has(&ANYONE),
        false => has(&STAFF) && asks_for_a_role() && !words(&folded).any(looks_up),
    };
    (asks && words(&folded).all(adds_nothing)).then_some(plan)
}

pub(crate) fn plan(turn: &Turn) -> Option<Plan> {
    turn.catalog
        .offers_handoff
        .then_some(Plan::End(None, Ending::Handoff))
}

/// "Who is my agent?" and "are you human?" ask about someone, and not for them.
fn looks_up(word: &str) -> bool {
    static LOOKING_UP: Lexicon = Lexicon::new(
        "my mi who quien which cual the el la you this show list find ver buscar listar mostrar",
    );

    LOOKING_UP.has_exactly(word)
}
