//! Waiting for the results of a search.

use std::time::Duration;

use super::driver::{Driver, FreshReading};
use super::screen::SearchResult;
use super::stop::{Result, Stop};
use super::timing::STALL;
use crate::domain::notice::ChatProblem;

/// Sections arrive one by one, so results must stand still for this long.
const STILL: Duration = Duration::from_millis(400);
const SEARCHING: Duration = Duration::from_secs(3);
const RESULTS_CHECK: Duration = Duration::from_millis(60);

pub fn await_result<T>(
    driver: &mut Driver,
    pick: impl Fn(&[SearchResult]) -> Result<Option<&SearchResult>>,
    take: impl FnOnce(FreshReading, &SearchResult) -> Result<T>,
) -> Result<T> {
    let clock = driver.clock.clone();
    let deadline = clock.elapsed() + SEARCHING;
    let (mut last, mut since, mut answered) = (Vec::new(), clock.elapsed(), false);
    loop {
        // Results that were slow to be read still get the time to stand still.
        let late = clock.elapsed() > deadline.max(since + STILL).min(deadline + STALL);
        // A tooltip is a pop-up too, but a smaller one.
        let floating = driver.pop_ups()?.into_iter().max_by_key(|window| window.bounds.area());
        answered |= floating.is_some() || !last.is_empty();
        if !last.is_empty() {
            driver.note_answer();
        }
        let fresh = match floating {
            Some(window) => driver.look_at_results(window)?,
            None => driver.look_to_act()?,
        };
        if fresh.screen.results != last {
            (last, since) = (fresh.screen.results.clone(), clock.elapsed());
        } else if clock.elapsed() >= since + STILL
            && let Some(result) = pick(&last)?
        {
            return take(fresh, result);
        }
        match (late, answered) {
            (false, _) => clock.sleep(RESULTS_CHECK),
            (true, false) => {
                return Err(Stop::Unread(ChatProblem::Missing, "it is not in the list, and search shows nothing"));
            }
            (true, true) => {
                return Err(Stop::Doubt(
                    ChatProblem::Missing,
                    "no chat has this name: it is gone or was renamed".into(),
                ));
            }
        }
    }
}
