//! When the owner is sent a digest.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::alerts::{self, About};
use super::scope::Scope;
use crate::domain::cause::Cause;
use crate::domain::digest::{DigestOrder, Occasion};

/// The owner asked for it, so it goes to their own chats alone, and also when it is empty.
pub fn send(scope: &Scope, since: Option<Timestamp>) -> Result<()> {
    let since = since.unwrap_or(scope.now() - SignedDuration::from_hours(24));
    let order = DigestOrder { occasion: Occasion::Asked, since };
    alerts::raise(scope, About::Daemon, format!("digest:{}", scope.random().u64(..)), Cause::Digest(order))
}
