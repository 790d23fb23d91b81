//! Accepts HTTP connections. `axum::serve` would do, but it cannot time out a client that never
//! finishes its headers, or never reads its reply.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;

/// Also how long an idle connection is kept.
const HEADER_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a client may go without reading any of its reply.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
/// Twice the turns that a node takes, so that a refusal still gets through. Others wait in the
/// backlog.
const MAX_CONNECTIONS: usize = 16_384;
const BACKLOG: u32 = 4_096;
const MAX_BUFFER_BYTES: usize = 128 << 10;
const PAUSE_WHEN_OUT_OF_DESCRIPTORS: Duration = Duration::from_millis(100);

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    // Each turn in flight has two sockets, and the usual soft limit is 1,024.
    if let Ok((_, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, hard, hard);
    }
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// After `stop`, accepts nothing more, and returns once the requests under way are answered.
pub async fn serve(listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_buf_size(MAX_BUFFER_BYTES);
    let connections = GracefulShutdown::new();
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let accept = async {
        while let Ok(place) = Arc::clone(&places).acquire_owned().await {
            let socket = next_client(&listener).await;
            let service = TowerToHyperService::new(router.clone());
            let connection = http.serve_connection(TokioIo::new(Box::pin(socket)), service);
            let connection = connections.watch(connection);
            tokio::spawn(async move {
                let _held = place;
                connection.await
            });
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop(listener);
    connections.shutdown().await;
}

async fn next_client(listener: &TcpListener) -> TimeoutStream<TcpStream> {
    loop {
        match listener.accept().await {
            Ok((socket, _)) => {
                let _ = socket.set_nodelay(true);
                let mut socket = TimeoutStream::new(socket);
                socket.set_write_timeout(Some(WRITE_TIMEOUT));
                return socket;
            }
            Err(error) => {
                tracing::warn!(%error, "a connection was not accepted");
                tokio::time::sleep(PAUSE_WHEN_OUT_OF_DESCRIPTORS).await;
            }
        }
    }
}
