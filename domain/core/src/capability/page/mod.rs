//! A reply that holds only part of a list, and how to ask for the next part.
//!
//! Invariant: a host's link gives the next page's parameters and nothing else. The call still goes to
//! the capability's own URL, with its own credential and bound inputs.

mod list;
mod signs;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Arguments, Definition, Method, Reply, Request};
use crate::document::scalar_text;
use crate::schema;
use list::List;
pub use list::is_sum_of_rows;
pub use signs::is_about_paging;
use signs::{Signs, is_one_of};

const MAX_PARAMETER_BYTES: usize = 2_048;

const PAGE_INPUTS: [&str; 4] = ["page", "pagenumber", "pageindex", "pagina"];
const OFFSET_INPUTS: [&str; 5] = ["offset", "skip", "start", "startat", "startindex"];
const CURSOR_INPUTS: [&str; 6] = [
    "cursor",
    "after",
    "pagetoken",
    "nexttoken",
    "nextcursor",
    "continuationtoken",
];
const LAST_ID_INPUTS: [&str; 2] = ["startingafter", "afterid"];

pub struct Page {
    /// The JSON pointer to the list in the result.
    pub list: String,
    pub rows: u64,
    /// The rows of the earlier pages that the user has been through.
    pub rows_before: u64,
    /// The rows of the whole list, if the host says.
    pub total: Option<u64>,
    pub next: Option<NextPage>,
}

impl Page {
    /// Whether the user has now been through the whole list, a page at a time.
    pub fn is_last(&self) -> bool {
        let seen = self.rows_before + self.rows;
        self.rows_before > 0 && self.next.is_none() && self.total.is_none_or(|it| it == seen)
    }
}

/// It is stored with a conversation, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NextPage {
    parameters: Vec<(String, String)>,
    rows_before: u64,
}

type Parameters = Vec<(String, String)>;

/// What a reply says about paging. It is read before the reply is cut down to its schema, which
/// seldom declares such fields.
pub(super) struct Paging<'a> {
    definition: &'a Definition,
    arguments: &'a Arguments,
    list: String,
    is_envelope: bool,
    signs: Signs,
    secrets: &'a [&'a str],
}

impl<'a> Paging<'a> {
    /// `None` if the reply has no list.
    pub fn read(definition: &'a Definition, reply: &Reply<'a>, body: &Value) -> Option<Self> {
        let list = List::main(&definition.output_schema, body)?;
        let mut paging = Self {
            definition,
            arguments: reply.arguments,
            signs: Signs::read(reply.headers, &list, &definition.url),
            is_envelope: list.has_usual_name && !list.is_in_a_record(),
            list: list.pointer,
            secrets: reply.secrets,
        };
        if paging.signs.doubtful_total.is_some() && paging.takes_a_position() {
            paging.signs.total = paging.signs.total.or(paging.signs.doubtful_total);
        }
        Some(paging)
    }

    /// Whether the result is an envelope with nothing in it, such as `{"count": 0, "results": []}`.
    pub fn has_no_rows(&self, result: &Value) -> bool {
        (self.is_envelope || self.signs.total == Some(0))
            && self.rows_in(result).is_some_and(<[_]>::is_empty)
    }

    /// `None` if the result's list is all there is.
    pub fn page_of(&self, result: &Value) -> Option<Page> {
        let items = self.rows_in(result).filter(|it| !it.is_empty())?;
        let rows_before = self.arguments.page.as_ref().map_or(0, |it| it.rows_before);
        let rows = items.len() as u64;
        let seen = rows_before + rows;
        // Some hosts count only the page, which shows when they say that more follows.
        let least = seen + u64::from(self.signs.has_more == Some(true));
        let total = self.signs.total.filter(|&total| total >= least);
        let has_more = self.signs.goes_on(total, seen);
        let is_partial =
            has_more || rows_before > 0 || self.signs.has_earlier || total > Some(rows);
        let parameters = has_more.then(|| self.next_parameters(items)).flatten();
        is_partial.then(|| Page {
            list: self.list.clone(),
            rows,
            rows_before,
            total,
            next: parameters.map(|parameters| NextPage {
                parameters,
                rows_before: seen,
            }),
        })
    }

