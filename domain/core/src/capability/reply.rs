//! What an endpoint's reply means. Chat and the contract test both read it here.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use http::HeaderMap;
use http::header::CONTENT_TYPE;
use mime::Mime;
use serde_json::{Value, json};

use super::page::Paging;
use super::{Arguments, Capability, Failure, Page, Request, ResultHandling};
use crate::document::{self, Fault, any_scalar};
use crate::interaction::{self, Interaction};
use crate::mcp;
use crate::redaction::{hide_secrets, hide_tokens};
use crate::schema::{Sanitised, masked_pointer, mend, refit, sanitise, type_of};
use crate::time::Timestamp;

pub const MAX_REPLY_BYTES: usize = 1 << 20;

/// A successful reply, with what must be known of its request to read it.
pub struct Reply<'a> {
    pub arguments: &'a Arguments,
    pub headers: &'a HeaderMap,
    /// For an MCP tool, the result of `tools/call`.
    pub body: &'a [u8],
    /// The credential in each form that the host was given it, or could derive.
    pub secrets: &'a [&'a str],
}

/// A user is better served by part of a reply than by none. An integrator wants to hear of every fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Lenient,
    Strict,
}

/// What a call gave, when the endpoint's reply could be read.
pub enum CallResult {
    Data(Data),
    Empty,
    Interaction(Interaction),
}

/// A result that fits its output schema, and holds no secret.
#[derive(Default)]
pub struct Data {
    pub value: Value,
    /// Present if its list is only part of a longer one.
    pub page: Option<Page>,
    /// It is only an envelope around an empty list.
    pub has_no_rows: bool,
    /// The reply had to be mended to fit.
    pub has_drifted: bool,
    /// The names of the optional properties that were dropped because they did not fit.
    pub unavailable: Vec<String>,
}

