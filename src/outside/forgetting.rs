//! Passing a `forget` on to the bridges when no daemon is there to.

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

use crate::channel::bridge::Bridge;
use crate::config::Config;
use crate::store::Store;
use crate::system::clock::SystemClock;

/// Starts each bridge that has been given something to erase `since` then. Gives those that did not confirm it.
pub fn tell_bridges_to_forget(config: &Config, since: Timestamp) -> Result<Vec<&str>> {
    let (store, mut unconfirmed) = (Store::open_to_read(&config.data_dir)?, Vec::new());
    for (name, settings) in &config.bridges {
        let erasures = store.erasures(name)?;
        if erasures.iter().any(|erasure| erasure.at.as_millisecond() >= since.as_millisecond())
            && !Bridge::new(name, settings.clone(), Arc::new(SystemClock::default())).erase(&erasures)
        {
            unconfirmed.push(name.as_str());
        }
    }
    Ok(unconfirmed)
}
