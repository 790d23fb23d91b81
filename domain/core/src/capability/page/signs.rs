//! The usual ways in which an API says that a list goes on, in its headers or around the list.

use std::sync::LazyLock;

use forgium_text::pattern;
use http::HeaderMap;
use http::header::LINK;
use regex::Regex;
use serde_json::Value;
use url::Url;

use crate::document::{scalar_text, whole_number};

const TOTAL_HEADERS: [&str; 5] = [
    "x-total-count",
    "x-total",
    "x-wp-total",
    "total-count",
    "x-pagination-total-count",
];

// A name is compared without its case and its punctuation, so `total_count` is also `totalCount`.
const ENVELOPE_PARTS: [&str; 8] = [
    "meta",
    "metadata",
    "pagination",
    "paging",
    "page",
    "pageinfo",
    "links",
    "responsemetadata",
];
const TOTALS: [&str; 7] = [
    "totalcount",
    "totalresults",
    "totalelements",
    "totalentries",
    "totalrecords",
    "totalrows",
    "odatacount",
];
/// In a cart or a bill these count money or units, so they need another sign of paging.
const DOUBTFUL_TOTALS: [&str; 4] = ["total", "totalitems", "totalsize", "count"];
const POSITIONS: [&str; 10] = [
    "page",
    "currentpage",
    "pagesize",
    "perpage",
    "offset",
    "skip",
    "startat",
    "totalpages",
    "next",
    "previous",
];
const NEXT_LINKS: [&str; 6] = [
    "next",
    "nexturl",
    "nextpage",
    "nextpageurl",
    "nextlink",
    "odatanextlink",
];
const CURSORS: [&str; 4] = ["nextcursor", "nextpagetoken", "nexttoken", "endcursor"];
const MORE_FLAGS: [&str; 3] = ["hasmore", "hasnext", "hasnextpage"];

static LINKS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)<([^>]*)>[^<]*?;\s*rel\s*=\s*"?([a-z ]+)"#));

#[derive(Default)]
pub(super) struct Signs {
    pub total: Option<u64>,
    /// A total that may be of something else.
    pub doubtful_total: Option<u64>,
    /// `None` if only the total can tell.
    pub has_more: Option<bool>,
    pub has_earlier: bool,
    /// The query of the link to the next page.
    pub next_query: Vec<(String, String)>,
    pub cursor: Option<String>,
}

impl Signs {
    /// `url` is the capability's.
    pub fn read(headers: &HeaderMap, body: &Value, url: &str) -> Self {
        let mut signs = Self::default();
        signs.read_envelope(body, url);
        signs.read_headers(headers, url);
        signs
    }

    pub fn may_be_partial(&self) -> bool {
        self.total.is_some() || self.has_more == Some(true) || self.has_earlier
    }

    fn read_headers(&mut self, headers: &HeaderMap, url: &str) {
        let count = |name| headers.get(name)?.to_str().ok()?.trim().parse().ok();
        self.total = TOTAL_HEADERS.into_iter().find_map(count).or(self.total);
        let lines = headers.get_all(LINK).into_iter();
        let links = lines.filter_map(|it| it.to_str().ok());
        for link in links.flat_map(|line| LINKS.captures_iter(line)) {
            for relation in link[2].to_ascii_lowercase().split(' ') {
                match relation {
                    "next" => self.follow(&link[1], url),
                    "prev" | "previous" => self.has_earlier = true,
                    _ => {}
                }
            }
        }
        if self.has_earlier {
            self.has_more.get_or_insert(false);
        }
    }

    fn read_envelope(&mut self, body: &Value, url: &str) {
        let mut members = Vec::new();
        gather(body, &mut members);
        let named = |names: &'static [&str]| {
            let members = members
                .iter()
                .filter(move |(name, _)| is_one_of(name, names));
            members.map(|(_, value)| *value)
        };
        let link = named(&NEXT_LINKS).find_map(|it| it.as_str().or(it["href"].as_str()));
        if let Some(link) = link.filter(|it| it.contains('?')) {
            self.follow(link, url);
        }
        self.cursor = named(&CURSORS)
            .filter_map(scalar_text)
            .find(|it| !it.is_empty());
        let flag = named(&MORE_FLAGS).find_map(Value::as_bool);
        let goes_on = self.cursor.is_some() || named(&["nextpage"]).any(Value::is_number);
        self.has_more = flag.or(self.has_more).or(goes_on.then_some(true));

        let is_paged = self.has_more.is_some() || named(&POSITIONS).next().is_some();
        self.doubtful_total = named(&DOUBTFUL_TOTALS).filter_map(whole_number).max();
        let total = named(&TOTALS).find_map(whole_number);
        self.total = total.or(self.doubtful_total.filter(|_| is_paged));
    }

    fn follow(&mut self, link: &str, url: &str) {
        self.has_more = Some(true);
        if let Ok(next) = Url::parse(url).and_then(|base| base.join(link)) {
            self.next_query = next.query_pairs().into_owned().collect();
        }
    }
}

/// The members of an object, and of those inside it that describe the reply and not its data.
fn gather<'a>(value: &'a Value, members: &mut Vec<(&'a str, &'a Value)>) {
    for (name, member) in value.as_object().into_iter().flatten() {
        members.push((name, member));
        if is_envelope_part(name) {
            gather(member, members);
        }
    }
}

pub(super) fn is_envelope_part(name: &str) -> bool {
    is_one_of(name, &ENVELOPE_PARTS)
}

pub(super) fn is_one_of(name: &str, names: &[&str]) -> bool {
    let letters = name.bytes().filter(u8::is_ascii_alphanumeric);
    let letters = letters.map(|letter| letter.to_ascii_lowercase());
    names.iter().any(|it| letters.clone().eq(it.bytes()))
}
