//! A workflow's limits on amounts.

use serde::{Deserialize, Serialize};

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

impl AmountRules {
    /// `spent` is what the day's other tasks have, or may have, come to.
    pub fn excess(&self, amount: Amount, spent: Amount) -> Option<Excess> {
        let max = self.max.filter(|limit| amount > *limit).map(|limit| Excess::Max { limit });
        let per_day = self.per_day.filter(|limit| spent + amount > *limit);
        max.or(per_day.map(|limit| Excess::PerDay { limit, left: limit.less(spent) }))
    }
}
