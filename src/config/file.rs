//! The config as the owner writes it.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::Deserialize;

use crate::agent;
use crate::alert;
use crate::channel::{apps, bridge, imessage, telegram, wechat};
use crate::domain::daily::DigestSettings;
use crate::domain::language::LanguageTag;
use crate::domain::limits::LimitSettings;
use crate::domain::policy::{Mode, Relationship};
use crate::domain::question::QuestionSettings;
use crate::domain::signature::Identity;
use crate::domain::task::Approval;
use crate::domain::task::limits::AmountRules;
use crate::domain::words::{Period, one_or_many, word_enum};
use crate::executor;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub mode: Option<Mode>,
    pub language: Option<LanguageTag>,
    pub data_dir: Option<PathBuf>,
    pub model_dir: Option<PathBuf>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub instructions: Vec<String>,
    pub identity: Identity,
    #[serde(default)]
    pub limits: LimitSettings,
    #[serde(default)]
    pub gates: GateSettings,
    #[serde(default)]
    pub questions: QuestionSettings,
    #[serde(default)]
    pub memory: MemorySettings,
    #[serde(default)]
    pub knowledge: crate::knowledge::Settings,
    #[serde(default)]
    pub digest: DigestSettings,
    #[serde(default)]
    pub agents: BTreeMap<String, agent::Settings>,
    pub transcription: Option<crate::media::Transcriber>,
    #[serde(default)]
    pub alerts: alert::Settings,
    #[serde(default)]
    pub log: LogSettings,
    pub wechat: Option<wechat::Settings>,
    pub imessage: Option<imessage::Settings>,
    pub telegram: Option<telegram::Settings>,
    #[serde(default)]
    pub bridges: BTreeMap<String, bridge::Settings>,
    #[serde(default)]
    pub apps: BTreeMap<String, apps::Table>,
    #[serde(default)]
    pub people: Vec<Entry>,
    #[serde(default)]
    pub groups: Vec<Entry>,
    #[serde(default)]
    pub workflows: Vec<WorkflowEntry>,
}

word_enum! {
    pub enum LogFormat {
        Text = "text",
        Json = "json",
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogSettings {
    pub format: LogFormat,
    /// Of each file.
    pub kilobytes: NonZeroU32,
}

impl Default for LogSettings {
    fn default() -> Self {
        Self { format: LogFormat::Text, kilobytes: NonZeroU32::MIN.saturating_add(2047) }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GateSettings {
    #[serde(deserialize_with = "one_or_many")]
    pub banned: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemorySettings {
    /// How much of older messages an agent is given, in characters of text.
    pub budget: usize,
    /// Without it, nothing is erased for its age.
    pub keep: Option<Period>,
}

impl Default for MemorySettings {
    fn default() -> Self {
        Self { budget: crate::domain::budget::USUAL_BUDGET, keep: None }
    }
}

#[derive(Default, Deserialize)]
pub struct Handles(#[serde(deserialize_with = "one_or_many")] pub Vec<String>);

/// A `[[people]]` or `[[groups]]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub id: String,
    #[serde(default)]
    pub wechat: Handles,
    #[serde(default)]
    pub imessage: Handles,
    #[serde(default)]
    pub telegram: telegram::UserIds,
    #[serde(default)]
    pub bridges: BTreeMap<String, Handles>,
    #[serde(default)]
    pub apps: BTreeMap<String, Handles>,
    #[serde(default)]
    pub profile: String,
    #[serde(default, deserialize_with = "one_or_many")]
    pub instructions: Vec<String>,
    pub relationship: Option<Relationship>,
    pub mode: Option<Mode>,
    #[serde(default)]
    pub limits: LimitSettings,
    pub agent: Option<String>,
    pub fallback: Option<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub mention: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub call: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub never_call: Vec<String>,
    pub name: Option<String>,
    #[serde(default)]
    pub proactive: bool,
}

/// A `[[workflows]]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorkflowEntry {
    pub id: String,
    pub name: Option<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub groups: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub people: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub readers: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub fields: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub key: Vec<String>,
    pub route_by: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub confirm: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub cancel: Vec<String>,
    pub approval: Option<Approval>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub approvers: Vec<String>,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    #[serde(default)]
    pub patterns: BTreeMap<String, String>,
    pub min_confidence: Option<f64>,
    pub expire: Option<Period>,
    pub replies_per_hour: Option<usize>,
    pub amount: Option<AmountRules>,
    pub lookup: Option<executor::Lookup>,
    #[serde(default)]
    pub executors: BTreeMap<String, executor::Settings>,
}
