//! `install` and `uninstall`: the daemon as a job that starts at login.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::invocation::{Ending, Invocation};
use crate::config::Config;
use crate::engine::STOP_DEADLINE;
use crate::service::{self, Job, launchd, systemd};
use crate::system::access::Key;
use crate::system::{paths, process};
use crate::vision::download;

const GRACE: Duration = STOP_DEADLINE.saturating_add(Duration::from_secs(10));
/// Long enough for a second try, which either manager makes after ten seconds.
const START_DEADLINE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Manager {
    Launchd,
    Systemd,
}

const NATIVE: Manager = if cfg!(target_os = "macos") { Manager::Launchd } else { Manager::Systemd };

#[derive(clap::Args)]
pub struct Target {
    /// By default, this system's own
    #[arg(long, value_enum)]
    manager: Option<Manager>,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Only print the launchd plist, or with `--manager systemd` the unit
    #[arg(long)]
    print: bool,
    /// Sign the app with this certificate of yours instead of a self-signed one
    #[arg(long, value_name = "NAME")]
    identity: Option<String>,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize)]
struct Printed<'a> {
    path: &'a Path,
    definition: &'a str,
}

#[derive(Serialize)]
struct Installed<'a> {
    path: &'a Path,
    gaps: &'a [String],
}

#[derive(Serialize)]
struct Uninstalled {
    installed: bool,
}

pub fn install(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let home = paths::home();
    let job = Job { binary: std::env::current_exe()?, config: invocation.config_file()?, grace: GRACE };
    if arguments.print {
        let (file, definition) = match arguments.target.manager {
            Some(Manager::Systemd) => (systemd::file(&home), systemd::definition(&job)?),
            _ => (launchd::file(&home), launchd::definition(&job, &home)?),
        };
        let printed = Printed { path: &file, definition: &definition };
        invocation.out.item(&printed, || definition.trim_end().to_owned())?;
        return Ok(Ending::Done);
    }
    // A job that cannot start would be restarted for ever.
    let config = invocation.config()?;
    ensure!(!config.channels().is_empty(), super::run::NO_CHANNEL);
    if config.has_a_window() {
        download::find(config.model_dir.as_deref())?;
    }
    let (file, next) = if arguments.target.manager.unwrap_or(NATIVE) == Manager::Launchd {
        launchd::install(&job, &home, arguments.identity.as_deref())?;
        await_daemon(&config, || launchd::last_words(&home))?;
        (
            launchd::file(&home),
            "Next, `understudy doctor` names each permission to give Understudy (in ~/Applications).",
        )
    } else {
        let file = systemd::file(&home);
        systemd::install(&job, &home).with_context(|| format!("cannot start {}", file.display()))?;
        await_daemon(&config, systemd::last_words)?;
        (file, "Next, run `understudy doctor`.")
    };
    let gaps = gaps(&config);
    invocation.out.item(&Installed { path: &file, gaps: &gaps }, || {
        let gaps: String = gaps.iter().map(|gap| format!("But {gap}\n")).collect();
        format!("Installed and started: {}\n{gaps}{next}", file.display())
    })?;
    Ok(Ending::unfinished_if(!gaps.is_empty()))
}

/// A manager reports success once it has the job, whether or not the job then runs.
fn await_daemon(config: &Config, last_words: impl FnOnce() -> String) -> Result<()> {
    let start = Instant::now();
    while !crate::control::is_running(config) {
        ensure!(
            start.elapsed() < START_DEADLINE,
            "the job is installed, but the daemon has not started within {} seconds; {}",
            START_DEADLINE.as_secs(),
            last_words()
        );
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}

/// What works from the shell and would not from the job.
fn gaps(config: &Config) -> Vec<String> {
    let programs = config.programs().into_iter().filter_map(|(table, program)| {
        let missing = process::missing_for(program, &config.folder, service::PATH.as_ref())?;
        let here = which::which(&missing).map(|path| format!(", {}", path.display())).unwrap_or_default();
        Some(format!("{table}: the job will not find `{missing}`; start `command` with its whole path{here}"))
    });
    let of_agents = config.agents.iter().map(|(name, agent)| (format!("agents.{name}"), agent.key_source()));
    let of_transcription = config.transcription.iter().map(|server| ("transcription".into(), server.key_source()));
    let keys = of_agents.chain(of_transcription).filter_map(|(table, key)| match key {
        Key::Variable(variable) => {
            Some(format!("{table}: the job will not have {variable}; put the key in an `api_key_file`"))
        }
        _ => key.read().err().map(|error| format!("{table}: {error:#}")),
    });
    let token = config.telegram.as_ref().and_then(|telegram| match &telegram.api_key_env {
        Some(variable) => Some(format!("telegram: the job will not have {variable}; put the key in an `api_key_file`")),
        None => telegram.token().err().map(|error| format!("telegram: {error:#}")),
    });
    programs.chain(keys).chain(token).collect()
}

pub fn uninstall(invocation: &Invocation, target: &Target) -> Result<Ending> {
    match target.manager.unwrap_or(NATIVE) {
        Manager::Launchd => launchd::uninstall(&paths::home(), GRACE)?,
        Manager::Systemd => systemd::uninstall(&paths::home())?,
    }
    invocation
        .out
        .item(&Uninstalled { installed: false }, || "The job is removed. Your config and data stay.".to_owned())?;
    Ok(Ending::Done)
}
