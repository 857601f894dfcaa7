//! Taking up a config, at the start and each time it is saved. A broken one changes nothing.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde_json::json;

use super::Daemon;
use super::desk::Desk;
use super::lane::Lane;
use crate::agent;
use crate::channel::{imessage, wechat};
use crate::config::Config;
use crate::domain::lifecycle::Actor;
use crate::domain::notice::Notice;
use crate::store;

impl Daemon {
    pub(super) fn take_saved(&mut self, saved: &Result<Arc<Config>, String>) -> Result<()> {
        let taken = saved.clone().map_err(anyhow::Error::msg).and_then(|config| self.take_config(config));
        match taken {
            Ok(()) => {
                let detail = json!({"mode": self.config.mode, "listed": self.config.parties.len()});
                self.store.note_event(None, "config", Actor::Manual, detail, self.clock.now())
            }
            Err(error) if store::is_passing(&error) => Err(error),
            Err(error) => {
                let why = format!("{error:#}; the last good config stays in use");
                let hour = self.clock.local().strftime("%F %H").to_string();
                self.desk().tell_about(None, Notice::Config, &format!("{hour}:{why}"), &why)
            }
        }
    }

    /// No channel may be working. One whose settings are the same carries on as it is.
    pub(super) fn take_config(&mut self, config: Arc<Config>) -> Result<()> {
        ensure!(config.data_dir == self.config.data_dir, "a new `data_dir` needs a restart");
        let mut opened = Vec::new();
        for name in config.channels() {
            let running = self.lanes.iter().any(|lane| lane.status.name == name);
            if !running || settings_of(&config, name) != settings_of(&self.config, name) {
                opened.push(((self.open_channel)(&config, name)?, self.store.channel(name)?));
            }
        }
        Desk { config: &config, ..self.desk() }.adopt_config()?;

        let is_replaced = |lane: &mut Lane| {
            let name = lane.status.name.as_str();
            !config.channels().contains(&name) || opened.iter().any(|(channel, _)| channel.name() == name)
        };
        self.lanes.extract_if(.., is_replaced).for_each(Lane::close);
        for (channel, status) in opened {
            self.lanes.push(Lane::new(channel, status, self.threaded.then(|| self.events.clone())));
        }
        self.agents =
            config.agents.iter().filter_map(|(name, settings)| Some((name.clone(), agent::build(settings)?))).collect();
        self.config = config;
        self.load_views()
    }
}

/// Everything that a channel is made from, in a form that can be compared.
fn settings_of(config: &Config, channel: &str) -> String {
    match channel {
        wechat::NAME => format!("{:?}", (&config.wechat, &config.model_dir)),
        imessage::NAME => format!("{:?}", config.imessage),
        bridge => format!("{:?}", config.bridges.get(bridge)),
    }
}
