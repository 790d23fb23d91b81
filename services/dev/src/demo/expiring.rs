//! A map that forgets each entry a fixed time after it was added.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

pub struct Expiring<V> {
    lifetime: Duration,
    entries: HashMap<String, V>,
    oldest_first: VecDeque<(Instant, String)>,
}

impl<V> Expiring<V> {
    pub fn new(lifetime: Duration) -> Self {
        Self {
            lifetime,
            entries: HashMap::new(),
            oldest_first: VecDeque::new(),
        }
    }

    /// False, with nothing changed, if the key is there already.
    pub fn add(&mut self, key: &str, value: V) -> bool {
        if self.get(key).is_some() {
            return false;
        }
        self.entries.insert(key.to_owned(), value);
        self.oldest_first.push_back((Instant::now(), key.into()));
        true
    }

    pub fn get(&mut self, key: &str) -> Option<&mut V> {
        let has_expired = |(added, _): &mut (Instant, _)| added.elapsed() >= self.lifetime;
        while let Some((_, expired)) = self.oldest_first.pop_front_if(has_expired) {
            self.entries.remove(&expired);
        }
        self.entries.get_mut(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_taken_only_for_its_lifetime() {
        let mut lasting = Expiring::new(Duration::MAX);
        assert!(lasting.add("key", 1) && !lasting.add("key", 2));
        assert_eq!(lasting.get("key"), Some(&mut 1));

        let mut fleeting = Expiring::new(Duration::ZERO);
        assert!(fleeting.add("key", 1));
        assert_eq!(fleeting.get("key"), None);
    }
}
