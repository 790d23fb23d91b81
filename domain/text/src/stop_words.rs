//! Articles, pronouns, prepositions and auxiliaries, folded.

use std::sync::LazyLock;

use foldhash::HashSet;

const SPANISH: &str = "a al algo algun alguna algunas alguno algunos ante aquel aquella asi cada como \
    con cual cuales cuando cuanta cuantas cuanto cuantos de del desde donde e el ella ellas ellos en \
    entre era eran es esa esas ese eso esos esta estan estas este esto estos estoy fue ha han hasta \
    hay he la las le les lo los mas me mi mis muy ni no nos nuestra nuestro o os para pero por que \
    quien quienes se sea ser si sin sobre son soy su sus tambien te tu tus u un una unas uno unos \
    usted vos y ya yo";

const ENGLISH: &str = "a about am an and any are as at be been being but by can could d did do does \
    for from had has have he her here him his how i if in into is it its ll m me my no nor not of on \
    or our re s she should so some such t than that the their them then there these they this those \
    to us ve was we were what when where which who whom whose why will with would you your";

static STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| SPANISH.split(' ').chain(ENGLISH.split(' ')).collect());

pub fn is_stop_word(folded_word: &str) -> bool {
    STOP_WORDS.contains(folded_word)
}
