//! Tells a cluster that is down from one that needs a retry now and then.

use std::time::{Duration, Instant};

/// Hadoop tries to connect for a quarter of an hour. A restart may take that long, but no job should
/// wait for it before it has even begun.
const PATIENCE: Duration = Duration::from_secs(20);

/// One long request, such as a submission, may meet a few failures that each end well.
const FEWEST_FAILURES: usize = 10;

/// Keeps track of the connections that have failed since Hadoop last answered a request.
#[derive(Default)]
pub struct Outage {
    since: Option<Instant>,
    failures: usize,
}

impl Outage {
    pub fn is_hopeless_after_failure(&mut self, now: Instant) -> bool {
        self.failures += 1;
        now - *self.since.get_or_insert(now) > PATIENCE && self.failures >= FEWEST_FAILURES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gives_up_at(seconds: impl IntoIterator<Item = u64>) -> Option<u64> {
        let (start, mut outage) = (Instant::now(), Outage::default());
        seconds
            .into_iter()
            .find(|&second| outage.is_hopeless_after_failure(start + Duration::from_secs(second)))
    }

    #[test]
    fn only_failures_that_go_on_are_an_outage() {
        assert_eq!(gives_up_at([0, 25, 60]), None);
        assert_eq!(gives_up_at(0..100), Some(21));
    }
}
