//! What an import is asked to take, and what it is told that the document does not say.

use forgium_core::capability::Destinations;
use url::Url;

use super::{Binding, Scheme};

#[derive(Clone, Debug)]
pub struct Options {
    pub base_url: Url,
    /// Keeps a bare origin from gaining the path of the document's server.
    pub is_base_url_exact: bool,
    /// The variable that stands for `base_url` in the manifest.
    pub url_variable: Option<String>,
    pub credential_ref: String,
    /// By default, the document's title.
    pub domain: Option<String>,
    /// By default, the one that most operations accept.
    pub scheme: Option<Scheme>,
    pub client_id: Option<String>,
    /// By default, the document's.
    pub token_url: Option<Url>,
    /// By default, what the imported operations ask for.
    pub scope: Option<String>,
    pub bindings: Vec<Binding>,
    /// Sent by every capability.
    pub headers: Vec<(String, String)>,
    /// With `operations`, what to take. When both are empty, every GET is taken.
    pub tags: Vec<String>,
    /// Each is an operation ID, a capability name, a path or `METHOD /path`.
    pub operations: Vec<String>,
    /// POST operations that change nothing, named in the same ways.
    pub read_only_posts: Vec<String>,
    /// Takes administrative operations even if they are not named.
    pub takes_admin: bool,
    pub destinations: Destinations,
}

impl Options {
    pub fn new(base_url: Url, credential_ref: impl Into<String>) -> Self {
        Self {
            base_url,
            is_base_url_exact: false,
            url_variable: None,
            credential_ref: credential_ref.into(),
            domain: None,
            scheme: None,
            client_id: None,
            token_url: None,
            scope: None,
            bindings: Vec::new(),
            headers: Vec::new(),
            tags: Vec::new(),
            operations: Vec::new(),
            read_only_posts: Vec::new(),
            takes_admin: false,
            destinations: Destinations::default(),
        }
    }
}
