//! What every command is given, and how it ends.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::output::Output;
use crate::config::{self, Config};
use crate::domain::language::Language;
use crate::engine::Command;
use crate::store::Store;
use crate::wording::catalogue::translate;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done = 0,
    Failed = 1,
    Unfinished = 3,
}

impl Ending {
    pub fn unfinished_if(unfinished: bool) -> Self {
        if unfinished { Self::Unfinished } else { Self::Done }
    }
}

pub struct Invocation {
    pub config_path: Option<PathBuf>,
    pub out: Output,
}

impl Invocation {
    pub fn config_file(&self) -> Result<PathBuf> {
        let path = self.config_path.clone().unwrap_or_else(config::default_path);
        Ok(std::path::absolute(crate::system::paths::resolve(&path, ".".as_ref()))?)
    }

    pub fn config(&self) -> Result<Config> {
        Config::load(&self.config_file()?)
    }

    /// What a person at the terminal is spoken to in, even if the config is broken. A program gets English.
    pub fn language(&self) -> Language {
        let configured = self.config_file().ok().and_then(|path| config::language_in(&path));
        configured.filter(|_| !self.out.json).unwrap_or(Language::English)
    }

    pub fn print_error(&self, error: &anyhow::Error) {
        self.out.error(&anyhow::anyhow!(translate(self.language(), &format!("{error:#}"))));
    }

    pub fn config_and_store(&self) -> Result<(Config, Store)> {
        let config = self.config()?;
        crate::control::greet(&config.data_dir)?;
        let store = crate::control::store_to_read(&config)?;
        Ok((config, store))
    }

    /// For commands that need no config but honour its `model_dir`.
    pub fn model_folder(&self, named: Option<PathBuf>) -> Result<PathBuf> {
        let configured = if self.config_path.is_some() {
            self.config()?.model_dir
        } else {
            self.config().ok().and_then(|config| config.model_dir)
        };
        Ok(crate::vision::download::folder(named.or(configured).as_deref()))
    }

    /// Has `command` carried out, and prints its reply, or for a person `done`.
    pub fn order<Reply: Serialize + DeserializeOwned>(&self, command: &Command, done: &str) -> Result<Ending> {
        self.order_and_tell(command, |_: &Reply| done.to_owned())
    }

    /// The same, where what a person is told depends on the reply.
    pub fn order_and_tell<Reply: Serialize + DeserializeOwned>(
        &self,
        command: &Command,
        done: impl FnOnce(&Reply) -> String,
    ) -> Result<Ending> {
        let answer: Reply = match self.config() {
            Ok(config) => {
                let answer = crate::control::request(&config, command)?;
                // Erasing needs no daemon, and has been done.
                if !crate::control::is_running(&config) && !matches!(command, Command::Forget { .. }) {
                    eprintln!(
                        "note: no daemon is running on {}; this is stored for its next start",
                        config.data_dir.display()
                    );
                }
                answer
            }
            // A running daemon has the last good config, and a typo must not keep the owner from pausing it.
            Err(broken) => {
                let Some(data_dir) = config::data_dir_in(&self.config_file()?) else { return Err(broken) };
                let Some(answer) = crate::control::ask_daemon(&data_dir, command)? else { return Err(broken) };
                eprintln!("warning: {broken:#}");
                answer
            }
        };
        self.out.item(&answer, || done(&answer))?;
        Ok(Ending::Done)
    }
}
