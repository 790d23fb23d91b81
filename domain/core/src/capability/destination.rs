//! Where Forgium may send a request: public HTTPS on port 443, or an origin that the operator named.
//!
//! A URL is judged when it is published and again when it is called. A name can resolve elsewhere
//! between the two, so the executor also puts every address through [`is_public_address`].

use std::net::IpAddr;
use std::str::FromStr;
use std::sync::LazyLock;

use ipnet::IpNet;
use url::{Host, Origin, Url};

pub const ALLOW_LIST_SETTING: &str = "FORGIUM_ALLOW_ENDPOINTS";

/// Reserved for documentation by RFC 2606.
const PLACEHOLDER_DOMAINS: [&str; 6] = [
    "example",
    "example.com",
    "example.net",
    "example.org",
    "invalid",
    "test",
];
const PRIVATE_DOMAINS: [&str; 6] = [
    "localhost",
    "local",
    "localdomain",
    "internal",
    "lan",
    "home.arpa",
];

/// The special-purpose blocks of the IANA registries. IPv6 that embeds IPv4 (mapped, NAT64, 6to4,
/// Teredo) is refused whole, here or by lying outside `2000::/3`.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 \
     192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 \
     224.0.0.0/3 168.63.129.16/32 ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20"
        .split_whitespace()
        .map(|block| block.parse().expect("the address blocks are valid"))
        .collect()
});

pub fn is_public_address(address: IpAddr) -> bool {
    !NOT_PUBLIC.iter().any(|block| block.contains(&address))
}

/// The operator's allow-list.
#[derive(Clone, Debug, Default)]
pub struct Destinations {
    origins: Vec<Origin>,
    loopback: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Only public addresses may be connected to.
    Public,
    AllowListed,
}

impl Destinations {
    /// Also allows every port of this machine.
    #[must_use]
    pub fn with_loopback(self) -> Self {
        Self {
            loopback: true,
            ..self
        }
    }

    /// The error completes the sentence "the URL …".
    pub fn judge(&self, url: &Url) -> Result<Reach, String> {
        if self.allow_lists(url) {
            return Ok(Reach::AllowListed);
        }
        match objection(url) {
            None => Ok(Reach::Public),
            Some(objection) => Err(format!(
                "{objection}, unless the operator adds its origin to {ALLOW_LIST_SETTING}"
            )),
        }
    }

    fn allow_lists(&self, url: &Url) -> bool {
        is_http(url) && (self.loopback && is_loopback(url) || self.origins.contains(&url.origin()))
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn objection(url: &Url) -> Option<&'static str> {
    if url.scheme() != "https" || url.port().is_some() {
        return Some("must be https:// on port 443");
    }
    let is_public = match url.host()? {
        Host::Ipv4(address) => is_public_address(address.into()),
        Host::Ipv6(address) => is_public_address(address.into()),
        Host::Domain(name) => {
            let name = format!(".{}", name.trim_end_matches('.'));
            let is_under = |domain: &&str| name.ends_with(&format!(".{domain}"));
            if PLACEHOLDER_DOMAINS.iter().any(is_under) {
                return Some("must name your real endpoint, not a placeholder host");
            }
            name[1..].contains('.') && !PRIVATE_DOMAINS.iter().any(is_under)
        }
    };
    (!is_public).then_some("must name a public host")
}

/// Comma-separated origins. The word `loopback` stands for every port of this machine.
impl FromStr for Destinations {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut allowed = Self::default();
        let entries = list.split(',').map(str::trim);
        for entry in entries.filter(|entry| !entry.is_empty()) {
            match Url::parse(entry) {
                _ if entry == "loopback" => allowed.loopback = true,
                Ok(url) if is_http(&url) && url.path() == "/" => allowed.origins.push(url.origin()),
                _ => {
                    return Err(format!(
                        "\"{entry}\" is not an origin such as http://api:8000"
                    ));
                }
            }
        }
        Ok(allowed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(allow_list: &str, url: &str) -> Option<Reach> {
        let destinations: Destinations = allow_list.parse().unwrap();
        destinations.judge(&url.parse().unwrap()).ok()
    }

    #[test]
    fn special_purpose_addresses_are_not_public() {
        let special = "127.0.0.1 10.1.2.3 172.31.0.1 192.168.0.1 169.254.169.254 100.64.0.1 0.0.0.0 \
            224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:8.8.8.8 64:ff9b::a00:1 \
            2002:a00:1::1 2001::1";
        for address in special.split_whitespace() {
            assert!(!is_public_address(address.parse().unwrap()), "{address}");
        }
        for address in ["8.8.8.8", "172.32.0.1", "2606:4700::1111"] {
            assert!(is_public_address(address.parse().unwrap()), "{address}");
        }
    }

    #[test]
    fn only_public_https_on_443_passes() {
        assert_eq!(
            judge("", "https://api.acme.com:443/v1"),
            Some(Reach::Public)
        );
        assert_eq!(judge("", "https://myexample.com/v1"), Some(Reach::Public));
        let refused = "http://api.acme.com https://api.acme.com:8443 ftp://api.acme.com \
            https://localhost https://LOCALHOST. https://db.internal https://intranet \
            https://2130706433 https://0x7f.1 https://[::ffff:127.0.0.1] https://api.example.com \
            https://your-reachable-host.example";
        for url in refused.split_whitespace() {
            assert_eq!(judge("", url), None, "{url}");
        }
    }

    #[test]
    fn the_allow_list_exempts_exact_origins() {
        let list = "http://api:8000, https://db.internal";
        assert_eq!(judge(list, "http://api:8000/v1"), Some(Reach::AllowListed));
        assert_eq!(judge(list, "http://api:8001/v1"), None);
        assert_eq!(judge(list, "http://db.internal/v1"), None);
        assert_eq!(
            judge("loopback", "http://127.0.0.1:9/v1"),
            Some(Reach::AllowListed)
        );
        assert_eq!(judge("loopback", "http://10.0.0.1/v1"), None);
        assert!("api:8000".parse::<Destinations>().is_err());
    }
}
