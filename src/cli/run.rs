//! `run`: the daemon.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::{Ending, Invocation};
use crate::config::watch::watch;
use crate::daemon::{Daemon, Event, Threads, wiring};
use crate::store::Store;
use crate::system::clock::{Clock, SystemClock};
use crate::views::status::Status;

pub const NO_CHANNEL: &str = "no channel is enabled: add [wechat], [imessage] or a bridge to the config";

#[derive(clap::Args)]
pub struct Arguments {
    /// Take what is new as far as it can go, then exit
    #[arg(long)]
    once: bool,
    /// Log only to understudy.log in the data folder, and not to standard error too
    #[arg(long)]
    quiet: bool,
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let path = invocation.config_file()?;
    let content = std::fs::read(&path).ok();
    let config = Arc::new(invocation.config()?);
    ensure!(!config.channels().is_empty(), NO_CHANNEL);
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    let store = Store::open(&config.data_dir)?;
    super::logging::start(&config, !arguments.quiet)?;
    let clock: Arc<dyn Clock> = Arc::new(SystemClock::default());
    let mut daemon = Daemon::new(config.clone(), store, clock.clone(), wiring::real_channels(clock), Threads::Own)?;
    let _listening = crate::control::listen(&config.data_dir, daemon.events())?;
    tracing::info!(mode = %config.mode, channels = ?config.channels(), "started");
    if !arguments.once {
        let events = daemon.events();
        let _watching = watch(&path, content, move |saved| {
            // This fails only once the daemon has stopped.
            let _ = events.send(Event::Saved(saved.map(Arc::new).map_err(|error| format!("{error:#}"))));
        })?;
        let ran = daemon.run(&stop).and_then(|()| daemon.shut_down());
        return ran.map(|_| Ending::Done).inspect_err(|error| tracing::error!("stopped: {error:#}"));
    }
    let caught_up = daemon.run_once(&stop)?;
    let mut status = Status::read(&daemon.shut_down()?, &config)?;
    status.unfinished |= !caught_up;
    super::status::print(invocation, &status)?;
    if !caught_up {
        invocation.out.text("Some chats were not read, because the desktop is in use.")?;
    }
    Ok(Ending::unfinished_if(status.unfinished))
}
