//! An `[apps.NAME]` table: the description of an app, and what the owner has chosen for it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use jiff::SignedDuration;
use serde::Deserialize;

use super::gajim;
use super::look::{Paint, Preview, Style};
use crate::channel::window::{App, Intervals, Search, SendKey};
use crate::desktop::Client;
use crate::domain::text::fold;
use crate::domain::words::{Period, one_or_many, word_enum};
use crate::system::paths;

/// Keys that select, copy, paste, cut, undo, hide, close or quit.
const TAKEN_KEYS: &str = "acvxzhmwq";
const MOST_CONTROLS: f32 = 5.0;

word_enum! {
    pub enum LookName {
        Transcript = "transcript",
    }
}

/// What a table leaves out comes from the built-in description of that name, if there is one.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Table {
    enabled: Option<bool>,
    idle: Option<Period>,
    open_unread: bool,
    poll: Option<Period>,
    locate: Option<Period>,
    keep_awake: bool,
    preferences: Option<PathBuf>,

    name: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    window_class: Vec<String>,
    bundle_id: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    window_title: Vec<String>,
    send_key: Option<SendKey>,
    search_key: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    own_chat: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    draft_tag: Vec<String>,
    command_prefix: Option<String>,
    refuses_in_a_dialog: Option<bool>,

    look: Option<LookName>,
    #[serde(deserialize_with = "one_or_many")]
    own_colour: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    their_colour: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    offline_colour: Vec<String>,
    preview: Option<Preview>,
    controls: Option<f32>,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub intervals: Intervals,
    pub open_unread: bool,
    pub keep_awake: bool,
    pub send_key: SendKey,
    pub client: Client,
    pub style: Style,
    /// The file of Gajim's own settings.
    pub(super) preferences: Option<PathBuf>,
    titles: Vec<String>,
    search: Search,
    pub own_chat: Vec<String>,
    draft_tags: Vec<String>,
    command_prefix: Option<String>,
    refuses_in_a_dialog: bool,
}

pub fn is_built_in(name: &str) -> bool {
    name == gajim::NAME
}

fn either(own: Vec<String>, built_in: Vec<String>) -> Vec<String> {
    if own.is_empty() { built_in } else { own }
}

impl Table {
    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    /// Relative paths start in `folder`.
    pub fn complete(self, name: &str, folder: &Path) -> Result<Settings> {
        let base: Self = if is_built_in(name) { toml::from_str(gajim::DESCRIPTION)? } else { Self::default() };
        ensure!(is_built_in(name) || self.preferences.is_none(), "`preferences` is only for Gajim");
        let Some(LookName::Transcript) = self.look.or(base.look) else {
            bail!("no app of this name is built in, so it needs a `look` and the rest of a description");
        };
        let client = Client {
            name: self.name.or(base.name).unwrap_or_else(|| name.to_owned()),
            classes: either(self.window_class, base.window_class),
            bundle_id: self.bundle_id.or(base.bundle_id).unwrap_or_default(),
        };
        let names_it = |name: &String| !name.trim().is_empty();
        ensure!(
            client.classes.iter().all(names_it) && (!client.classes.is_empty() || names_it(&client.bundle_id)),
            "it needs a `window_class` or a `bundle_id`"
        );
        let titles = either(self.window_title, base.window_title);
        ensure!(!titles.is_empty(), "it needs a `window_title`");
        let send_key = self.send_key.or(base.send_key).unwrap_or(SendKey::Return);
        ensure!(send_key != SendKey::Button, "this look finds no Send button, so `send_key` must be a key");
        let paints =
            |own, built_in| either(own, built_in).iter().map(|text| text.parse::<Paint>()).collect::<Result<Vec<_>>>();
        let style = Style {
            own: paints(self.own_colour, base.own_colour)?,
            theirs: paints(self.their_colour, base.their_colour)?,
            offline: paints(self.offline_colour, base.offline_colour)?,
            preview: self.preview.or(base.preview).unwrap_or(Preview::Beginning),
            controls: self.controls.or(base.controls).unwrap_or(0.0),
        };
        check(&style)?;
        let period = |own: Option<Period>, seconds| own.unwrap_or(Period::seconds(seconds));
        let preferences = self.preferences.unwrap_or_else(|| gajim::USUAL_SETTINGS.into());
        Ok(Settings {
            intervals: Intervals {
                idle: period(self.idle, 30).duration(),
                scan: Period::seconds(60).duration(),
                poll: period(self.poll, 2).duration(),
                locate: period(self.locate, 12 * 3600).0,
            },
            open_unread: self.open_unread,
            keep_awake: self.keep_awake,
            send_key,
            client,
            style,
            preferences: is_built_in(name).then(|| paths::resolve(&preferences, folder)),
            titles,
            search: search(self.search_key.or(base.search_key).as_deref())?,
            own_chat: either(self.own_chat, base.own_chat),
            draft_tags: either(self.draft_tag, base.draft_tag).iter().map(|tag| fold(tag)).collect(),
            command_prefix: self.command_prefix.or(base.command_prefix).filter(|prefix| !prefix.is_empty()),
            refuses_in_a_dialog: self.refuses_in_a_dialog.or(base.refuses_in_a_dialog).unwrap_or(false),
        })
    }
}

fn search(key: Option<&str>) -> Result<Search> {
    let Some(key) = key.filter(|key| *key != "none") else { return Ok(Search::None) };
    match key.to_lowercase().parse::<char>() {
        Ok(letter) if letter.is_ascii_lowercase() && !TAKEN_KEYS.contains(letter) => Ok(Search::Window(letter)),
        _ => bail!("`search_key` must be `none`, or one letter that does not edit, hide, close or quit"),
    }
}

fn check(style: &Style) -> Result<()> {
    ensure!(!style.own.is_empty() && !style.theirs.is_empty(), "this look needs an `own_colour` and a `their_colour`");
    let is_shared = |own: &Paint| style.theirs.iter().any(|theirs| own.resembles(*theirs));
    ensure!(!style.own.iter().any(is_shared), "`own_colour` and `their_colour` are too alike to tell who wrote what");
    ensure!((0.0..=MOST_CONTROLS).contains(&style.controls), "`controls` must be from 0 to {MOST_CONTROLS}");
    Ok(())
}

impl Settings {
    /// It is never freed: a few hundred bytes, each time that the channel is opened.
    pub(super) fn app(&self, channel: &str) -> &'static App {
        fn kept(text: &str) -> &'static str {
            text.to_owned().leak()
        }
        fn all_kept(texts: &[String]) -> &'static [&'static str] {
            texts.iter().map(|text| kept(text)).collect::<Vec<_>>().leak()
        }
        Box::leak(Box::new(App {
            name: kept(&self.client.name),
            channel: kept(channel),
            table: kept(&format!("apps.{channel}")),
            main_window_titles: all_kept(&self.titles),
            own_chat: self.own_chat.first().map_or("", |name| kept(name)),
            own_chat_names: all_kept(&self.own_chat),
            draft_tags: all_kept(&self.draft_tags),
            menu_labels: &[],
            // Every message has its own time.
            label_gap: SignedDuration::ZERO,
            recalled_by: |_| None,
            group_name: |name| name,
            search: self.search,
            command_prefix: self.command_prefix.as_deref().map(kept),
            refuses_in_a_dialog: self.refuses_in_a_dialog,
            rewrites: true,
        }))
    }
}
