//! Whom a turn is talking to: their language, their region's conventions and their time zone.

use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};
pub use chrono_tz::Tz as TimeZone;
use icu_locale_core::LanguageIdentifier;
use icu_locale_core::subtags::{Region, language};

use crate::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Locale {
    pub language: Language,
    region: Option<Region>,
    pub zone: TimeZone,
}

/// Which comes first in a date such as 03/12/2027.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl From<Language> for Locale {
    fn from(language: Language) -> Self {
        Self {
            language,
            region: None,
            zone: TimeZone::UTC,
        }
    }
}

impl Locale {
    /// Reads a tag such as `en-US` or `es_AR`, if its language is one of ours.
    pub fn parse(tag: &str) -> Option<Self> {
        let mut subtags = tag.trim().split(['-', '_', '.']);
        let language: Language = subtags.next()?.to_ascii_lowercase().parse().ok()?;
        Some(Self {
            region: subtags.find_map(|subtag| subtag.parse().ok()),
            ..language.into()
        })
    }

    #[must_use]
    pub fn in_zone(self, zone: TimeZone) -> Self {
        Self { zone, ..self }
    }

    /// A code such as `AR`.
    pub fn region(&self) -> Option<&str> {
        self.region.as_ref().map(Region::as_str)
    }

    /// `None` for English with no region, which is written both ways.
    pub fn date_order(&self) -> Option<DateOrder> {
        match (self.language, self.region()) {
            (Language::En, None) => None,
            (Language::En, Some("US" | "PH" | "PR" | "CA")) => Some(DateOrder::MonthFirst),
            _ => Some(DateOrder::DayFirst),
        }
    }

    /// Whether the region lies south of the equator, or `None` if there is no region.
    pub fn is_southern(&self) -> Option<bool> {
        const SOUTHERN: [&str; 10] = ["AR", "AU", "BO", "BR", "CL", "NZ", "PE", "PY", "UY", "ZA"];

        self.region().map(|it| SOUTHERN.contains(&it))
    }

    /// What the user's clock shows at that moment.
    pub fn local(&self, moment: DateTime<Utc>) -> NaiveDateTime {
        moment.with_timezone(&self.zone).naive_local()
    }

    pub fn today(&self, now: DateTime<Utc>) -> NaiveDate {
        self.local(now).date()
    }

    pub(crate) fn icu(&self) -> icu_locale_core::Locale {
        let language = self.language.pick(language!("es"), language!("en"));
        LanguageIdentifier::from((language, None, self.region)).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_names_its_language_and_region() {
        let locale = Locale::parse("EN_us").unwrap();
        assert_eq!(
            (locale.language, locale.region()),
            (Language::En, Some("US"))
        );
        assert_eq!(Locale::parse("es-419").unwrap().region(), Some("419"));
        assert_eq!(Locale::parse("pt-BR"), None);
    }

    #[test]
    fn today_is_the_users() {
        let zone = "America/Argentina/Buenos_Aires".parse().unwrap();
        let now = "2027-01-05T01:30:00Z".parse().unwrap();
        let today = Locale::from(Language::Es).in_zone(zone).today(now);
        assert_eq!(today.to_string(), "2027-01-04");
    }
}
