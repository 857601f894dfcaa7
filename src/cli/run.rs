//! `run`: the daemon.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use tracing_subscriber::EnvFilter;

use super::{Ending, Invocation};
use crate::channel::Channel;
use crate::channel::bridge::Bridge;
use crate::channel::imessage::IMessage;
use crate::channel::wechat::{WeChat, notifications};
use crate::config::Config;
use crate::daemon::status::Status;
use crate::daemon::{Daemon, Threads};
use crate::screen::{Reader, download};
use crate::store::Store;
use crate::system::clock::{Clock, SystemClock};
use crate::system::paths;

#[derive(clap::Args)]
pub struct Arguments {
    /// Take what is new as far as it can go, then exit
    #[arg(long)]
    once: bool,
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let config = Arc::new(invocation.config()?);
    ensure!(!config.channels().is_empty(), "no channel is enabled: add [wechat], [imessage] or a bridge to the config");
    // Libraries stay silent: theirs could hold addresses and text.
    let filter =
        EnvFilter::new(format!("understudy={}", std::env::var("UNDERSTUDY_LOG").unwrap_or_else(|_| "info".into())));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_target(false)
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .init();
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    let store = Store::open(&config.data_dir)?;
    let clock: Arc<dyn Clock> = Arc::new(SystemClock::default());
    let mut daemon = Daemon::new(config.clone(), store, clock.clone(), channels(&config, &clock)?, Threads::Own)?;
    let _listening = crate::control::listen(&config.data_dir, daemon.events())?;
    tracing::info!(mode = %config.mode, channels = ?config.channels(), "started");
    let caught_up = if arguments.once { daemon.run_once(&stop)? } else { daemon.run(&stop).map(|()| true)? };
    let store = daemon.shut_down()?;
    if !arguments.once {
        return Ok(Ending::Done);
    }
    let mut status = Status::read(&store, &config)?;
    status.unfinished |= !caught_up;
    super::status::print(invocation, &status)?;
    if !caught_up {
        invocation.out.text("Some chats were not read, because the desktop is in use.")?;
    }
    Ok(Ending::unfinished_if(status.unfinished))
}

fn channels(config: &Config, clock: &Arc<dyn Clock>) -> Result<Vec<Box<dyn Channel>>> {
    let mut channels: Vec<Box<dyn Channel>> = Vec::new();
    if let Some(mut settings) = config.wechat.clone() {
        if cfg!(target_os = "macos") {
            settings.notifications.get_or_insert_with(notifications::locate);
            settings.data_folder.get_or_insert_with(|| {
                paths::home().join("Library/Containers/com.tencent.xinWeChat/Data/Documents/xwechat_files")
            });
        }
        let reader = Reader::load(&download::verified(&download::folder(config.model_dir.as_deref()))?)?;
        channels.push(Box::new(WeChat::new(settings, crate::desktop::native(), Box::new(reader), clock.clone())));
    }
    if let Some(settings) = config.imessage.clone() {
        channels.push(Box::new(IMessage::new(settings, clock.clone())));
    }
    for (name, settings) in &config.bridges {
        channels.push(Box::new(Bridge::new(name, settings.clone(), clock.clone())));
    }
    Ok(channels)
}
