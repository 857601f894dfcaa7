//! ntfy, Bark and plain webhooks. They are given the outline only.

use std::time::Duration;

use async_trait::async_trait;
use serde::Serialize;

use super::route::Route;
use crate::domain::push::{Outline, Push, RouteKind, Unpushed};
use crate::system::http::{self, Redirects};

const DEADLINE: Duration = Duration::from_secs(15);
const TITLE: &str = "understudy";

pub struct Web {
    pub kind: RouteKind,
    pub url: String,
}

#[derive(Serialize)]
struct BarkBody<'a> {
    title: &'a str,
    group: &'a str,
    body: &'a str,
    id: &'a str,
}

#[derive(Serialize)]
struct WebhookBody<'a> {
    #[serde(flatten)]
    outline: &'a Outline,
    text: &'a str,
}

#[async_trait]
impl Route for Web {
    async fn push(&self, push: &Push) -> Result<(), Unpushed> {
        let outline = &push.outline;
        let client = http::client(&self.url, Redirects::Refuse)
            .await
            .map_err(|error| Unpushed::TryAgain(format!("{error:#}")))?;
        let request = client.post(&self.url).timeout(DEADLINE).header("Idempotency-Key", &outline.id);
        // ntfy and Bark replace an earlier notification of the same id.
        let request = match self.kind {
            RouteKind::Ntfy => {
                request.header("X-Title", TITLE).header("X-Sequence-ID", &outline.id).body(outline.line.clone())
            }
            RouteKind::Bark => {
                request.json(&BarkBody { title: TITLE, group: TITLE, body: &outline.line, id: &outline.id })
            }
            _ => request.json(&WebhookBody { outline, text: &outline.line }),
        };
        match request.send().await {
            Ok(response) if response.status().is_success() => Ok(()),
            Ok(response) => Err(Unpushed::TryAgain(format!("the server answered {}", response.status()))),
            Err(error) => Err(Unpushed::TryAgain(http::explain(error))),
        }
    }
}
