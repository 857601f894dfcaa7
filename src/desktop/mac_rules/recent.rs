//! An answer that is costly to get and good for a short while.

use std::time::{Duration, Instant};

pub struct Recent<T>(Option<(Instant, T)>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone> Recent<T> {
    pub fn get(&mut self, now: Instant, good_for: Duration, ask: impl FnOnce() -> T) -> T {
        self.0.take_if(|(asked, _)| now.duration_since(*asked) >= good_for);
        self.0.get_or_insert_with(|| (now, ask())).1.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_ages_from_when_it_was_asked_for() {
        let (mut recent, start) = (Recent::default(), Instant::now());
        let answers = [0, 2, 3, 5, 6]
            .map(|second| recent.get(start + Duration::from_secs(second), Duration::from_secs(3), || second));
        assert_eq!(answers, [0, 0, 3, 3, 6]);
    }
}
