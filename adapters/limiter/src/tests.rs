use futures_util::FutureExt;

use super::*;

fn limiter() -> Limiter<&'static str> {
    Limiter::new(Limits {
        per_key: 3,
        total: 4,
    })
}

#[test]
fn a_refusal_names_its_limit_and_takes_nothing() {
    let limiter = limiter();
    let _held = limiter.try_acquire(&"a", 3).unwrap();
    assert_eq!(limiter.try_acquire(&"a", 2).err(), Some(Exhausted::Key));
    assert_eq!(limiter.try_acquire(&"b", 2).err(), Some(Exhausted::Total));
    assert_eq!((limiter.held(), limiter.active_keys()), (3, 1));
}

#[test]
fn a_permit_grows_and_shrinks_within_both_limits() {
    let limiter = limiter();
    let other = limiter.try_acquire(&"b", 2).unwrap();
    let mut permit = limiter.try_acquire(&"a", 1).unwrap();
    assert_eq!(permit.try_grow(2), Err(Exhausted::Total));
    drop(other);
    assert_eq!(permit.try_grow(2), Ok(()));
    assert_eq!(permit.try_grow(1), Err(Exhausted::Key));

    permit.shrink_to(1);
    assert_eq!((limiter.held(), limiter.held_by(&"a")), (1, 1));
    drop(permit);
    assert_eq!((limiter.held(), limiter.active_keys()), (0, 0));
}

#[test]
fn a_key_does_not_wait_behind_the_backlog_of_another() {
    let limiter = limiter();
    let held = limiter.try_acquire(&"a", 3).unwrap();
    let mut backlog = Box::pin(limiter.acquire(&"a", 3));
    assert!(backlog.as_mut().now_or_never().is_none());
    assert!(limiter.acquire(&"b", 1).now_or_never().is_some());

    drop(held);
    assert!(backlog.now_or_never().is_some());
}

#[test]
fn a_waiter_that_gives_up_leaves_nothing_behind() {
    let limiter = limiter();
    let _held = limiter.try_acquire(&"a", 3).unwrap();
    assert!(limiter.acquire(&"b", 2).now_or_never().is_none());
    assert_eq!((limiter.held(), limiter.active_keys()), (3, 1));
}
