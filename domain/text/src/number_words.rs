//! Whole numbers spelled out in Spanish or English.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::fold;
use super::numbers::Number;
use super::tokens::word_spans;

const FROM_ZERO: [&str; 2] = [
    "cero uno|un|una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce \
     quince dieciseis diecisiete dieciocho diecinueve veinte veintiuno|veintiun|veintiuna veintidos \
     veintitres veinticuatro veinticinco veintiseis veintisiete veintiocho veintinueve",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
     fifteen sixteen seventeen eighteen nineteen twenty",
];
const FROM_THIRTY: &str = "treinta|thirty cuarenta|forty cincuenta|fifty sesenta|sixty \
    setenta|seventy ochenta|eighty noventa|ninety";
const FROM_HUNDRED: &str = "cien|ciento doscientos|doscientas trescientos|trescientas \
    cuatrocientos|cuatrocientas quinientos|quinientas seiscientos|seiscientas \
    setecientos|setecientas ochocientos|ochocientas novecientos|novecientas";

static VALUES: LazyLock<HashMap<&str, u64>> = LazyLock::new(|| {
    let series = [
        (FROM_ZERO[0], 0, 1),
        (FROM_ZERO[1], 0, 1),
        (FROM_THIRTY, 30, 10),
        (FROM_HUNDRED, 100, 100),
    ];
    let mut values = HashMap::default();
    for (names, first, step) in series {
        for (spellings, value) in names.split(' ').zip((first..).step_by(step)) {
            values.extend(spellings.split('|').map(|spelling| (spelling, value)));
        }
    }
    values
});

/// The number of an English ordinal from "thirteenth" on, which is its cardinal with an ending.
pub fn of_ordinal(word: &str) -> Option<u64> {
    let cardinal = word.strip_suffix("th")?.replace("tie", "ty");
    VALUES.get(cardinal.as_str()).copied().filter(|it| *it > 12)
}

/// The power of ten that a folded word multiplies by.
pub fn scale(word: &str) -> Option<u32> {
    match word {
        "hundred" => Some(2),
        "mil" | "thousand" => Some(3),
        "millon" | "millones" | "million" => Some(6),
        "billion" => Some(9),
        "billon" | "billones" | "trillion" => Some(12),
        _ => None,
    }
}

/// The same for slang, which is a scale only after a number: "ten grand" has one, and "grand
/// total" does not.
fn slang_scale(word: &str) -> Option<u32> {
    match word {
        "grand" | "luca" | "lucas" => Some(3),
        "palo" | "palos" => Some(6),
        _ => None,
    }
}

/// The power of ten of a folded word that is known to follow a number or a share, slang included.
pub fn scale_of(word: &str) -> Option<u32> {
    scale(word).or_else(|| slang_scale(word))
}

/// The power of ten, and the length, of a scale such as `k` or ` mil millones` that opens `text`.
pub fn scale_at(text: &str) -> Option<(i32, usize)> {
    let (exponent, length) = scale_word_at(text)?;
    let greater = scale_word_at(&text[length..]).filter(|&(next, _)| next > exponent);
    let (more, rest) = greater.unwrap_or_default();
    Some((exponent + more, length + rest))
}

fn scale_word_at(text: &str) -> Option<(i32, usize)> {
    let rest = text.strip_prefix(' ').unwrap_or(text);
    let word = rest.split(|it: char| !it.is_alphanumeric()).next()?;
    let space = text.len() - rest.len();
    let exponent = match word {
        "k" | "K" if space == 0 => 3,
        "M" | "MM" if space == 0 => 6,
        _ if word.starts_with(['m', 'M', 't', 'T', 'b', 'B', 'h', 'H']) => scale(&fold(word))?,
        _ => slang_scale(word)?,
    };
    Some((exponent.cast_signed(), space + word.len()))
}

pub fn find(text: &str) -> Vec<Number> {
    let mut numbers = Vec::new();
    let mut open: Option<(Range<usize>, Sum)> = None;
    for Range { start, end } in word_spans(text) {
        let mut word = fold(&text[start..end]);
        // "Room twelve oh five".
        if word == "oh" && open.is_some() {
            word = "zero".to_owned();
        }
        if matches!(word.as_str(), "y" | "and") {
            continue;
        }
        if let Some((span, sum)) = &mut open
            && let Some(next) = sum.then(&text[span.end..start], &word)
        {
            (span.end, *sum) = (end, next);
            continue;
        }
        numbers.extend(open.take().and_then(|open| close(text, open)));
        open = Sum::default().with(&word).map(|sum| (start..end, sum));
    }
    numbers.extend(open.and_then(|open| close(text, open)));
    numbers
}

fn close(text: &str, (span, sum): (Range<usize>, Sum)) -> Option<Number> {
    let is_article = |article: &str| text[span.clone()].eq_ignore_ascii_case(article);
    (!is_article("un") && !is_article("una")).then(|| Number {
        span,
        readings: vec![sum.total.to_string()],
        in_words: true,
    })
}

/// A number that is being read, word by word.
#[derive(Clone, Copy, Default)]
struct Sum {
    total: u64,
    /// What is added next must be less: 10 after "twenty", 1,000 after "mil".
    room: Option<u64>,
}

impl Sum {
    fn then(self, between: &str, word: &str) -> Option<Self> {
        let joins = match between {
            " " | "-" => true,
            " y " => self.room == Some(10),
            " and " => self.room >= Some(100) && scale(word).is_none(),
            _ => false,
        };
        self.with(word).filter(|_| joins)
    }

    fn with(self, word: &str) -> Option<Self> {
        let slang = || slang_scale(word).filter(|_| self.room.is_some());
        if let Some(exponent) = scale(word).or_else(slang) {
            let factor = 10_u64.pow(exponent);
            // "Mil" multiplies only the "doscientos" of "un millón doscientos mil".
            let part = self.total % factor;
            let times = if self.room.is_none() { 1 } else { part };
            let total = (self.total - part).checked_add(times.checked_mul(factor)?)?;
            return (times > 0).then_some(Self {
                total,
                room: Some(factor),
            });
        }
        let value = *VALUES.get(word)?;
        let room = match value {
            100.. => 100,
            20.. if value % 10 == 0 => 10,
            _ => 0,
        };
        let fits = self.room.is_none_or(|room| (1..room).contains(&value));
        fits.then_some(Self {
            total: self.total.checked_add(value)?,
            room: Some(room),
        })
    }
}
