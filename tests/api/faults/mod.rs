//! Two nodes under load, and a seeded series of faults. `make test-faults` runs a long series.

mod cluster;
mod load;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use forgium_core::id::EventId;
use futures_util::StreamExt;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use self::cluster::{Cluster, FAULTS};
use self::load::{Acknowledged, Load};
use crate::audit::Auditor;
use crate::relay;
use crate::views::views;

/// After any fault, every node serves again within this time.
const LONGEST_OUTAGE: Duration = Duration::from_secs(30);

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Every kind of fault comes once in each round, in an order and at moments that the seed decides.
async fn endure(cluster: &mut Cluster, faults: usize, seed: u64) -> Acknowledged {
    let mut random = StdRng::seed_from_u64(seed);
    let load = Load::start(cluster).await;
    let mut round = Vec::new();
    for number in 1..=faults {
        if round.is_empty() {
            round = FAULTS.to_vec();
            round.shuffle(&mut random);
        }
        let (fault, node) = (round.pop().unwrap(), random.random_range(0..2));
        load.has_done_more(random.random_range(5..40)).await;
        print!("{number}: {fault:?}, node {node}");
        let struck = Instant::now();
        cluster.suffer(fault, node).await;
        cluster.has_resumed().await;
        let outage = struck.elapsed();
        println!(", back in {:.1} s", outage.as_secs_f32());
        assert!(outage < LONGEST_OUTAGE);
    }
    load.has_done_more(50).await;
    load.stop().await
}

/// The promises that do not hold.
async fn broken_promises(cluster: &Cluster, acknowledged: &Acknowledged) -> Vec<&'static str> {
    let world = &cluster.world;
    let events = world.api.events().await;
    let writes: Vec<_> = events.iter().filter_map(load::write_in).collect();
    let logged: HashSet<_> = writes.iter().collect();
    println!(
        "{} writes acknowledged, {} in the log",
        acknowledged.len(),
        writes.len()
    );

    let live = views(world).await;
    world.env.json(&["projections", "rebuild"]).await;
    let auditor = Auditor::of(world);
    let promises = [
        (
            "every acknowledged write is in the log",
            acknowledged.iter().all(|write| logged.contains(write)),
        ),
        ("no write is there twice", logged.len() == writes.len()),
        (
            "every run has its message",
            world.db.count("runs").await == world.db.count("messages").await,
        ),
        (
            "no event is dated in the future",
            world.db.count("events WHERE at > now()").await == 0,
        ),
        ("the views equal a rebuild", views(world).await == live),
        (
            "JetStream holds every event, in order",
            relayed(cluster).await == events.iter().map(id_of).collect::<Vec<_>>(),
        ),
        (
            "the audit chain verifies",
            auditor.verify(&[&auditor.export("export").await]).await.0 == Some(0),
        ),
    ];
    promises
        .into_iter()
        .filter(|(_, holds)| !holds)
        .map(|(promise, _)| promise)
        .collect()
}

fn id_of(event: &Value) -> EventId {
    event["id"].as_str().unwrap().parse().unwrap()
}

/// What a consumer that drops repeats sees.
async fn relayed(cluster: &Cluster) -> Vec<EventId> {
    relay::has_caught_up(&cluster.world).await;
    let stream = relay::stream(&cluster.nats).await;
    let stored = usize::try_from(stream.cached_info().state.messages).unwrap();
    let consumer =
        stream.create_consumer(async_nats::jetstream::consumer::pull::OrderedConfig::default());
    let messages = consumer
        .await
        .unwrap()
        .messages()
        .await
        .unwrap()
        .take(stored);
    let mut ids: Vec<_> = messages
        .map(|message| id_of(&serde_json::from_slice(&message.unwrap().payload).unwrap()))
        .collect()
        .await;
    let mut seen = HashSet::new();
    ids.retain(|id| seen.insert(*id));
    ids
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn nothing_acknowledged_is_lost_under_faults() {
    let faults = usize::try_from(setting("FAULTS", FAULTS.len() as u64)).unwrap();
    let mut cluster = Cluster::start().await;
    let acknowledged = endure(&mut cluster, faults, setting("SEED", 1)).await;
    assert_eq!(broken_promises(&cluster, &acknowledged).await, [""; 0]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_checks_notice_a_log_that_drops_writes() {
    let mut cluster = Cluster::start().await;
    let sabotage = "
        CREATE SEQUENCE writes;
        CREATE FUNCTION forget() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN RETURN CASE WHEN nextval('writes') % 10 <> 0 THEN NEW END; END $$;
        CREATE TRIGGER forget BEFORE INSERT ON events FOR EACH ROW
            WHEN (NEW.seal IS NULL) EXECUTE FUNCTION forget()";
    cluster.world.db.execute(sabotage).await;
    let acknowledged = endure(&mut cluster, 0, 1).await;
    let broken = broken_promises(&cluster, &acknowledged).await;
    assert!(
        broken.contains(&"every acknowledged write is in the log"),
        "{broken:?}"
    );
}
