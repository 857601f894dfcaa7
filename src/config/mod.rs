//! The owner's file, parsed and checked.

mod described;
mod file;
mod instructions;
mod parties;
mod syntax;
mod workflows;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};

use crate::agent;
use crate::alert;
use crate::channel::{apps, bridge, imessage, telegram, wechat};
use crate::domain::daily::DigestSettings;
use crate::domain::gates::Phrases;
use crate::domain::job::Abilities;
use crate::domain::knowledge::audience::Listed;
use crate::domain::language::Language;
use crate::domain::limits::{Limits, QuietHours};
use crate::domain::message::Address;
use crate::domain::policy::{Mode, Party};
use crate::domain::question::QuestionSettings;
use crate::domain::signature::Identity;
use crate::domain::task::{Fields, Workflow};
use crate::domain::teaching::Instruction;
use crate::domain::text::letters;
use crate::domain::typed::plain;
use crate::executor;
use crate::knowledge::Knowledge;
use crate::media::Transcriber;
use crate::system::http;
use crate::system::paths;
pub use file::{GateSettings, LogFormat, LogSettings, MemorySettings};

#[derive(Debug)]
pub struct Config {
    /// Where the file is. Relative paths start here.
    pub folder: PathBuf,
    pub mode: Mode,
    pub language: Language,
    /// Those of `[limits]`, which hold the alerts that are about nobody.
    pub quiet_hours: QuietHours,
    pub data_dir: PathBuf,
    pub model_dir: Option<PathBuf>,
    pub identity: Identity,
    /// Those for everyone, and those of each entry.
    pub instructions: Vec<Instruction>,
    pub gates: GateSettings,
    pub questions: QuestionSettings,
    pub memory: MemorySettings,
    pub knowledge: Knowledge,
    pub digest: DigestSettings,
    pub agents: BTreeMap<String, agent::Settings>,
    pub transcription: Option<Transcriber>,
    pub alerts: alert::Settings,
    pub log: LogSettings,
    /// Only the channels that are enabled.
    pub wechat: Option<wechat::Settings>,
    pub imessage: Option<imessage::Settings>,
    pub telegram: Option<telegram::Settings>,
    pub bridges: BTreeMap<String, bridge::Settings>,
    pub apps: BTreeMap<String, apps::Settings>,
    pub parties: Vec<Party>,
    pub workflows: Vec<Workflow>,
    /// By workflow id, then by name.
    pub executors: BTreeMap<String, BTreeMap<String, executor::Settings>>,
    /// By workflow id.
    pub lookups: BTreeMap<String, executor::Lookup>,
    by_address: HashMap<Address, usize>,
    phrases: OnceLock<Phrases>,
}

pub fn default_path() -> PathBuf {
    paths::home().join(".config/understudy/config.toml")
}

const DEFAULT_DATA_DIR: &str =
    if cfg!(target_os = "macos") { "~/Library/Application Support/understudy" } else { "~/.local/share/understudy" };

/// The data folder of a config that may be broken on any other line.
pub fn data_dir_in(path: &Path) -> Option<PathBuf> {
    let named = syntax::data_dir(&std::fs::read(path).ok()?, DEFAULT_DATA_DIR)?;
    Some(paths::resolve(&named, path.parent()?))
}

pub fn default_data_dir() -> PathBuf {
    paths::resolve(DEFAULT_DATA_DIR.as_ref(), &paths::home())
}

/// The language of a config that may be broken on any other line.
pub fn language_in(path: &Path) -> Option<Language> {
    Language::of_tag(&syntax::language(&std::fs::read(path).ok()?)?).ok()
}