impl From<Value> for Data {
    fn from(value: Value) -> Self {
        Self {
            value,
            ..Self::default()
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum StatusMeaning {
    HasBody,
    Empty,
    /// There is no such resource, or else the URL is mistyped.
    NotFound,
}

impl Capability {
    /// Judges the status alone, so that an error's body cannot reach a user.
    pub fn read_status(&self, request: &Request, status: u16) -> Result<StatusMeaning, Failure> {
        let is_grounded = self.definition.result_handling == ResultHandling::Grounded;
        match status {
            204 if is_grounded => Ok(StatusMeaning::Empty),
            404 if request.names_resource => Ok(StatusMeaning::NotFound),
            200..=299 => Ok(StatusMeaning::HasBody),
            404 => Err(Failure::of_status(
                status,
                " Check the URL; to say that nothing was found, answer 204.",
            )),
            _ => Err(Failure::of_status(status, "")),
        }
    }

    pub fn read_reply(
        &self,
        reply: &Reply,
        strictness: Strictness,
        now: Timestamp,
    ) -> Result<CallResult, Failure> {
        let schema = &self.definition.output_schema;
        let body = match self.definition.mcp_tool {
            Some(_) => mcp::value_of(schema, reply.body)?,
            None => Some(reply.parse(schema)?),
        };
        let Some(body) = body else {
            return Ok(CallResult::Empty);
        };
        if self.definition.result_handling == ResultHandling::HostInteraction {
            return self
                .read_interaction(reply, body, now)
                .map_err(Failure::invalid);
        }
        let kept = (strictness == Strictness::Strict).then(|| body.clone());
        let result = self.read_data(reply, body, strictness);
        result.map_err(|faults| Failure {
            schema_changes: kept.map(|it| self.schema_changes(&it)).unwrap_or_default(),
            ..Failure::invalid(faults)
        })
    }

    fn read_data(
        &self,
        reply: &Reply,
        body: Value,
        strictness: Strictness,
    ) -> Result<CallResult, Vec<Fault>> {
        const RENAMED: &str = "has none of the properties that output_schema declares";

        let paging = Paging::read(&self.definition, reply, &body);
        let mut data = match sanitise(&self.definition.output_schema, body) {
            Sanitised::Data(value) => Data::from(value),
            Sanitised::Empty => return Ok(CallResult::Empty),
            Sanitised::Drifted => return Err(vec![Fault::new("", RENAMED)]),
        };
        if let Err(faults) = self.validate_output(&data.value)
            && (strictness == Strictness::Strict || !self.mends(&mut data))
        {
            let schema = &self.definition.output_schema;
            let mask = |it: Fault| Fault::new(masked_pointer(schema, &it.pointer), it.message);
            return Err(faults.into_iter().map(mask).collect());
        }
        hide_secrets(&mut data.value, reply.secrets);
        hide_tokens(&mut data.value);
        if let Some(paging) = paging {
            data.page = paging.page_of(&data.value);
            data.has_no_rows = paging.has_no_rows(&data.value);
        }
        Ok(CallResult::Data(data))
    }

    /// If nothing is left, the call fails: "nothing found" would be a wrong answer.
    fn mends(&self, data: &mut Data) -> bool {
        data.has_drifted = true;
        data.unavailable = mend(&self.definition.output_schema, &mut data.value);
        any_scalar(&data.value, &mut |_| true) && self.validate_output(&data.value).is_ok()
    }

    fn schema_changes(&self, body: &Value) -> Vec<Value> {
        let declared = &*self.definition.output_schema;
        let [before, after] =
            [declared, &refit(declared, body)].map(|it| json!({"output_schema": it}));
        let changes = json_patch::diff(&before, &after).0;
        changes.iter().map(|change| json!(change)).collect()
    }

    /// Its references may well look like tokens, and they go to the host alone, so those stay.
    fn read_interaction(
        &self,
        reply: &Reply,
        mut body: Value,
        now: Timestamp,
    ) -> Result<CallResult, Vec<Fault>> {
        hide_secrets(&mut body, reply.secrets);
        let prepared = interaction::parse(&body, now)?;
        // The capability's own schema may be tighter than the canonical one.
        self.validate_output(&body)?;
        Ok(prepared.map_or(CallResult::Empty, CallResult::Interaction))
    }
}

impl Reply<'_> {
    fn parse(&self, schema: &Value) -> Result<Value, Failure> {
        let charset = self.declared_charset();
        let text: Option<Cow<str>> = charset
            .filter(|it| *it != UTF_8)
            .map(|it| it.decode(self.body).0);
        let body = text.as_deref().map_or(self.body, str::as_bytes);
        if let Some(text) = unquoted_text(schema, body) {
            return Ok(text.into());
        }
        document::parse(body)
            .map_err(|error| Failure::invalid(vec![Fault::new("", error.to_string())]))
    }

    fn declared_charset(&self) -> Option<&'static Encoding> {
        let media_type: Mime = self
            .headers
            .get(CONTENT_TYPE)?
            .to_str()
            .ok()?
            .parse()
            .ok()?;
        Encoding::for_label(media_type.get_param(mime::CHARSET)?.as_str().as_bytes())
    }
}

/// Many frameworks send a bare string without its quotes. A page or a document is not one.
fn unquoted_text<'a>(schema: &Value, body: &'a [u8]) -> Option<&'a str> {
    let body = (type_of(schema) == Some("string")).then_some(body)?;
    let text = str::from_utf8(body)
        .ok()?
        .trim_start_matches('\u{feff}')
        .trim();
    (text != "null" && !text.starts_with(['"', '{', '[', '<'])).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capability::FailureReason::{self, *};
    use crate::fixtures::{capability, object, read_body};

    fn status(url: &str, status: u16) -> Result<StatusMeaning, (FailureReason, bool)> {
        let capability = capability(json!({"url": url}));
        let request = Request::build(&capability.definition, &json!({"name": "Ana"})).unwrap();
        let meaning = capability.read_status(&request, status);
        meaning.map_err(|failure| (failure.reason, failure.is_transient))
    }

    #[test]
    fn only_overload_and_gateway_statuses_are_worth_retrying() {
        for (code, reason, is_transient) in [
            (307, EndpointRejected, false),
            (400, EndpointRejected, false),
            (403, EndpointUnauthorized, false),
            (429, EndpointError, true),
            (500, EndpointError, false),
            (503, EndpointError, true),
        ] {
            assert_eq!(
                status("https://a.io/p", code),
                Err((reason, is_transient)),
                "{code}"
            );
        }
    }

    #[test]
    fn a_404_is_empty_only_where_the_path_names_a_resource() {
        assert_eq!(
            status("https://a.io/p/{name}", 404),
            Ok(StatusMeaning::NotFound)
        );
        assert_eq!(
            status("https://a.io/p", 404),
            Err((EndpointRejected, false))
        );
        assert_eq!(status("https://a.io/p", 204), Ok(StatusMeaning::Empty));
    }

    #[test]
    fn a_broken_body_is_described_without_its_values() {
        for body in [
            "<html>MARKER",
            r#"{"name":"MARKER\ud800"}"#,
            r#"{"name":["MARKER"]}"#,
            "",
        ] {
            let failure = read_body(&capability(json!({})), body.as_bytes())
                .err()
                .unwrap();
            assert_eq!(failure.reason, ResponseInvalid);
            assert!(!format!("{failure:?}").contains("MARKER"), "{failure:?}");
        }
    }

    #[test]
    fn a_bare_string_may_come_without_its_quotes() {
        let text = capability(json!({"output_schema": {"type": "string", "maxLength": 9}}));
        let read = |body: &str| match read_body(&text, body.as_bytes()) {
            Ok(CallResult::Data(data)) => Some(data.value),
            _ => None,
        };
        assert_eq!(
            ["\"1.2\"", "1.2\n"].map(read),
            [(); 2].map(|()| Some(json!("1.2")))
        );
        assert_eq!(
            ["<html>", "{\"a\": 1}", "null", ""].map(read),
            [const { None }; 4]
        );
    }

    #[test]
    fn a_fault_in_a_map_does_not_quote_its_key() {
        let counts = json!({"type": "object", "additionalProperties": {"type": "integer"}});
        let counts = capability(json!({"output_schema": counts}));
        let failure = read_body(&counts, br#"{"MARKER": "x"}"#).err().unwrap();
        assert_eq!(failure.faults[0].pointer, "/*");
        assert!(!format!("{failure:?}").contains("MARKER"), "{failure:?}");
    }

    #[test]
    fn a_whole_number_with_a_point_is_an_integer_and_keeps_its_digits() {
        let output = object(json!({"n": {"type": ["integer", "null"]}}), &[]);
        let capability = capability(json!({"output_schema": output}));
        let read = |body: &str| match read_body(&capability, body.as_bytes()) {
            Ok(CallResult::Data(result)) => Some(result.value.to_string()),
            _ => None,
        };
        for body in [r#"{"n":1.0}"#, r#"{"n":8123456789012345679.00}"#] {
            assert_eq!(read(body).as_deref(), Some(body));
        }
        assert_eq!(read(r#"{"n":1.5}"#), None);
    }
}
