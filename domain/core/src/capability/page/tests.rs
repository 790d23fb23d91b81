use http::HeaderMap;
use serde_json::{Value, json};

use crate::capability::{Arguments, CallResult, Capability, Page, Reply, Strictness};
use crate::fixtures::{capability, now, object};
use crate::identity::Identity;

fn issues(inputs: &[&str], is_wrapped: bool) -> Capability {
    let text = json!({"type": "string", "maxLength": 40});
    let inputs: Value = inputs
        .iter()
        .chain(&["user"])
        .map(|it| (*it, text.clone()))
        .collect();
    let row = object(json!({"id": {"type": "integer"}}), &[]);
    let list = json!({"type": "array", "maxItems": 9, "items": row});
    capability(json!({
        "method": "GET",
        "url": "https://a.io/issues?limit=2",
        "auth": {"type": "api_key", "query": "k", "credential_ref": "c"},
        "bound_inputs": {"user": "user_id"},
        "input_schema": object(inputs, &[]),
        "output_schema": if is_wrapped { object(json!({"data": list}), &[]) } else { list },
    }))
}

fn read(
    issues: &Capability,
    arguments: &Arguments,
    headers: &[(&'static str, &str)],
    body: &Value,
) -> Option<Page> {
    let headers = headers
        .iter()
        .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
    let reply = Reply {
        arguments,
        headers: &HeaderMap::from_iter(headers),
        body: &body.to_string().into_bytes(),
        secrets: &[],
    };
    match issues.read_reply(&reply, Strictness::Lenient, now()) {
        Ok(CallResult::Data(data)) => data.page,
        _ => panic!("the reply has data"),
    }
}

/// The total and the next page's URL, if the reply is a page.
fn paged(
    inputs: &[&str],
    headers: &[(&'static str, &str)],
    mut body: Value,
) -> Option<(Option<u64>, String)> {
    let issues = issues(inputs, body.is_object());
    *body
        .pointer_mut(if body.is_object() { "/data" } else { "" })
        .unwrap() = json!([{"id": 7}, {"id": 8}]);
    let first = issues.check(&json!({})).unwrap();
    let page = read(&issues, &first, headers, &body)?;
    let alice = Identity {
        user_id: "alice".into(),
        ..Identity::default()
    };
    let next = page
        .next
        .map(|it| issues.request(&first.for_page(it), &alice).unwrap().url);
    Some((page.total, next.map(String::from).unwrap_or_default()))
}

#[test]
fn a_link_gives_parameters_and_neither_an_address_nor_a_user() {
    let link =
        r#"<https://evil.io/x?page=2&limit=5&user=bob&k=KEY>; rel="next", </x?page=9>; rel=last"#;
    let headers = [("link", link), ("x-total-count", "45")];
    let next = "https://a.io/issues?user=alice&page=2&limit=5";
    assert_eq!(
        paged(&[], &headers, json!([])),
        Some((Some(45), next.into()))
    );
}

#[test]
fn the_usual_envelopes_are_read_though_the_schema_declares_none() {
    for (input, envelope, total, parameter) in [
        (
            "q",
            json!({"count": 9, "next": "/issues?p=2"}),
            Some(9),
            "p=2",
        ),
        (
            "q",
            json!({"_links": {"next": {"href": "?p=2"}}}),
            None,
            "p=2",
        ),
        ("page", json!({"meta": {"total": 9}}), Some(9), "page=2"),
        ("offset", json!({"totalCount": 9}), Some(9), "offset=2"),
        (
            "pageToken",
            json!({"nextPageToken": "abc"}),
            None,
            "pageToken=abc",
        ),
        (
            "starting_after",
            json!({"has_more": true}),
            None,
            "starting_after=8",
        ),
    ] {
        let mut body = envelope.clone();
        body["data"] = json!([]);
        let (found, next) = paged(&[input], &[], body).unwrap();
        assert!(
            found == total && next.contains(parameter),
            "{envelope}: {next}"
        );
    }
}

#[test]
fn a_whole_list_and_a_bill_are_no_pages() {
    assert_eq!(paged(&["page"], &[("x-total-count", "2")], json!([])), None);
    assert_eq!(paged(&[], &[], json!({"data": [], "total": 120})), None);
    let last = json!({"data": [], "has_more": false, "end_cursor": "z"});
    assert_eq!(paged(&["after"], &[], last), None);
}

#[test]
fn the_last_page_is_still_only_a_part() {
    let (issues, headers) = (issues(&["page"], false), [("x-total-count", "3")]);
    let first = issues.check(&json!({})).unwrap();
    let page = read(&issues, &first, &headers, &json!([{"id": 1}, {"id": 2}])).unwrap();
    let second = first.for_page(page.next.unwrap());
    let page = read(&issues, &second, &headers, &json!([{"id": 3}])).unwrap();
    assert_eq!(
        (page.rows_before, page.rows, page.total, page.next),
        (2, 1, Some(3), None)
    );
}
