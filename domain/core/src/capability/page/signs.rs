//! The usual ways in which an API says that a list goes on, in its headers or around the list.

use std::sync::LazyLock;

use forgium_text::pattern;
use http::HeaderMap;
use http::header::{CONTENT_RANGE, LINK};
use regex::Regex;
use serde_json::{Map, Value};
use url::Url;

use super::list::{List, is_sum_of_rows};
use crate::document::{scalar_text, whole_number};

const TOTAL_HEADERS: [&str; 5] = [
    "x-total-count",
    "x-total",
    "x-wp-total",
    "total-count",
    "x-pagination-total-count",
];

// A name is compared without its case and its punctuation, so `total_count` is also `totalCount`.
const ENVELOPE_PARTS: [&str; 9] = [
    "meta",
    "metadata",
    "pagination",
    "paging",
    "page",
    "pageable",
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
/// An object with one of these is a thing, such as an order, and not just an envelope.
const OF_A_RECORD: [&str; 5] = ["id", "uuid", "currency", "subtotal", "tax"];
/// In a record these may be about the thing, as the next chapter is.
const AMBIGUOUS: [&str; 4] = ["next", "previous", "page", "last"];
const PAGE_NUMBERS: [&str; 3] = ["page", "currentpage", "pagenumber"];
const PAGE_COUNTS: [&str; 3] = ["totalpages", "pagecount", "lastpage"];
const NEXT_LINKS: [&str; 7] = [
    "next",
    "nexturl",
    "nextpage",
    "nextpageurl",
    "nextlink",
    "odatanextlink",
    "nextrecordsurl",
];
const CURSORS: [&str; 4] = ["nextcursor", "nextpagetoken", "nexttoken", "endcursor"];
const MORE_FLAGS: [&str; 3] = ["hasmore", "hasnext", "hasnextpage"];
const LAST_FLAGS: [&str; 3] = ["last", "islast", "islastpage"];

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
    /// As the host numbers its pages, from 0 or from 1.
    pub page_number: Option<u64>,
    pub page_count: Option<u64>,
}

impl Signs {
    /// `url` is the capability's.
    pub fn read(headers: &HeaderMap, list: &List, url: &str) -> Self {
        let mut signs = Self::default();
        signs.read_envelope(list, url);
        signs.read_headers(headers, url);
        signs
    }

    /// Whether the list goes on after `seen` rows.
    pub fn goes_on(&self, total: Option<u64>, seen: u64) -> bool {
        let by_pages = self.page_number.zip(self.page_count);
        self.has_more
            .or(total.map(|total| total > seen))
            .unwrap_or(by_pages.is_some_and(|(number, count)| number.max(1) < count))
    }

    fn read_headers(&mut self, headers: &HeaderMap, url: &str) {
        let count = |name| headers.get(name)?.to_str().ok()?.trim().parse().ok();
        let range = || {
            let range = headers.get(CONTENT_RANGE)?.to_str().ok()?;
            let (_, total) = range
                .split_once('/')
                .filter(|_| !range.starts_with("bytes"))?;
            total.parse().ok()
        };
        let total = TOTAL_HEADERS.into_iter().find_map(count).or_else(range);
        self.total = total.or(self.total);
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

    fn read_envelope(&mut self, list: &List, url: &str) {
        let mut members = Members::default();
        list.holders.iter().for_each(|it| members.gather(it));
        self.read_what_follows(&members, url);
        let earlier = members.named(&["previous", "prev"]).any(Value::is_string);
        self.page_number = members.named(&PAGE_NUMBERS).find_map(whole_number);
        self.page_count = members.named(&PAGE_COUNTS).find_map(whole_number);
        self.has_earlier = earlier || self.page_number > Some(1);

        // A count has no decimal point.
        let counts = members.named(&DOUBTFUL_TOTALS).filter_map(Value::as_u64);
        let doubtful = counts
            .filter(|&it| !is_sum_of_rows(it as f64, list.rows))
            .max();
        let is_paged = self.has_more.is_some() || members.named(&POSITIONS).next().is_some();
        let total = members.named(&TOTALS).find_map(whole_number);
        self.total = total.or(doubtful.filter(|_| is_paged));
        self.doubtful_total = doubtful.filter(|_| !list.is_in_a_record());
    }

    fn read_what_follows(&mut self, members: &Members, url: &str) {
        let mut links = members.named(&NEXT_LINKS);
        let next = links.find_map(|it| it.as_str().or(it["href"].as_str()));
        if let Some(link) = next.filter(|it| it.contains(['?', '/'])) {
            self.follow(link, url);
        }
        let mut cursors = members.named(&CURSORS).filter_map(scalar_text);
        self.cursor = cursors.find(|it| !it.is_empty());
        let goes_on = self.cursor.is_some() || members.named(&["nextpage"]).any(Value::is_number);
        let mut pointers = members.named(&NEXT_LINKS).chain(members.named(&CURSORS));
        let has_ended = pointers.any(Value::is_null);
        let flag = |names| members.named(names).find_map(Value::as_bool);
        self.has_more = flag(&MORE_FLAGS)
            .or(flag(&LAST_FLAGS).map(|is_last| !is_last))
            .or(self.has_more)
            .or((goes_on || has_ended).then_some(goes_on));
    }

    fn follow(&mut self, link: &str, url: &str) {
        self.has_more = Some(true);
        if let Ok(next) = Url::parse(url).and_then(|base| base.join(link)) {
            self.next_query = next.query_pairs().into_owned().collect();
        }
    }
}

/// The members of the objects around a list, and of those in them that describe the reply.
#[derive(Default)]
struct Members<'a>(Vec<(&'a str, &'a Value)>);

impl<'a> Members<'a> {
    fn gather(&mut self, object: &'a Map<String, Value>) {
        let is_record = is_record(object);
        for (name, member) in object {
            if !(is_record && is_one_of(name, &AMBIGUOUS)) {
                self.0.push((name, member));
            }
            if let Some(part) = member.as_object().filter(|_| is_envelope_part(name)) {
                self.gather(part);
            }
        }
    }

    fn named(&self, names: &'static [&str]) -> impl Iterator<Item = &'a Value> {
        let named = self.0.iter().filter(|(name, _)| is_one_of(name, names));
        named.map(|(_, value)| *value)
    }
}

/// Whether a member of this name, beside a page, only describes the paging.
pub fn is_about_paging(name: &str) -> bool {
    let totals = [&TOTALS[..], &DOUBTFUL_TOTALS, &PAGE_COUNTS];
    let places = [
        &POSITIONS[..],
        &NEXT_LINKS,
        &CURSORS,
        &MORE_FLAGS,
        &LAST_FLAGS,
    ];
    let mut kinds = totals.into_iter().chain(places);
    is_envelope_part(name) || kinds.any(|names| is_one_of(name, names))
}

pub(super) fn is_record(object: &Map<String, Value>) -> bool {
    object.keys().any(|name| is_one_of(name, &OF_A_RECORD))
}

pub(super) fn is_envelope_part(name: &str) -> bool {
    is_one_of(name, &ENVELOPE_PARTS)
}

pub(super) fn is_one_of(name: &str, names: &[&str]) -> bool {
    let letters = name.bytes().filter(u8::is_ascii_alphanumeric);
    let letters = letters.map(|letter| letter.to_ascii_lowercase());
    names.iter().any(|it| letters.clone().eq(it.bytes()))
}
