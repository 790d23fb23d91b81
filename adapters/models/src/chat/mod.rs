//! OpenAI's Chat Completions API, which most providers speak.
//!
//! It sends only what all of them accept, and reads whatever any of them sends. What a provider
//! needs beyond that, such as a token limit under its own name, is the operator's [`ExtraBody`].

mod reply;
mod request;
mod stream;

use url::Url;

pub(crate) use reply::decode;
pub use request::ExtraBody;
pub(crate) use request::encode;
pub(crate) use stream::decode_stream;

/// Where requests go. `base` may already end in the route.
pub(crate) fn url(base: &Url) -> Url {
    let path = base.path().trim_end_matches('/');
    let path = path.trim_end_matches("/chat/completions");
    let mut url = base.clone();
    url.set_path(&format!("{path}/chat/completions"));
    url
}
