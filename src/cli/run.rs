//! `run`: the daemon.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::invocation::{Ending, Invocation};
use crate::config::Config;
use crate::daemon::{Daemon, wait_for_config};
use crate::domain::language::say;
use crate::outside::Real;
use crate::store::Lock;
use crate::system::clock::SystemClock;
use crate::views::status::Status;

pub const NO_CHANNEL: &str = "no channel is enabled: add [wechat], [imessage], [telegram] or a bridge to the config";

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
    // Before any other thread has a pool of its own.
    crate::desktop::memory::use_one_pool();
    let path = invocation.config_file()?;
    let may_wait = !arguments.once && path.exists();
    let (config, content) = loop {
        let content = std::fs::read(&path).ok();
        match load(&path) {
            Ok(config) => break (Arc::new(config), content),
            Err(error) if !may_wait => return Err(error),
            Err(error) => {
                eprintln!("error: {error:#}\nThe daemon waits, and starts once the file is mended.");
                let fault = || load(&path).err().map(|error| format!("{error:#}"));
                if !wait_for_config(&path, content, &format!("{error:#}"), fault)? {
                    return Ok(Ending::Done);
                }
            }
        }
    };
    let lock = Lock::take(&config.data_dir)?;
    super::logging::start(&config, !arguments.quiet)?;
    let wiring = Arc::new(Real::new(Arc::new(SystemClock::default())));
    let Some(mut daemon) = Daemon::start_or_tell(&config, lock, wiring, may_wait)? else { return Ok(Ending::Done) };
    tracing::info!(mode = %config.mode, channels = ?config.channels(), "started");
    if !arguments.once {
        daemon.follow_config(&path, content)?;
        let ran = daemon.engine.run(&mut daemon.shell).and_then(|()| daemon.stop());
        return ran.map(|()| Ending::Done).inspect_err(|error| tracing::error!("stopped: {error:#}"));
    }
    let caught_up = daemon.engine.run_once(&mut daemon.shell)?;
    daemon.stop()?;
    // No later try follows, so a channel that could not start is this command's error.
    daemon.engine.failed_channel().map_or(Ok(()), |why| Err(anyhow::anyhow!("{why}")))?;
    let mut status = Status::read(daemon.engine.scope().store, &config)?;
    status.unfinished |= !caught_up;
    status.take_fault(daemon.engine.store_fault());
    super::status::print(invocation, &status)?;
    if !caught_up {
        invocation.out.text(&say!(
            invocation.language(),
            "Some chats were not read, because the desktop is in use.",
            "电脑正在使用，有些聊天没有读取。"
        ))?;
    }
    Ok(Ending::unfinished_if(status.unfinished))
}

fn load(path: &Path) -> Result<Config> {
    let config = Config::load(path)?;
    ensure!(!config.channels().is_empty(), NO_CHANNEL);
    Ok(config)
}
