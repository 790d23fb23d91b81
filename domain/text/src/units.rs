//! Units of measure, so that 60 minutes is one hour and never 60 days.

use rust_decimal::Decimal;

use crate::{Locale, format};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dimension {
    Time,
    /// Months and years are no fixed number of seconds.
    Calendar,
    Mass,
    Length,
    Volume,
    Energy,
    Data,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Unit {
    /// What a manifest calls it.
    pub name: &'static str,
    /// Folded, with spaces between them.
    spellings: &'static str,
    dimension: Dimension,
    /// In a unit of the dimension that is small enough to make every size whole.
    size: u64,
}

const fn unit(
    name: &'static str,
    spellings: &'static str,
    dimension: Dimension,
    size: u64,
) -> Unit {
    Unit {
        name,
        spellings,
        dimension,
        size,
    }
}

#[rustfmt::skip]
pub static UNITS: [Unit; 25] = [
    unit("milliseconds", "ms millisecond milliseconds milisegundos", Dimension::Time, 1),
    unit("seconds", "sec secs second seconds seg segundo segundos", Dimension::Time, 1_000),
    unit("minutes", "mins minute minutes minuto minutos", Dimension::Time, 60_000),
    unit("hours", "h hs hr hrs hour hours hora horas", Dimension::Time, 3_600_000),
    unit("days", "day days dia dias night nights noche noches", Dimension::Time, 86_400_000),
    unit("weeks", "week weeks semana semanas", Dimension::Time, 604_800_000),
    unit("months", "mo month months mes meses", Dimension::Calendar, 1),
    unit("years", "yr yrs year years ano anos", Dimension::Calendar, 12),
    unit("g", "g gram grams gramo gramos", Dimension::Mass, 1_000),
    unit("kg", "kg kgs kilo kilos kilogram kilograms kilogramos", Dimension::Mass, 1_000_000),
    unit("t", "tonne tonnes ton tons tonelada toneladas", Dimension::Mass, 1_000_000_000),
    unit("lb", "lb lbs", Dimension::Mass, 453_592),
    unit("cm", "cm centimetres centimeters centimetros", Dimension::Length, 100),
    unit("m", "metre metres meter meters metro metros", Dimension::Length, 10_000),
    unit("km", "km kms kilometres kilometers kilometros", Dimension::Length, 10_000_000),
    unit("mi", "mile miles milla millas", Dimension::Length, 16_093_440),
    unit("ml", "ml millilitres milliliters mililitros", Dimension::Volume, 1),
    unit("l", "l litre litres liter liters litro litros", Dimension::Volume, 1_000),
    unit("kWh", "kwh", Dimension::Energy, 1),
    unit("MWh", "mwh", Dimension::Energy, 1_000),
    unit("bytes", "byte bytes", Dimension::Data, 1),
    unit("KB", "kb kib kilobytes", Dimension::Data, 1 << 10),
    unit("MB", "mb mib megabytes megas", Dimension::Data, 1 << 20),
    unit("GB", "gb gib gigabytes gigas", Dimension::Data, 1 << 30),
    unit("TB", "tb tib terabytes", Dimension::Data, 1 << 40),
];

/// People say these too, but a manifest cannot declare them.
#[rustfmt::skip]
static UNDECLARED: [Unit; 5] = [
    unit("fortnights", "fortnight fortnights", Dimension::Time, 1_209_600_000),
    unit("oz", "oz ounce ounces onza onzas", Dimension::Mass, 28_350),
    unit("in", "inch inches pulgada pulgadas", Dimension::Length, 254),
    unit("ft", "ft foot feet", Dimension::Length, 3_048),
    unit("gal", "gallon gallons galon galones", Dimension::Volume, 3_785),
];

impl Unit {
    pub fn named(name: &str) -> Option<&'static Self> {
        UNITS.iter().find(|unit| unit.name == name)
    }

    /// The unit that a folded word is, in Spanish or English.
    pub fn spelled(word: &str) -> Option<&'static Self> {
        let mut all = UNITS.iter().chain(&UNDECLARED);
        all.find(|unit| unit.spellings.split(' ').any(|it| it == word))
    }

    /// The same for a word that follows a number, where "min" is no minimum and "m" no initial.
    pub fn after_a_number(word: &str) -> Option<&'static Self> {
        Self::spelled(match word {
            "min" => "minutes",
            "m" | "mts" => "metres",
            "pound" | "pounds" | "libra" | "libras" => "lb",
            "pies" => "feet",
            other => other,
        })
    }

    /// The unit of the number that may follow this one bare, as in "1 hora 45" and "4 kilos 200".
    pub fn subdivision(&self) -> Option<&'static Self> {
        Self::spelled(match self.name {
            "hours" => "minutes",
            "kg" => "g",
            "lb" => "oz",
            "m" => "cm",
            "ft" => "inches",
            _ => return None,
        })
    }

    pub fn measures_the_same_as(&self, other: &Self) -> bool {
        self.dimension == other.dimension
    }

    /// What `value` of this unit is in `other`. Sizes of data have two readings, since a kilobyte
    /// is 1,024 bytes to some and 1,000 to others.
    pub fn convert(&self, value: Decimal, other: &Self) -> Vec<Decimal> {
        if !self.measures_the_same_as(other) {
            return Vec::new();
        }
        let scaled = |from: u64, to: u64| value.checked_mul(from.into())?.checked_div(to.into());
        let decimal = |size: u64| 1_000_u64.pow(size.ilog2() / 10);
        let in_thousands = (self.dimension == Dimension::Data)
            .then(|| scaled(decimal(self.size), decimal(other.size)))
            .flatten();
        scaled(self.size, other.size)
            .into_iter()
            .chain(in_thousands)
            .collect()
    }

    /// "12 kg", "3 días", and bytes in the largest unit that they fill.
    pub fn show(&self, locale: &Locale, value: Decimal) -> String {
        let mut larger = UNITS
            .iter()
            .rev()
            .filter(|it| it.dimension == Dimension::Data);
        let filled = larger.find(|it| self.name == "bytes" && value >= it.size.into());
        if let Some(unit) = filled.filter(|it| it.size > 1) {
            return unit.show(
                locale,
                (value / Decimal::from(unit.size)).round_dp(1).normalize(),
            );
        }
        let spanish = match self.name {
            "milliseconds" => ["milisegundo", "milisegundos"],
            "seconds" => ["segundo", "segundos"],
            "minutes" => ["minuto", "minutos"],
            "hours" => ["hora", "horas"],
            "days" => ["día", "días"],
            "weeks" => ["semana", "semanas"],
            "months" => ["mes", "meses"],
            "years" => ["año", "años"],
            symbol => [symbol; 2],
        };
        let english = [self.name.strip_suffix('s').unwrap_or(self.name), self.name];
        let name = locale.language.pick(spanish, english)[usize::from(value != Decimal::ONE)];
        format!("{} {name}", format::number(locale, value))
    }

    pub fn is_duration(&self) -> bool {
        matches!(self.dimension, Dimension::Time | Dimension::Calendar)
    }
}
