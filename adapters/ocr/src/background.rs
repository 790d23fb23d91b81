//! Work that gives way to everything else on the machine.

use std::sync::Arc;
use std::thread;

use rustix::process::{Pid, setpriority_process};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::Unreadable;

/// A tenth of a contended core. Any lower, and a busy node would read nothing before the deadline.
const NICENESS: i32 = 10;

/// The right to use one core.
pub struct Worker(Arc<OwnedSemaphorePermit>);

impl Worker {
    pub async fn wait_for(workers: Arc<Semaphore>) -> Self {
        let permit = workers.acquire_owned().await;
        Self(Arc::new(permit.expect("the semaphore is never closed")))
    }

    /// Runs on a new thread, since a pooled one could never regain its priority. The thread cannot
    /// be stopped, so it keeps the core even if its caller goes away.
    pub async fn run<T: Send + 'static>(
        &self,
        task: impl FnOnce() -> Option<T> + Send + 'static,
    ) -> Result<T, Unreadable> {
        let (sender, result) = oneshot::channel();
        let permit = Arc::clone(&self.0);
        thread::Builder::new().name("ocr".into()).spawn(move || {
            // On other systems a priority belongs to the whole process, and not to a thread.
            if cfg!(target_os = "linux") {
                give_way(None);
            }
            let _ = sender.send(task());
            drop(permit);
        })?;
        result.await.ok().flatten().ok_or(Unreadable::Undecodable)
    }
}

/// Lowers the priority of a process, or of this thread.
pub fn give_way(process: Option<Pid>) {
    // This fails only if it has ended, or has a lower priority already.
    let _ = setpriority_process(process, NICENESS);
}
