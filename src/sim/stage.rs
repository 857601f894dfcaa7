//! The real daemon, wired to a simulated world in a temporary folder.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::client::Client;
use super::desktop::PerfectReader;
use super::font::Font;
use super::look::Style;
use super::notifications::NotificationCentre;
use super::world::{Shared, World};
use crate::agent::Agent;
use crate::channel::imessage::{self, IMessage};
use crate::channel::wechat::look::Reader;
use crate::channel::wechat::{self, WeChat};
use crate::channel::window::screen;
use crate::config::Config;
use crate::daemon::wiring::{self, OpenChannel};
use crate::daemon::{Daemon, Threads};
use crate::store::Store;
use crate::system::clock::Clock;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Eyes {
    /// Drawn with a real font, and read by the real recogniser.
    Pixels,
    Perfect,
}

pub type Tamper = Box<dyn Fn(&mut rusqlite::Connection) -> rusqlite::Result<()>>;

pub struct Stage {
    pub world: Shared,
    /// The config for the next start.
    pub config: String,
    /// Stands in for the agent named `default`.
    pub agent: Option<Arc<dyn Agent>>,
    /// Stands in for `osascript`.
    pub imessage_sender: Option<Arc<dyn imessage::script::Sender>>,
    /// Has its way with the daemon's database at each start.
    pub tamper: Option<Tamper>,
    eyes: Eyes,
    daemon: Option<Daemon>,
    folder: TempDir,
}

impl Stage {
    /// The notification store is `notifications.db` in the config's folder.
    pub fn new(eyes: Eyes, config: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let font = if eyes == Eyes::Pixels { Font::find()? } else { Font::default() };
        let client = Client::new(Style::default(), font, "2026-12-24T21:30:10+08:00[+08:00]".parse()?);
        let centre = NotificationCentre::create(&folder.path().join("notifications.db"))?;
        let world = Shared::new(World::new(client, Some(centre), eyes == Eyes::Pixels));
        Ok(Self {
            world,
            config: config.to_owned(),
            agent: None,
            imessage_sender: None,
            tamper: None,
            eyes,
            daemon: None,
            folder,
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Drops the daemon as a crash would, with no chance to tidy up.
    pub fn kill(&mut self) {
        self.daemon = None;
    }

    /// The daemon, which is started if it is not running.
    pub fn daemon(&mut self) -> Result<&mut Daemon> {
        if self.daemon.is_none() {
            self.daemon = Some(self.start()?);
        }
        self.daemon.as_mut().context("the daemon did not start")
    }

    fn start(&self) -> Result<Daemon> {
        let config = Config::parse(self.config.as_bytes(), self.folder())?;
        let clock: Arc<dyn Clock> = Arc::new(self.world.clone());
        let (world, eyes, sender) = (self.world.clone(), self.eyes, self.imessage_sender.clone());
        let real = wiring::real_channels(clock.clone());
        let open: OpenChannel = Box::new(move |config, name| {
            let clock = Arc::new(world.clone());
            Ok(match (name, &config.wechat, config.imessage.clone().zip(sender.clone())) {
                (wechat::NAME, Some(settings), _) => {
                    let reader: Box<dyn screen::Look> = match eyes {
                        Eyes::Pixels => Box::new(Reader::load(&wechat::find_model(None)?)?),
                        Eyes::Perfect => Box::new(PerfectReader(world.clone())),
                    };
                    Box::new(WeChat::new(settings.clone(), Box::new(world.clone()), reader, clock))
                }
                (imessage::NAME, _, Some((settings, sender))) => Box::new(IMessage::new(settings, sender, clock)),
                _ => real(config, name)?,
            })
        });
        let mut store = Store::open(&config.data_dir)?;
        self.tamper.iter().try_for_each(|tamper| tamper(store.connection()))?;
        let mut daemon = Daemon::new(Arc::new(config), store, clock, open, Threads::Inline)?;
        self.agent.iter().for_each(|agent| daemon.set_agent("default", agent.clone()));
        Ok(daemon)
    }

    /// As `run --once` does.
    pub fn settle(&mut self) -> Result<()> {
        self.daemon()?.run_once(&AtomicBool::new(false)).map(drop)
    }

    pub fn run_for(&mut self, time: Duration) -> Result<()> {
        let end = self.world.elapsed() + time;
        while self.world.elapsed() < end {
            self.daemon()?.tick()?;
        }
        Ok(())
    }
}
