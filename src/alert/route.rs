//! What every way of reaching the owner does.

use async_trait::async_trait;

use crate::domain::push::{Push, Unpushed};

#[async_trait]
pub trait Route: Send + Sync {
    /// `Ok` means that it was handed over, and not that anyone has read it.
    async fn push(&self, push: &Push) -> Result<(), Unpushed>;
}
