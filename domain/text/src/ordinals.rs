//! Places in a list as people name them, in Spanish or English: "segundo", "3rd", "last".

const FROM_FIRST: [&str; 10] = [
    "primer primero primera first",
    "segundo segunda second",
    "tercer tercero tercera third",
    "cuarto cuarta fourth",
    "quinto quinta fifth",
    "sexto sexta sixth",
    "septimo septima seventh",
    "octavo octava eighth",
    "noveno novena ninth",
    "decimo decima tenth",
];
const FROM_LAST: [&str; 2] = [
    "ultimo ultima last",
    "penultimo penultima anteultimo anteultima penultimate",
];
/// What may follow the digits, as in "2nd", "2do" and "2º", whose sign folds to a letter.
const ENDINGS: &str = "st nd rd th o a ro ra er do da to ta mo ma vo va no na";

/// A place, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordinal {
    FromFirst(usize),
    FromLast(usize),
}

impl Ordinal {
    pub fn named(folded_word: &str) -> Option<Self> {
        let place = |names: &[&str]| names.iter().position(|it| has(it, folded_word));
        let in_digits = || {
            let digits = folded_word.trim_end_matches(char::is_alphabetic);
            let ordinal = Self::numbered(digits);
            ordinal.filter(|_| has(ENDINGS, &folded_word[digits.len()..]))
        };
        let from_first = place(&FROM_FIRST).map(Self::FromFirst);
        from_first
            .or_else(|| place(&FROM_LAST).map(Self::FromLast))
            .or_else(in_digits)
    }

    /// The place that a plain number such as "2" gives.
    pub fn numbered(digits: &str) -> Option<Self> {
        let number: usize = digits.parse().ok()?;
        number.checked_sub(1).map(Self::FromFirst)
    }

    /// Its index in a list of this length, if the list is long enough.
    pub fn index_in(self, length: usize) -> Option<usize> {
        match self {
            Self::FromFirst(place) => (place < length).then_some(place),
            Self::FromLast(place) => length.checked_sub(place + 1),
        }
    }
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