    fn rows_in<'v>(&self, result: &'v Value) -> Option<&'v [Value]> {
        Some(result.pointer(&self.list)?.as_array()?)
    }

    fn next_parameters(&self, items: &[Value]) -> Option<Parameters> {
        let mut parameters = self.signs.next_query.clone();
        parameters.retain(|(name, value)| {
            !is_set_by_code(self.definition, name) && !self.secrets.contains(&value.as_str())
        });
        if self.definition.method != Method::Get {
            parameters
                .retain(|(name, _)| self.definition.input_schema["properties"][name].is_object());
        }
        if parameters.is_empty() {
            parameters.push(self.next_position(items)?);
        }
        let bytes = parameters
            .iter()
            .map(|(name, value)| name.len() + value.len());
        (bytes.sum::<usize>() <= MAX_PARAMETER_BYTES).then_some(parameters)
    }

    /// Without a link, the capability's own inputs say how it pages.
    fn next_position(&self, items: &[Value]) -> Option<(String, String)> {
        let after = |names, told: Option<u64>, step: u64, first: u64| {
            let (name, declared) = self.input_among(names)?;
            let usual = declared["default"]
                .as_u64()
                .or(declared["minimum"].as_u64());
            let current = told.or(self.sent(name)).or(usual).unwrap_or(first);
            Some((name.to_owned(), current.checked_add(step)?.to_string()))
        };
        let at =
            |names, value: Option<String>| Some((self.input_among(names)?.0.to_owned(), value?));
        at(&CURSOR_INPUTS, self.signs.cursor.clone())
            .or_else(|| at(&LAST_ID_INPUTS, scalar_text(&items.last()?["id"])))
            .or_else(|| after(&OFFSET_INPUTS, None, items.len() as u64, 0))
            .or_else(|| after(&PAGE_INPUTS, self.signs.page_number, 1, 1))
    }

    fn takes_a_position(&self) -> bool {
        let kinds: [&[&str]; 2] = [&PAGE_INPUTS, &OFFSET_INPUTS];
        kinds.iter().any(|names| self.input_among(names).is_some())
    }

    /// A `start` is a position only if it is a number, and no date is one.
    fn input_among(&self, names: &[&str]) -> Option<(&'a str, &'a Value)> {
        let mut inputs = schema::properties(&self.definition.input_schema);
        let is_a_time = |name, declared: &Value| match declared["format"].as_str() {
            Some(format) => format.starts_with("date"),
            None => is_one_of(name, &["start"]) && schema::type_of(declared) == Some("string"),
        };
        inputs.find(|(name, declared)| is_one_of(name, names) && !is_a_time(name, declared))
    }

    /// The number that this call gave an input.
    fn sent(&self, name: &str) -> Option<u64> {
        let mut paged = self.arguments.page.iter().flat_map(|it| &it.parameters);
        let paged = paged
            .find(|(it, _)| it == name)
            .map(|(_, value)| value.clone());
        paged
            .or_else(|| scalar_text(self.arguments.values.get(name)?))?
            .parse()
            .ok()
    }
}

impl NextPage {
    /// The arguments that ask for this page, if the capability's own inputs can.
    pub fn as_arguments(&self, definition: &Definition) -> Option<Value> {
        let inputs = Vec::from_iter(self.declared_inputs(definition));
        (inputs.len() == self.parameters.len()).then(|| inputs.into_iter().collect())
    }

    /// The parameters that are scalar inputs of the capability, in their declared types.
    pub(super) fn declared_inputs(
        &self,
        definition: &Definition,
    ) -> impl Iterator<Item = (String, Value)> {
        self.parameters.iter().filter_map(|(name, text)| {
            let declared = schema::property(&definition.input_schema, name)?;
            Some((name.clone(), schema::from_text(declared, text)?))
        })
    }

    /// Adds the other parameters, in place of any that the capability's URL fixes.
    pub(super) fn add_to_query(&self, definition: &Definition, request: &mut Request) {
        let is_undeclared = |(name, _): &&(String, String)| {
            schema::property(&definition.input_schema, name).is_none()
                && !is_set_by_code(definition, name)
        };
        let added = Vec::from_iter(self.parameters.iter().filter(is_undeclared));
        if added.is_empty() || definition.method != Method::Get {
            return;
        }
        let mut kept = Vec::from_iter(request.url.query_pairs().into_owned());
        kept.retain(|(name, _)| added.iter().all(|(other, _)| other != name));
        let mut query = request.url.query_pairs_mut();
        query.clear().extend_pairs(kept).extend_pairs(added);
    }
}

fn is_set_by_code(definition: &Definition, name: &str) -> bool {
    definition.bound_inputs.contains_key(name) || definition.auth.query_name() == Some(name)
}
