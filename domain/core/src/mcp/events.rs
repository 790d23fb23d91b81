//! Finds the response in a reply that is a stream of server-sent events.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::message::asks_for_input;
use crate::capability::Failure;

/// It reads each byte once, however the stream is cut into chunks.
#[derive(Default)]
pub struct EventStream {
    line: Vec<u8>,
    data: Vec<u8>,
    follows_a_return: bool,
}

#[derive(Deserialize)]
struct Envelope {
    id: Option<IgnoredAny>,
    method: Option<String>,
}

impl EventStream {
    /// The response, as soon as it is whole: a server may leave the stream open after it.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<Option<Vec<u8>>, Failure> {
        for &byte in chunk {
            let follows_a_return = std::mem::replace(&mut self.follows_a_return, byte == b'\r');
            match byte {
                b'\n' if follows_a_return => {}
                b'\n' | b'\r' if self.line.is_empty() => {
                    let data = std::mem::take(&mut self.data);
                    if is_response(&data)? {
                        return Ok(Some(data));
                    }
                }
                b'\n' | b'\r' => self.end_line(),
                _ => self.line.push(byte),
            }
        }
        Ok(None)
    }

    fn end_line(&mut self) {
        let line = self.line.strip_prefix("\u{feff}".as_bytes());
        if let Some(data) = line.unwrap_or(&self.line).strip_prefix(b"data:") {
            self.data.extend_from_slice(data);
            self.data.push(b'\n');
        }
        self.line.clear();
    }
}

/// Notifications and pings are passed over. After any other request, the server would wait in vain.
fn is_response(data: &[u8]) -> Result<bool, Failure> {
    if data.trim_ascii().is_empty() {
        return Ok(false);
    }
    match serde_json::from_slice(data) {
        Ok(Envelope {
            id: Some(_),
            method: Some(method),
        }) if method != "ping" => Err(asks_for_input()),
        Ok(Envelope { method, .. }) => Ok(method.is_none()),
        // Whoever reads the response says what is wrong with it.
        Err(_) => Ok(true),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn the_response_is_found_whatever_the_line_ends_and_the_chunks() {
        let stream = "\u{feff}data:\n\n: hello\n\ndata: {\"method\":\"notifications/progress\"}\n\n\
            data: {\"id\":0,\"method\":\"ping\"}\n\nevent: message\ndata: {\"id\":1,\ndata:\"result\":\"ñ\"}\n\n";
        for (ending, size) in [("\n", 1), ("\r\n", 1), ("\r", 3), ("\r\n", 999)] {
            let (bytes, mut events) = (stream.replace('\n', ending), EventStream::default());
            let mut chunks = bytes.as_bytes().chunks(size);
            let found = chunks.find_map(|it| events.feed(it).unwrap()).unwrap();
            let found: Value = serde_json::from_slice(&found).unwrap();
            assert_eq!(found, json!({"id": 1, "result": "ñ"}));
        }
    }

    #[test]
    fn a_request_from_the_server_ends_the_wait() {
        let request = b"data: {\"id\":0,\"method\":\"elicitation/create\"}\n\n";
        assert_eq!(EventStream::default().feed(request), Err(asks_for_input()));
    }
}
