//! What every way of reaching the owner does.

use crate::domain::push::{Push, Unpushed};

pub trait Route: Send + Sync {
    /// `Ok` means that it was handed over, and not that anyone has read it.
    fn push(&self, push: &Push) -> Result<(), Unpushed>;
}
