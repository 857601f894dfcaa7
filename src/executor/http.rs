//! A server that is posted its input as JSON.

use std::time::Duration;

use serde::Serialize;

use super::report::{Ending, Reply};
use crate::system::http::{self, Redirects};
use crate::system::process::MAX_OUTPUT;

pub async fn call(
    url: &str,
    key: Option<String>,
    input: &impl Serialize,
    idempotency_key: Option<&str>,
    deadline: Duration,
) -> Reply {
    let mut request = match http::client(url, Redirects::Refuse).await {
        Ok(client) => client.post(url).timeout(deadline).json(input),
        Err(error) => return Ending::NotReached(format!("{error:#}")).into(),
    };
    if let Some(idempotency_key) = idempotency_key {
        request = request.header("Idempotency-Key", idempotency_key);
    }
    if let Some(key) = key {
        request = request.bearer_auth(key);
    }
    let response = match request.send().await {
        Ok(response) => response,
        Err(error) if error.is_connect() => return Ending::NotReached(http::explain(error)).into(),
        Err(error) => return Ending::BrokeOff(http::explain(error)).into(),
    };
    let status = response.status();
    let fault = (!status.is_success()).then(|| format!("the server answered {status}"));
    match http::body(response, MAX_OUTPUT).await {
        Ok(answer) => Ending::Answered { answer, fault }.into(),
        Err(_) => Ending::BrokeOff("the server's answer broke off".into()).into(),
    }
}
