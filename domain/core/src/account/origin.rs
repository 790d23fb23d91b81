//! The origins of the pages that may talk to Forgium from a browser.

use url::Url;

use crate::document::Node;

const MAX_ORIGINS: usize = 50;
const MAX_ORIGIN_CHARACTERS: usize = 300;
const RULE: &str = "must be one origin with no path or wildcard, such as https://shop.acme.com";

pub(super) fn read_origins(list: Node<'_>) -> Option<Vec<String>> {
    list.list_of(0..=MAX_ORIGINS, |node| {
        node.or_fault(as_a_browser_sends(node.text(MAX_ORIGIN_CHARACTERS)?), RULE)
    })
}

fn as_a_browser_sends(written: &str) -> Option<String> {
    let url = Url::parse(written).ok()?;
    let origin = url.origin().ascii_serialization();
    let is_only_an_origin = url.as_str().strip_suffix('/') == Some(&origin);
    let is_of_a_page = matches!(url.scheme(), "http" | "https") && !origin.contains('*');
    (is_only_an_origin && is_of_a_page).then_some(origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_stored_as_a_browser_sends_it() {
        let sent = as_a_browser_sends(" HTTPS://Año.com:443/ ");
        assert_eq!(sent.unwrap(), "https://xn--ao-zja.com");
        for other in [
            "*",
            "null",
            "acme.com",
            "https://*.acme.com",
            "https://a.com/chat",
            "https://u@a.com",
        ] {
            assert_eq!(as_a_browser_sends(other), None, "{other}");
        }
    }
}
