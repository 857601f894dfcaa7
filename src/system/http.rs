//! HTTP clients.

use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::redirect::Policy;
use reqwest::{Client, Response};
use url::{Host, Url};

use super::runtime;

pub enum Redirects {
    Follow,
    /// For an address that is a secret, and so is not named to the next server.
    FollowUnnamed,
    /// For requests that carry messages or keys, which must go only where the owner said.
    Refuse,
}

/// Whether `url` names this machine.
pub fn is_loopback(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    })
}

/// A client for `url`. Each request sets its own deadline.
pub async fn client(url: &str, redirects: Redirects) -> Result<Client> {
    let mut builder = Client::builder()
        .user_agent(concat!("understudy/", env!("CARGO_PKG_VERSION")))
        .referer(matches!(redirects, Redirects::Follow))
        .connect_timeout(Duration::from_secs(15));
    if matches!(redirects, Redirects::Refuse) {
        builder = builder.redirect(Policy::none());
    }
    // A system proxy would take a local agent's traffic off the machine.
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    // It reads the system's certificates and proxy settings.
    runtime::blocking(|| builder.build()).await.context("cannot set up an HTTP client")
}

/// The first `limit` bytes of a response's body.
pub async fn body(mut response: Response, limit: usize) -> reqwest::Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() < limit
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    body.truncate(limit);
    Ok(body)
}

/// Whether `url` is one that a request can be sent to.
pub fn is_web_address(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https") && url.has_host())
}

/// Why a request got no answer, without its address, which may carry a key.
pub fn explain(error: reqwest::Error) -> String {
    format!("cannot reach the server: {:#}", anyhow::Error::from(error.without_url()))
}
