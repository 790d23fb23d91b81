use http::HeaderMap;
use serde_json::{Value, json};

use crate::capability::{Arguments, CallResult, Capability, Page, Reply, Strictness};
use crate::fixtures::{capability, now, object};
use crate::identity::Identity;
use crate::schema::refit;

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

/// The list, the total and the next page's query of a reply whose schema declares all of it.
fn page_in(input: &str, body: Value) -> Option<(String, Option<u64>, String)> {
    let text = json!({"type": "string", "maxLength": 40});
    let any = capability(json!({
        "method": "GET",
        "input_schema": object(json!({input: text}), &[]),
        "output_schema": refit(&object(json!({}), &[]), &body),
    }));
    let first = any.check(&json!({})).unwrap();
    let page = read(&any, &first, &[], &body)?;
    let request = |it| any.request(&first.for_page(it), &Identity::default());
    let next = page.next.map(|it| request(it).unwrap().url);
    let query = next.as_ref().and_then(|it| it.query()).unwrap_or_default();
    Some((page.list, page.total, query.to_owned()))
}

#[test]
fn each_frameworks_envelope_is_read_where_its_list_is() {
    let (rows, longer) = (json!([{"id": 7}, {"id": 8}]), json!([1, 2, 3]));
    let info = json!({"hasNextPage": true, "endCursor": "c"});
    let graphql = json!({"data": {"issues": {"nodes": rows, "totalCount": 9, "pageInfo": info}}});
    let wrapped = json!({"code": 0, "data": {"list": rows, "total": 9, "page": 1}});
    let spring = json!({"content": rows, "totalElements": 9, "pageable": {"pageNumber": 0}});
    let json_api = json!({"data": rows, "included": longer, "links": {"next": "?p=2"}});
    let counted_pages = json!({"results": rows, "page": 1, "total_pages": 3});
    let counted_page = json!({"data": rows, "count": 2, "next": "?p=2"});
    let linked_by_path = json!({"records": rows, "totalSize": 9, "nextRecordsUrl": "/q/01g-2"});
    let asked_for_the_last = json!({"results": rows, "count": 9, "next": null, "previous": "?p=4"});
    for (input, body, list, total, next) in [
        ("after", graphql, "/data/issues/nodes", Some(9), "after=c"),
        ("page", wrapped, "/data/list", Some(9), "page=2"),
        ("page", spring, "/content", Some(9), "page=1"),
        ("q", json_api, "/data", None, "p=2"),
        ("page", counted_pages, "/results", None, "page=2"),
        ("q", counted_page, "/data", None, "p=2"),
        ("q", linked_by_path, "/records", Some(9), ""),
        ("page", asked_for_the_last, "/results", Some(9), ""),
    ] {
        let expected = Some((list.to_owned(), total, next.to_owned()));
        assert_eq!(page_in(input, body.clone()), expected, "{body}");
    }
}

#[test]
fn a_range_header_gives_the_total_unless_it_is_of_bytes() {
    let total = |range| paged(&[], &[("content-range", range)], json!([])).map(|it| it.0);
    assert_eq!(
        [total("0-1/9"), total("bytes 0-1/9")],
        [Some(Some(9)), None]
    );
}

#[test]
fn a_carts_total_and_a_records_next_are_no_signs_of_a_page() {
    let lines = json!([{"price": 50, "quantity": 2}, {"price": 20, "quantity": 1}]);
    for (input, body) in [
        ("page", json!({"items": lines, "total": 120})),
        ("page", json!({"items": lines, "count": 3})),
        ("page", json!({"items": lines, "total": 125.0})),
        (
            "page",
            json!({"items": lines, "total": 125, "currency": "EUR"}),
        ),
        ("start", json!({"items": lines, "total": 125})),
        ("after", json!({"items": lines, "total": 125})),
        ("q", json!({"id": 1, "next": "/chapters/2", "tags": ["a"]})),
    ] {
        assert_eq!(page_in(input, body.clone()), None, "{body}");
    }
}
