//! A server that is posted the order, with an idempotency key.

use std::io::Read;

use anyhow::Result;
use reqwest::blocking::RequestBuilder;

use super::{Order, Outcome, Settings, Status, report};
use crate::system::http::{self, Redirects};
use crate::system::process::MAX_OUTPUT;

pub fn run(settings: &Settings, order: &Order) -> Outcome {
    let response = match request(settings, order).map(RequestBuilder::send) {
        Ok(Ok(response)) => response,
        Err(error) => return Outcome::because(Status::Failed, format!("{error:#}")),
        Ok(Err(error)) if error.is_connect() => return Outcome::because(Status::Failed, http::explain(error)),
        Ok(Err(error)) => return Outcome::because(Status::Manual, http::explain(error)),
    };
    let (status, mut body) = (response.status(), Vec::new());
    match response.take(MAX_OUTPUT as u64).read_to_end(&mut body) {
        Ok(_) => report::outcome(&body, (!status.is_success()).then(|| format!("the server answered {status}"))),
        Err(_) => Outcome::because(Status::Manual, "the server's answer broke off"),
    }
}

fn request(settings: &Settings, order: &Order) -> Result<RequestBuilder> {
    let request = http::client(&settings.url, Redirects::Refuse)?.post(&settings.url).timeout(settings.timeout());
    let request = request.header("Idempotency-Key", &order.idempotency_key).json(order);
    Ok(match settings.key()? {
        Some(key) => request.bearer_auth(key),
        None => request,
    })
}
