//! A workflow's limits on amounts.

use serde::{Deserialize, Serialize};

use super::{Fields, Task, Workflow};
use crate::domain::amount::Amount;

/// The `[workflows.amount]` table.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AmountRules {
    pub field: String,
    pub approve_above: Option<Amount>,
    pub max: Option<Amount>,
    pub per_day: Option<Amount>,
}

/// The limit that an amount is past.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "past", rename_all = "kebab-case")]
pub enum Excess {
    Max { limit: Amount },
    PerDay { limit: Amount, left: Amount },
}

impl Excess {
    /// As the config has it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Max { .. } => "max",
            Self::PerDay { .. } => "per_day",
        }
    }
}

impl Task {
    /// By the lookup's `paid`, if it gives one.
    pub fn is_above_what_was_paid(&self) -> bool {
        let paid = self.progress.lookup.as_ref().and_then(|finding| finding.extra.get("paid"));
        let paid = paid.and_then(|paid| Amount::exact(paid).or_else(|_| Amount::read(paid)).ok());
        self.amount.zip(paid).is_some_and(|(amount, paid)| amount > paid)
    }
}

impl AmountRules {
    /// `spent` is what the day's other tasks have, or may have, come to.
    pub fn excess(&self, amount: Amount, spent: Amount) -> Option<Excess> {
        let max = self.max.filter(|limit| amount > *limit).map(|limit| Excess::Max { limit });
        let per_day = self.per_day.filter(|limit| spent + amount > *limit);
        max.or(per_day.map(|limit| Excess::PerDay { limit, left: limit.less(spent) }))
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
