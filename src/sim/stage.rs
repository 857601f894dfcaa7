//! The real engine, wired to a simulated world in a temporary folder.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::client::Client;
use super::desktop::PerfectReader;
use super::font::Font;
use super::inline::{Callee, Events, Inline};
use super::look::Style;
use super::notifications::NotificationCentre;
use super::world::{Shared, World};
use crate::agent::Agent;
use crate::channel::Channel;
use crate::channel::bridge::{self, Bridge};
use crate::channel::imessage::{self, IMessage};
use crate::channel::telegram::{self, Telegram};
use crate::channel::wechat::look::Reader;
use crate::channel::wechat::{self, WeChat};
use crate::channel::window::screen::Look;
use crate::config::Config;
use crate::engine::{Engine, Scope};
use crate::outside::{Real, Wiring};
use crate::store::Store;
use crate::system::clock::Clock;
use crate::vision::download;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Eyes {
    /// Drawn with a real font, and read by the real recogniser.
    Pixels,
    Perfect,
}

pub type OpenStore = Box<dyn Fn(&Path) -> Result<Store>>;

pub struct Stage {
    pub world: Shared,
    /// The config for the next start.
    pub config: String,
    /// Stands in for the agents named `default` and `default-fallback`.
    pub agent: Option<Arc<dyn Agent>>,
    /// Stands in for `osascript`.
    pub imessage_sender: Option<Arc<dyn imessage::script::Sender>>,
    /// Stands in for every bridge's program.
    pub bridge: Option<bridge::StandIn>,
    /// Stands in for the Bot API.
    pub telegram: Option<Arc<dyn telegram::StandIn>>,
    /// Stands in for alert routes and executors.
    pub callee: Option<Callee>,
    pub open_store: OpenStore,
    eyes: Eyes,
    running: Option<(Engine, Inline)>,
    folder: TempDir,
}

impl Stage {
    /// The notification store is `notifications.db` in the config's folder.
    pub fn new(eyes: Eyes, config: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let font = if eyes == Eyes::Pixels { Font::find()? } else { Font::default() };
        let client = Client::new(Style::default(), font, "2026-12-24T21:30:10+08:00[+08:00]".parse()?);
        let centre = NotificationCentre::create(&folder.path().join("notifications.db"))?;
        Ok(Self {
            world: Shared::new(World::new(client, Some(centre), eyes == Eyes::Pixels)),
            config: config.to_owned(),
            agent: None,
            imessage_sender: None,
            bridge: None,
            telegram: None,
            callee: None,
            open_store: Box::new(Store::open),
            eyes,
            running: None,
            folder,
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn wiring(&self) -> Arc<dyn Wiring> {
        Arc::new(Simulated {
            world: self.world.clone(),
            eyes: self.eyes,
            agent: self.agent.clone(),
            imessage_sender: self.imessage_sender.clone(),
            bridge: self.bridge.clone(),
            telegram: self.telegram.clone(),
            real: Real::new(Arc::new(self.world.clone())),
        })
    }

    /// Drops the engine as a crash would, with no chance to tidy up.
    pub fn kill(&mut self) {
        self.running = None;
    }

    /// The engine is started if it is not running.
    fn running(&mut self) -> Result<&mut (Engine, Inline)> {
        if self.running.is_none() {
            let config = Config::parse(self.config.as_bytes(), self.folder())?;
            let (store, wiring) = ((self.open_store)(&config.data_dir)?, self.wiring());
            let random = fastrand::Rng::with_seed(self.world.elapsed().as_micros() as u64);
            let engine = Engine::new(config.into(), store, wiring.clock(), random)?;
            let mut outside = Inline::new(wiring);
            outside.callee.clone_from(&self.callee);
            self.running = Some((engine, outside));
        }
        self.running.as_mut().context("the engine did not start")
    }

    pub fn scope(&mut self) -> Result<Scope<'_>> {
        Ok(self.running()?.0.scope())
    }

    pub fn events(&mut self) -> Result<Events> {
        Ok(self.running()?.1.events.clone())
    }

    pub fn is_stopping(&mut self) -> Result<bool> {
        Ok(self.running()?.0.is_stopping())
    }

    pub fn tick(&mut self) -> Result<()> {
        let (engine, outside) = self.running()?;
        engine.tick(outside)
    }

    /// As `run --once` does.
    pub fn settle(&mut self) -> Result<()> {
        let (engine, outside) = self.running()?;
        engine.run_once(outside)?;
        engine.failed_channel().map_or(Ok(()), |why| bail!("{why}"))
    }

    pub fn run_for(&mut self, time: Duration) -> Result<()> {
        let end = self.world.elapsed() + time;
        while self.world.elapsed() < end {
            self.tick()?;
        }
        Ok(())
    }
}

struct Simulated {
    world: Shared,
    eyes: Eyes,
    agent: Option<Arc<dyn Agent>>,
    imessage_sender: Option<Arc<dyn imessage::script::Sender>>,
    bridge: Option<bridge::StandIn>,
    telegram: Option<Arc<dyn telegram::StandIn>>,
    real: Real,
}

impl Wiring for Simulated {
    fn clock(&self) -> Arc<dyn Clock> {
        self.real.clock()
    }

    fn channel(&self, config: &Config, name: &str) -> Result<Box<dyn Channel>> {
        if let Some(settings) = config.bridges.get(name) {
            let mut channel = Bridge::new(name, settings.clone(), self.clock());
            channel.stand_in.clone_from(&self.bridge);
            return Ok(Box::new(channel));
        }
        if let Some(settings) = config.telegram.as_ref().filter(|_| name == telegram::NAME) {
            let mut channel = Telegram::new(settings.clone(), self.clock());
            channel.stand_in.clone_from(&self.telegram);
            return Ok(Box::new(channel));
        }
        Ok(match (name, &config.wechat, config.imessage.clone().zip(self.imessage_sender.clone())) {
            (wechat::NAME, Some(settings), _) => {
                let reader: Box<dyn Look> = match self.eyes {
                    Eyes::Pixels => Box::new(Reader::load(&download::find(None)?)?),
                    Eyes::Perfect => Box::new(PerfectReader(self.world.clone())),
                };
                Box::new(WeChat::new(settings.clone(), Box::new(self.world.clone()), reader, self.clock()))
            }
            (imessage::NAME, _, Some((settings, sender))) => Box::new(IMessage::new(settings, sender, self.clock())),
            _ => self.real.channel(config, name)?,
        })
    }

    fn recognises_text(&self) -> bool {
        self.eyes == Eyes::Pixels
    }

    fn agent(&self, config: &Arc<Config>, name: &str) -> Option<Arc<dyn Agent>> {
        self.agent
            .clone()
            .filter(|_| ["default", "default-fallback"].contains(&name))
            .or_else(|| self.real.agent(config, name))
    }
}
