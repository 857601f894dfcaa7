//! The amount among a task's values.

use super::{Fields, Task, Workflow};
use crate::domain::amount::Amount;

impl Task {
    /// By the lookup's `paid`, if it gives one.
    pub fn is_above_what_was_paid(&self) -> bool {
        let paid = self.progress.lookup.as_ref().and_then(|finding| finding.extra.get("paid"));
        let paid = paid.and_then(|paid| Amount::exact(paid).or_else(|_| Amount::read(paid)).ok());
        self.amount.zip(paid).is_some_and(|(amount, paid)| amount > paid)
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
