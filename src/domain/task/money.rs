//! The amount among a task's values.

use super::{Fields, Task, TaskState, Workflow};
use crate::domain::amount::Amount;

impl Task {
    /// By the lookup's `paid`, if it gives one.
    pub fn is_above_what_was_paid(&self) -> bool {
        self.amount.zip(self.paid()).is_some_and(|(amount, paid)| amount > paid)
    }

    /// Its sum with its earlier parts among `others`, if it has any and that is more than was paid.
    pub fn total_above_what_was_paid(&self, others: &[Task]) -> Option<Amount> {
        let counts =
            |other: &&Task| other.key == self.key && other.state >= TaskState::Confirmed && other.state.holds_its_key();
        let earlier = others.iter().filter(|other| other.id != self.id).filter(counts).filter_map(|other| other.amount);
        let (total, paid) = (earlier.reduce(|sum, part| sum + part)? + self.amount?, self.paid()?);
        (total > paid).then_some(total)
    }

    fn paid(&self) -> Option<Amount> {
        let paid = self.progress.lookup.as_ref().and_then(|finding| finding.extra.get("paid"));
        paid.and_then(|paid| Amount::exact(paid).or_else(|_| Amount::read(paid)).ok())
    }
}

impl Workflow {
    pub fn is_amount(&self, field: &str) -> bool {
        self.amount.as_ref().is_some_and(|rules| rules.field == field)
    }

    pub fn amount_in(&self, fields: &Fields) -> Option<Amount> {
        Amount::read(fields.get(&self.amount.as_ref()?.field)?).ok()
    }
}
