//! Sends whatever is waiting to Postgres as one statement.
//!
//! There is no timer: a lone request goes at once, and under load the requests that arrive during
//! one statement become the next, with those of the tasks that are ready to run. The task owns its
//! connection, so no caller can cancel it halfway.

use std::io;

use forgium_log::{Connection, Database, Error, Result, Workload};
use tokio::sync::{mpsc, oneshot};

const MAX_BATCH: usize = 256;
const MAX_QUEUED: usize = 4_096;
/// On a busy node this about doubles a batch, and a statement costs as much as ten of its rows.
const GATHERING_ROUNDS: usize = 5;

/// These statements are planned once, perhaps while the tables are empty, and then run for ever.
const PLANNING: &str = "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;
    SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off";

pub trait Statement: Send + Sync + 'static {
    type Input: Send;
    type Output: Send;

    /// Gives one output for each input, in order.
    fn run(
        &self,
        connection: &mut Connection,
        inputs: Vec<Self::Input>,
    ) -> impl Future<Output = sqlx::Result<Vec<Self::Output>>> + Send;
}

type Waiter<S> = oneshot::Sender<Result<<S as Statement>::Output>>;
type Job<S> = (<S as Statement>::Input, Waiter<S>);

pub struct Batcher<S: Statement>(mpsc::Sender<Job<S>>);

impl<S: Statement> Batcher<S> {
    pub fn start(db: Database, statement: S) -> Self {
        let (sender, queue) = mpsc::channel(MAX_QUEUED);
        tokio::spawn(work(db, statement, queue));
        Self(sender)
    }

    pub async fn submit(&self, input: S::Input) -> Result<S::Output> {
        let stopped = || Error::Unavailable("the service is stopping".into());
        let (waiter, output) = oneshot::channel();
        self.0.send((input, waiter)).await.map_err(|_| stopped())?;
        output.await.map_err(|_| stopped())?
    }
}

async fn work<S: Statement>(db: Database, statement: S, mut queue: mpsc::Receiver<Job<S>>) {
    let mut idle = None;
    let (mut jobs, mut was_busy) = (Vec::new(), false);
    while queue.recv_many(&mut jobs, MAX_BATCH).await > 0 {
        if was_busy {
            gather(&mut queue, &mut jobs).await;
        }
        was_busy = jobs.len() > 1;
        let (inputs, mut waiters): (Vec<_>, Vec<_>) = jobs.drain(..).unzip();
        let attempt = async {
            let mut connection = usable(&db, idle.take()).await?;
            let outputs = statement.run(&mut connection, inputs).await?;
            idle = Some(connection);
            Ok::<_, sqlx::Error>(outputs)
        };
        match attempt.await {
            Ok(outputs) => {
                for (waiter, output) in waiters.into_iter().zip(outputs) {
                    let _ = waiter.send(Ok(output));
                }
            }
            Err(error) => {
                // The queued jobs fail too, or each later batch would wait out the same time-out.
                while is_time_out(&error)
                    && let Ok((_, waiter)) = queue.try_recv()
                {
                    waiters.push(waiter);
                }
                let cause = Error::from(error).to_string();
                for waiter in waiters {
                    let _ = waiter.send(Err(Error::Unavailable(cause.clone())));
                }
            }
        }
    }
}

/// Lets the other ready tasks run first. With none, it takes only microseconds.
async fn gather<T>(queue: &mut mpsc::Receiver<T>, jobs: &mut Vec<T>) {
    for _ in 0..GATHERING_ROUNDS {
        if jobs.len() + queue.len() >= MAX_BATCH {
            break;
        }
        tokio::task::yield_now().await;
    }
    let room = MAX_BATCH - jobs.len();
    jobs.extend(std::iter::from_fn(|| queue.try_recv().ok()).take(room));
}

fn is_time_out(error: &sqlx::Error) -> bool {
    const QUERY_CANCELED: &str = "57014";
    match error {
        sqlx::Error::Io(error) => error.kind() == io::ErrorKind::TimedOut,
        sqlx::Error::Database(error) => error.code().as_deref() == Some(QUERY_CANCELED),
        _ => false,
    }
}

async fn usable(db: &Database, idle: Option<Connection>) -> sqlx::Result<Connection> {
    if let Some(mut connection) = idle
        && connection.is_alive().await
    {
        return Ok(connection);
    }
    let mut connection = db.connect(Workload::Serving).await?;
    sqlx::raw_sql(PLANNING).execute(&mut connection).await?;
    Ok(connection)
}
