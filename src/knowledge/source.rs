//! Where one calendar is, and getting it from there. Its address is a secret, so no error quotes it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::{SignedDuration, ZonedDateTime};

use super::ics;
use super::stamp::{self, Stamp};
use crate::domain::knowledge::busy::Appointment;
use crate::domain::limits::DAY;
use crate::domain::typed::after;
use crate::system::http::{self, Redirects};
use crate::system::{paths, runtime};

const MEGABYTES: u64 = 20;
const DEADLINE: Duration = Duration::from_secs(20);

#[derive(Clone, PartialEq, Eq)]
enum Place {
    File(PathBuf),
    Web(String),
}

#[derive(Clone, PartialEq, Eq)]
pub struct Source {
    place: Place,
    /// How far ahead it is read.
    pub(super) ahead: SignedDuration,
}

impl Source {
    pub(super) fn new(typed: &str, base: &Path, days: u16) -> Result<Self> {
        let typed = typed.trim();
        let place = match ["webcal://", "webcals://"].iter().find_map(|scheme| after(typed, scheme)) {
            // The scheme only picks a program, and plain HTTP would show the address to the network.
            Some(rest) if http::is_loopback(&format!("http://{rest}")) => Place::Web(format!("http://{rest}")),
            Some(rest) => Place::Web(format!("https://{rest}")),
            None if typed.contains("://") => Place::Web(typed.to_owned()),
            None => Place::File(paths::resolve(typed.as_ref(), base)),
        };
        ensure!(
            !typed.is_empty() && !matches!(&place, Place::Web(url) if !http::is_web_address(url)),
            "it must be a file, or start with `https://`, `http://` or `webcal://`"
        );
        Ok(Self { place, ahead: SignedDuration::from_hours(24 * i64::from(days)) })
    }

    pub(super) fn is_a_file(&self) -> bool {
        matches!(self.place, Place::File(_))
    }

    pub(super) fn stamp(&self) -> Option<Stamp> {
        let Place::File(path) = &self.place else { return None };
        path.metadata().ok().as_ref().map(Stamp::of)
    }

    pub(super) async fn appointments(&self, now: &ZonedDateTime) -> Result<Vec<Appointment>> {
        let bytes = match self.place.clone() {
            Place::File(path) => runtime::blocking(move || stamp::read(&path, MEGABYTES)).await?,
            Place::Web(url) => download(&url).await?,
        };
        // A day more, so that it still reaches far enough when it is last used.
        let window = now.timestamp()..now.timestamp() + self.ahead + DAY;
        let zone = now.time_zone().clone();
        let parsed = runtime::handle().spawn_blocking(move || ics::appointments(&bytes, &window, &zone)).await;
        parsed.ok().context("understudy crashed while reading it")?
    }
}

async fn download(url: &str) -> Result<Vec<u8>> {
    // Even the causes of an error may name the host.
    let explain = |error: reqwest::Error| match error.is_timeout() {
        true => anyhow!("its server did not answer in time"),
        false => anyhow!("its server cannot be reached, or broke off"),
    };
    let request = http::client(url, Redirects::FollowUnnamed).await?.get(url).timeout(DEADLINE);
    let response = request.send().await.map_err(explain)?;
    let status = response.status();
    ensure!(status.is_success(), "its server answered with the status {}", status.as_u16());
    stamp::check_size(response.content_length().unwrap_or(0), MEGABYTES)?;
    let bytes = http::body(response, stamp::bytes_to_take(MEGABYTES) as usize).await.map_err(explain)?;
    stamp::check_size(bytes.len() as u64, MEGABYTES).map(|()| bytes)
}
