//! ntfy, Bark and plain webhooks. They are given the outline only.

use std::time::Duration;

use serde_json::json;

use super::route::Route;
use crate::domain::push::{Push, RouteKind, Unpushed};
use crate::system::http::{self, Redirects};

const DEADLINE: Duration = Duration::from_secs(15);
const TITLE: &str = "understudy";

pub struct Web {
    pub kind: RouteKind,
    pub url: String,
}

impl Route for Web {
    fn push(&self, Push { outline, .. }: &Push) -> Result<(), Unpushed> {
        let client =
            http::client(&self.url, Redirects::Refuse).map_err(|error| Unpushed::TryAgain(format!("{error:#}")))?;
        let request = client.post(&self.url).timeout(DEADLINE).header("Idempotency-Key", &outline.id);
        // ntfy and Bark replace an earlier notification of the same id.
        let request = match self.kind {
            RouteKind::Ntfy => {
                request.header("X-Title", TITLE).header("X-Sequence-ID", &outline.id).body(outline.line.clone())
            }
            RouteKind::Bark => {
                request.json(&json!({"title": TITLE, "group": TITLE, "body": outline.line, "id": outline.id}))
            }
            RouteKind::Webhook | RouteKind::SelfChat => {
                let mut body = json!(outline);
                body["text"] = outline.line.clone().into();
                request.json(&body)
            }
        };
        match request.send() {
            Ok(response) if response.status().is_success() => Ok(()),
            Ok(response) => Err(Unpushed::TryAgain(format!("the server answered {}", response.status()))),
            Err(error) => Err(Unpushed::TryAgain(http::explain(error))),
        }
    }
}
