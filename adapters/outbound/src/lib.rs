//! What calls to a model and calls to an endpoint have in common.

pub mod breaker;
pub mod http;
pub mod telemetry;

/// From this size, a reply takes enough time and memory to be accounted for.
pub const LARGE_BYTES: usize = 32 << 10;

/// Runs work whose cost grows with `bytes`. A megabyte takes long enough to delay other accounts'
/// turns, so for a large input the thread first hands its other tasks on.
pub fn block_if_large<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    if bytes < LARGE_BYTES {
        work()
    } else {
        tokio::task::block_in_place(work)
    }
}
