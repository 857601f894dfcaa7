//! Opening newly listed chats for their history and their first anchor. There may be hundreds, so they are taken in
//! the list's order, a few seconds at a time.

use std::time::Duration;

use super::driver::Driver;
use super::round::Round;
use super::rows;
use super::scrolling::{self, Part};
use super::stop::Result;

/// From a visit's first baseline until it ends, so that news is seen and replies get their turn. After a longer way
/// down the list it lasts as long as that took, or a slow client would spend its visits scrolling.
const A_VISIT: Duration = Duration::from_millis(1500);

struct Baselines<'a, 'round> {
    round: &'a mut Round<'round>,
    due: Vec<usize>,
    began: Duration,
    /// `None` until one has been taken.
    until: Option<Duration>,
}

/// Takes some of `due`.
pub fn take(driver: &mut Driver, round: &mut Round, due: Vec<usize>) -> Result<()> {
    let mut baselines = Baselines { round, due, began: driver.clock.elapsed(), until: None };
    if baselines.take_those_in_view(driver)? || baselines.until.is_some() {
        return Ok(());
    }
    let is_in_the_list = baselines.due.iter().any(|index| !baselines.round.states[*index].absent);
    if is_in_the_list && scrolling::walk_list(driver, |driver, _, _| baselines.take_those_in_view(driver))?.1 {
        return Ok(());
    }
    // What the list does not show is left to the last, and searched for.
    if baselines.until.is_none() {
        while !baselines.is_over(driver) {
            baselines.take_one(driver, 0)?;
        }
    }
    Ok(())
}

impl Baselines<'_, '_> {
    fn is_over(&self, driver: &Driver) -> bool {
        self.due.is_empty()
            || self.round.has_news_due(driver.clock.elapsed())
            || self.until.is_some_and(|until| driver.clock.elapsed() >= until)
    }

    fn take_one(&mut self, driver: &mut Driver, place: usize) -> Result<()> {
        let now = driver.clock.elapsed();
        self.until.get_or_insert(now + A_VISIT.max(now - self.began));
        self.round.read_chat(driver, self.due.remove(place))
    }

    /// Gives whether the visit is to end.
    fn take_those_in_view(&mut self, driver: &mut Driver) -> Result<bool> {
        let first = driver.look()?;
        while !self.is_over(driver) {
            let screen = driver.look()?;
            // A message moves the rows.
            if Part::List.moved(&first, &screen) {
                break;
            }
            let in_view = |(place, index): (usize, &usize)| {
                Some((place, rows::on_screen(&screen, &self.round.chats[*index].address.handle)?))
            };
            let Some((place, row)) = self.due.iter().enumerate().find_map(in_view) else { return Ok(false) };
            // What its row says of new messages is stored before a click takes that away.
            if row.unread {
                self.round.compare(&[row], false);
            }
            if self.round.awaits_baseline(self.due[place]) {
                self.take_one(driver, place)?;
            } else {
                self.due.remove(place);
            }
        }
        Ok(true)
    }
}
