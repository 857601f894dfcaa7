//! A server that is posted the order, with an idempotency key.

use std::time::Duration;

use super::report;
use crate::domain::task::run::{Order, Outcome, Status};
use crate::system::http::{self, Redirects};
use crate::system::process::MAX_OUTPUT;

pub async fn run(url: &str, key: Option<String>, order: &Order, deadline: Duration) -> Outcome {
    let mut request = match http::client(url, Redirects::Refuse).await {
        Ok(client) => client.post(url).timeout(deadline).header("Idempotency-Key", &order.idempotency_key).json(order),
        Err(error) => return Outcome::because(Status::Failed, format!("{error:#}")),
    };
    if let Some(key) = key {
        request = request.bearer_auth(key);
    }
    let response = match request.send().await {
        Ok(response) => response,
        Err(error) if error.is_connect() => return Outcome::because(Status::Failed, http::explain(error)),
        Err(error) => return Outcome::because(Status::Manual, http::explain(error)),
    };
    let status = response.status();
    match http::body(response, MAX_OUTPUT).await {
        Ok(body) => report::outcome(&body, (!status.is_success()).then(|| format!("the server answered {status}"))),
        Err(_) => Outcome::because(Status::Manual, "the server's answer broke off"),
    }
}