impl Config {
    /// `path` is absolute.
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| {
            let hint = if path.exists() { "" } else { " (`understudy init` writes one)" };
            format!("cannot read the config {}{hint}", path.display())
        })?;
        Self::parse(&bytes, path.parent().unwrap_or(Path::new("/"))).with_context(|| path.display().to_string())
    }

    pub fn parse(bytes: &[u8], folder: &Path) -> Result<Self> {
        let mut file = syntax::parse(bytes)?;
        for (key, name) in [("owner", &file.identity.owner), ("agent", &file.identity.agent)] {
            ensure!(
                !letters(name).is_empty() && !name.contains(['\n', '\r']),
                "identity.{key} must be a name on one line"
            );
        }
        for (name, settings) in &mut file.agents {
            settings.complete(folder).with_context(|| format!("agents.{name}"))?;
        }
        if let Some(transcriber) = &mut file.transcription {
            transcriber.complete(folder).context("transcription")?;
        }
        for (name, settings) in &mut file.bridges {
            ensure!(
                ![wechat::NAME, imessage::NAME].contains(&name.as_str()),
                "bridges.{name}: that name is a built-in channel's"
            );
            ensure!(!settings.command.is_empty(), "bridges.{name} needs a `command`");
            settings.folder = folder.to_owned();
        }
        let telegram = checked_telegram(&file, folder).context(telegram::NAME)?;
        ensure!(!file.alerts.telegram || telegram.is_some(), "alerts.telegram needs [telegram] to be enabled");
        let parties = parties::gather(&file)?;
        let apps = described::gather(&file, folder)?;
        let instructions = instructions::gather(&file)?;
        let alerts = checked_alerts(&file, &parties)?;
        let (workflows, executors) = workflows::gather(&file, &parties, folder)?;
        let lookups = workflows::lookups(&file, folder)?;
        let resolve = |path: &Path| paths::resolve(path, folder);

        // A channel with no table of its own is on if someone is listed on it.
        let is_used =
            |channel: &str| parties.iter().flat_map(|party| &party.addresses).any(|address| address.channel == channel);
        let wechat = file
            .wechat
            .or_else(|| (is_used(wechat::NAME) || alerts.wechat).then(Default::default))
            .filter(|settings| settings.enabled);
        let imessage = file
            .imessage
            .or_else(|| (is_used(imessage::NAME) || alerts.imessage.is_some()).then(Default::default))
            .filter(|settings| settings.enabled);
        ensure!(alerts.imessage.is_none() || imessage.is_some(), "alerts.imessage needs [imessage] to be enabled");
        ensure!(!alerts.wechat || wechat.is_some(), "alerts.wechat needs [wechat] to be enabled");
        let has_own_chat = alerts.wechat;
        let data_dir = resolve(file.data_dir.as_deref().unwrap_or(DEFAULT_DATA_DIR.as_ref()));
        Ok(Self {
            alerts,
            log: file.log,
            workflows,
            executors,
            lookups,
            folder: folder.to_owned(),
            mode: file.mode.unwrap_or(Mode::ReadOnly),
            knowledge: file.knowledge.open(
                folder,
                &data_dir,
                parties.iter().map(|party| Listed { id: party.id.clone(), name: party.name.clone() }).collect(),
            )?,
            data_dir,
            model_dir: file.model_dir.as_deref().map(resolve),
            identity: file.identity,
            instructions,
            language: file.language.map_or(Language::English, |tag| tag.0),
            quiet_hours: Limits::default().with(file.limits).quiet_hours,
            questions: file.questions,
            gates: file.gates,
            memory: file.memory,
            digest: file.digest,
            agents: file.agents,
            transcription: file.transcription,
            wechat: wechat.map(|settings| wechat::Settings {
                notifications: settings.notifications.as_deref().map(resolve),
                data_folder: settings.data_folder.as_deref().map(resolve),
                has_own_chat,
                ..settings
            }),
            imessage: imessage.map(|settings| imessage::Settings {
                db: resolve(&settings.db),
                osascript: resolve(&settings.osascript),
                ..settings
            }),
            telegram,
            bridges: file.bridges,
            apps,
            by_address: (0..)
                .zip(&parties)
                .flat_map(|(index, party)| party.addresses.iter().map(move |address| (address.clone(), index)))
                .collect(),
            parties,
            phrases: OnceLock::new(),
        })
    }

    pub fn party_at(&self, address: &Address) -> Option<&Party> {
        self.by_address.get(address).map(|index| &self.parties[*index])
    }

    pub fn party(&self, id: &str) -> Result<&Party> {
        self.parties
            .iter()
            .find(|party| party.id == id)
            .with_context(|| format!("no person or group in the config has the id `{id}`"))
    }

    /// By id, or else by a display name or an id in other letter case that fits only one.
    pub fn party_called(&self, typed: &str) -> Result<&Party> {
        self.party(typed).or_else(|unknown| {
            let fits = |party: &&Party| [&party.id, &party.name].iter().any(|name| plain(name) == plain(typed.trim()));
            match &self.parties.iter().filter(fits).collect::<Vec<_>>()[..] {
                [] => Err(unknown),
                [one] => Ok(*one),
                several => {
                    let ids = several.iter().map(|party| party.id.as_str()).collect::<Vec<_>>().join("`, `");
                    anyhow::bail!("`{typed}` is a display name, so write the id that you mean (`{ids}`)")
                }
            }
        })
    }

    /// The names of the channels that are enabled.
    pub fn channels(&self) -> Vec<&str> {
        let built_in = [
            self.wechat.as_ref().map(|_| wechat::NAME),
            self.imessage.as_ref().map(|_| imessage::NAME),
            self.telegram.as_ref().map(|_| telegram::NAME),
        ];
        built_in.into_iter().flatten().chain(self.apps.keys().chain(self.bridges.keys()).map(String::as_str)).collect()
    }

    /// The channels that carry the owner's commands from the phone.
    pub fn phone_channels(&self) -> impl Iterator<Item = &'static str> + use<> {
        let alerts = &self.alerts;
        let all = [
            (imessage::NAME, alerts.imessage.is_some()),
            (wechat::NAME, alerts.wechat),
            (telegram::NAME, alerts.telegram),
        ];
        all.into_iter().filter_map(|(name, is_set)| is_set.then_some(name))
    }

    /// The channel whose worker pushes the alerts for File Transfer, if they are wanted.
    pub fn alert_channel(&self) -> Option<&'static str> {
        self.alerts.wechat.then_some(wechat::NAME)
    }

    /// Whether the channel is read from the screen.
    pub fn is_a_window(&self, channel: &str) -> bool {
        channel == wechat::NAME || self.apps.contains_key(channel)
    }

    pub fn has_a_window(&self) -> bool {
        self.wechat.is_some() || !self.apps.is_empty()
    }

    /// Whether read-only mode may open the channel's unread chats.
    pub fn opens_unread(&self, channel: &str) -> bool {
        let of_wechat = || self.wechat.as_ref().is_some_and(|settings| settings.open_unread);
        self.apps.get(channel).map_or_else(of_wechat, |settings| settings.open_unread)
    }

    pub fn abilities(&self, channel: &str) -> Abilities {
        let is_a_window = self.is_a_window(channel);
        let queues_downloads = channel == telegram::NAME && self.telegram.is_some();
        let revises_in_place = channel == imessage::NAME;
        Abilities { input_box: is_a_window, shared_cap: is_a_window, queues_downloads, revises_in_place }
    }

    /// Everything that a channel is made from, in a form that can be compared. `None` if it is off.
    pub fn channel_settings(&self, channel: &str) -> Option<String> {
        Some(match channel {
            wechat::NAME => format!("{:?}", (self.wechat.as_ref()?, &self.model_dir)),
            imessage::NAME => format!("{:?}", self.imessage.as_ref()?),
            telegram::NAME if self.telegram.is_some() => format!("{:?}", self.telegram),
            app if self.apps.contains_key(app) => format!("{:?}", (self.apps.get(app), &self.model_dir)),
            bridge => format!("{:?}", self.bridges.get(bridge)?),
        })
    }

    pub fn workflow_of(&self, party: &str) -> Option<&Workflow> {
        self.workflows.iter().find(|workflow| workflow.parties.iter().any(|id| id == party))
    }

    /// The executor, with its name, that a task with these values goes to.
    pub fn executor_for(&self, workflow: &Workflow, fields: &Fields) -> Option<(&String, &executor::Settings)> {
        let executors = self.executors.get(&workflow.id)?;
        match &workflow.route_by {
            Some(field) => executors.get_key_value(fields.get(field)?),
            None => executors.first_key_value(),
        }
    }

    /// Every program that the daemon may start, with the table that names it.
    pub fn programs(&self) -> Vec<(String, &str)> {
        let agents = self.agents.iter().filter_map(|(name, agent)| Some((format!("agents.{name}"), agent.program()?)));
        let bridges = self.bridges.iter().map(|(name, bridge)| (format!("bridges.{name}"), &bridge.command));
        let executors = self.executors.iter().flat_map(|(workflow, executors)| {
            executors.iter().map(move |(name, executor)| (format!("executor {name} of {workflow}"), &executor.command))
        });
        let lookups =
            self.lookups.iter().map(|(workflow, lookup)| (format!("lookup of {workflow}"), &lookup.0.command));
        agents
            .chain(
                bridges
                    .chain(executors)
                    .chain(lookups)
                    .filter_map(|(table, words)| Some((table, words.first()?.as_str()))),
            )
            .collect()
    }

    pub fn phrases(&self) -> &Phrases {
        self.phrases.get_or_init(|| Phrases::new(&self.identity))
    }
}

