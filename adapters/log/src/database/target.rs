//! Where the database is: a URL, read as libpq reads it.
//!
//! sqlx ignores a parameter that it does not know, and logs its value. So each one is dealt with
//! here first: it is passed on, honoured here, or refused.

use std::str::FromStr;
use std::time::Duration;

use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

const KNOWN_TO_SQLX: [&str; 17] = [
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "ssl-ca",
    "ssl-cert",
    "ssl-key",
    "ssl-mode",
    "ssl-root-cert",
    "sslcert",
    "sslkey",
    "sslmode",
    "statement-cache-capacity",
    "user",
];

/// No variant holds a value from the URL, since any of them may be a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidUrl {
    #[error("expected postgres://user:password@host/database, with one host")]
    Malformed,
    #[error("its parameter {0} asks for something that Forgium cannot do; remove it")]
    Unsupported(String),
}

pub(crate) struct Target {
    pub options: PgConnectOptions,
    pub connect_timeout: Duration,
    session: SessionAttrs,
}

/// The values of libpq's `target_session_attrs`.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
enum SessionAttrs {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
    PreferStandby,
}

impl Target {
    pub(super) fn check_session(&self, is_read_only: bool, is_standby: bool) -> sqlx::Result<()> {
        let is_wanted = match self.session {
            SessionAttrs::Any | SessionAttrs::PreferStandby => true,
            SessionAttrs::ReadWrite => !is_read_only,
            SessionAttrs::ReadOnly => is_read_only,
            SessionAttrs::Primary => !is_standby,
            SessionAttrs::Standby => is_standby,
        };
        let unwanted = "the server is not of the kind that target_session_attrs asks for";
        is_wanted
            .then_some(())
            .ok_or_else(|| sqlx::Error::Configuration(unwanted.into()))
    }
}

impl FromStr for Target {
    type Err = InvalidUrl;

    fn from_str(text: &str) -> Result<Self, InvalidUrl> {
        let given = Url::parse(text).map_err(|_| InvalidUrl::Malformed)?;
        if !matches!(given.scheme(), "postgres" | "postgresql") {
            return Err(InvalidUrl::Malformed);
        }
        let mut passed_on = given.clone();
        passed_on.set_query(None);
        let (mut session, mut connect_timeout) = (SessionAttrs::Any, CONNECT_TIMEOUT);
        let mut root_certificate = std::env::var("PGSSLROOTCERT").ok();
        for (name, value) in given.query_pairs() {
            let unsupported = || InvalidUrl::Unsupported(name.to_string());
            match &*name {
                "sslrootcert" => root_certificate = Some(value.into_owned()),
                "target_session_attrs" => session = value.parse().map_err(|_| unsupported())?,
                "connect_timeout" => connect_timeout = seconds(&value).ok_or_else(unsupported)?,
                name if KNOWN_TO_SQLX.contains(&name) || name.starts_with("options[") => {
                    passed_on.query_pairs_mut().append_pair(name, &value);
                }
                name if is_already_met(name, &value) => {}
                _ => return Err(unsupported()),
            }
        }

        let options = PgConnectOptions::from_url(&passed_on).map_err(|_| InvalidUrl::Malformed)?;
        if options.get_host().contains(',') {
            return Err(InvalidUrl::Malformed);
        }
        let options = with_tls(options, root_certificate.as_deref())
            .application_name("forgium")
            // PgBouncer refuses this start-up parameter, and floats travel in binary anyway.
            .extra_float_digits(None)
            .disable_statement_logging();
        Ok(Self {
            options,
            connect_timeout,
            session,
        })
    }
}

/// In libpq, naming a root certificate makes `require` verify the server against it.
fn with_tls(options: PgConnectOptions, root_certificate: Option<&str>) -> PgConnectOptions {
    match (root_certificate, options.get_ssl_mode()) {
        // sqlx always trusts the system's roots, so there is none to add.
        (Some("system"), _) => options
            .ssl_root_cert_from_pem(Vec::new())
            .ssl_mode(PgSslMode::VerifyFull),
        // sqlx would take `allow` as `disable`, and fail where the server demands TLS.
        (_, PgSslMode::Allow) => options.ssl_mode(PgSslMode::Prefer),
        (None | Some(""), _) => options,
        (Some(file), PgSslMode::Require) => {
            options.ssl_root_cert(file).ssl_mode(PgSslMode::VerifyCa)
        }
        (Some(file), _) => options.ssl_root_cert(file),
    }
}

/// Zero means "for ever" in libpq, which no wait here may be.
fn seconds(text: &str) -> Option<Duration> {
    match text.parse::<u16>().ok()? {
        0 => Some(CONNECT_TIMEOUT),
        seconds => Some(Duration::from_secs(seconds.into())),
    }
}

/// Whether every connection already does what the parameter asks. Deadlines and the server's
/// keepalive find a dead connection sooner than the client's keepalive would.
fn is_already_met(name: &str, value: &str) -> bool {
    match name {
        "channel_binding" | "gssencmode" => matches!(value, "disable" | "prefer"),
        "client_encoding" => value.replace('-', "").eq_ignore_ascii_case("utf8"),
        "ssl_min_protocol_version" => matches!(value, "TLSv1" | "TLSv1.1" | "TLSv1.2"),
        "sslcompression" => value == "0",
        "sslnegotiation" => value == "postgres",
        "sslsni" => value == "1",
        "fallback_application_name" | "tcp_user_timeout" => true,
        _ => name.starts_with("keepalives"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(parameters: &str) -> Result<Target, InvalidUrl> {
        format!("postgres://forgium@db.example/forgium?{parameters}").parse()
    }

    #[test]
    fn only_the_schemes_of_postgres_are_taken() {
        let refusal = |url: &str| url.parse::<Target>().err();
        assert_eq!(refusal("mysql://x"), Some(InvalidUrl::Malformed));
        assert_eq!(refusal("postgresql://x"), None);
    }

    #[test]
    fn a_root_certificate_is_never_ignored() {
        let mode = |parameters| target(parameters).unwrap().options.get_ssl_mode();
        let named = mode("sslmode=require&sslrootcert=ca.pem");
        assert!(matches!(named, PgSslMode::VerifyCa));
        assert!(matches!(mode("sslrootcert=system"), PgSslMode::VerifyFull));
    }

    #[test]
    fn what_cannot_be_honoured_is_refused_by_name() {
        assert!(target("channel_binding=prefer&keepalives_idle=5&connect_timeout=10").is_ok());
        for (name, value) in [
            ("sslpassword", "secret"),
            ("sslcrl", "revoked.pem"),
            ("channel_binding", "require"),
            ("ssl_min_protocol_version", "TLSv1.3"),
            ("target_session_attrs", "fastest"),
        ] {
            let refusal = target(&format!("{name}={value}")).err();
            assert_eq!(refusal, Some(InvalidUrl::Unsupported(name.into())));
        }
        assert_eq!(target("host=a,b").err(), Some(InvalidUrl::Malformed));
    }
}
