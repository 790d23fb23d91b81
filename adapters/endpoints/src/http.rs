//! The plain HTTP transport: one request to an endpoint, whose reply's body is the result.

use forgium_core::capability::{Failure, FailureReason, StatusMeaning, Strictness};
use reqwest::Response;

use crate::link::Link;
use crate::{Call, Fetched};

const WEB_PAGE: &str =
    "The endpoint answered 404 with a web page, so the URL is probably mistyped. Check it.";

/// `None` if the status says that there is nothing.
pub(crate) async fn fetch(link: &mut Link<'_>, call: Call<'_>) -> Result<Option<Fetched>, Failure> {
    let request = call.capability.request(call.arguments, call.identity)?;
    let mut response = link.send(&request).await?;
    let status = response.status().as_u16();
    match call.capability.read_status(&request, status)? {
        StatusMeaning::HasBody => Ok(Some(Fetched {
            headers: std::mem::take(response.headers_mut()),
            body: link.read(response).await?,
        })),
        StatusMeaning::NotFound if call.strictness == Strictness::Strict => {
            Box::pin(doubt(link, response)).await.map(|()| None)
        }
        StatusMeaning::Empty | StatusMeaning::NotFound => Ok(None),
    }
}

/// A server says 404 to a mistyped URL too, but with a web page where an API would send none.
async fn doubt(link: &mut Link<'_>, response: Response) -> Result<(), Failure> {
    const ENOUGH_BYTES: usize = 256;

    match link
        .glimpse(response, ENOUGH_BYTES)
        .await?
        .trim_ascii_start()
    {
        [b'<', rest @ ..] if !rest.starts_with(b"?xml") => {
            Err(Failure::new(FailureReason::EndpointRejected, WEB_PAGE))
        }
        _ => Ok(()),
    }
}