/// With no table of this name, the name is free for a bridge.
fn checked_telegram(file: &file::File, folder: &Path) -> Result<Option<telegram::Settings>> {
    let Some(mut settings) = file.telegram.clone() else { return Ok(None) };
    ensure!(
        !file.bridges.contains_key(telegram::NAME),
        "a bridge has that name too: remove one of the two, or rename the bridge"
    );
    settings.complete(folder)?;
    settings.has_own_chat = file.alerts.telegram;
    Ok(settings.enabled.then_some(settings))
}

fn checked_alerts(file: &file::File, parties: &[Party]) -> Result<alert::Settings> {
    let mut alerts = file.alerts.clone();
    for kind in [alert::RouteKind::Ntfy, alert::RouteKind::Bark, alert::RouteKind::Webhook] {
        ensure!(
            alerts.target(kind).is_none_or(http::is_web_address),
            "alerts.{kind} must start with http:// or https://"
        );
    }
    alerts.complete()?;
    alerts.imessage = alerts
        .target(alert::RouteKind::SelfChat)
        .map(|typed| parties::imessage_handle(typed, file))
        .transpose()
        .context("alerts.imessage")?;
    if let Some(handle) = &alerts.imessage {
        ensure!(
            handle.starts_with('+') || handle.contains('@'),
            "alerts.imessage must be a phone number or an e-mail address"
        );
        let is_own = |address: &Address| address.channel == imessage::NAME && address.handle == *handle;
        if let Some(party) = parties.iter().find(|party| party.addresses.iter().any(is_own)) {
            anyhow::bail!("alerts.imessage is your own handle, so it cannot also be listed for `{}`", party.id);
        }
    }
    if let Some(party) = parties.iter().find(|party| party.addresses.iter().any(wechat::is_file_transfer)) {
        ensure!(!alerts.wechat, "alerts.wechat uses File Transfer, so it cannot also be listed for `{}`", party.id);
    }
    Ok(alerts)
}
