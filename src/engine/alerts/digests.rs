//! The digest that an alert stands for, as things are when it is pushed.

use anyhow::Result;
use jiff::Timestamp;

use crate::domain::digest::{Digest, DigestOrder, Occasion};
use crate::engine::scope::Scope;
use crate::store::Mark;
use crate::views::digest::digest;

/// `None` if it is no longer worth the owner's attention.
pub fn ordered(scope: &Scope, order: &DigestOrder, ordered_at: Timestamp) -> Result<Option<Digest>> {
    let digest = digest(scope.store, scope.config, order.since)?;
    let is_outdated =
        order.occasion == Occasion::Daily && scope.store.marked_time(Mark::DigestSent)? != Some(ordered_at);
    Ok((!is_outdated && (!digest.lines.is_empty() || order.occasion == Occasion::Asked)).then_some(digest))
}
