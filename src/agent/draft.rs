//! What every kind of agent does.

use async_trait::async_trait;

use crate::domain::answer::{Answer, Failure};
use crate::domain::context::Context;

#[async_trait]
pub trait Agent: Send + Sync {
    /// Dropping the future cancels the request, or kills the program.
    async fn draft(&self, context: &Context) -> Result<Answer, Failure>;
}
