//! From settings to channels, agents and alert routes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use anyhow::{Context, Result};

use crate::agent::{self, Agent};
use crate::alert::{Desktop, Push, Route, RouteKind, Unpushed, Web};
use crate::channel::Channel;
use crate::channel::apps::Described;
use crate::channel::bridge::Bridge;
use crate::channel::imessage::script::Osascript;
use crate::channel::imessage::self_chat::SelfChat;
use crate::channel::imessage::{self, IMessage};
use crate::channel::telegram::{self, Telegram};
use crate::channel::wechat::{self, WeChat};
use crate::config::Config;
use crate::system::clock::Clock;

pub trait Wiring: Send + Sync {
    fn clock(&self) -> Arc<dyn Clock>;

    /// It may block, and may fail for a time.
    fn channel(&self, config: &Config, name: &str) -> Result<Box<dyn Channel>>;

    /// `None` for an external agent, whose drafts are handed in.
    fn agent(&self, config: &Arc<Config>, name: &str) -> Option<Arc<dyn Agent>>;

    /// Whether a picture can hold text. In a simulation without pixels none does, so none needs the recogniser.
    fn recognises_text(&self) -> bool {
        true
    }

    /// Only the real thing reaches the computer's notifications.
    fn desktop_alerts(&self) -> Desktop {
        Desktop { program: None }
    }
}

type Agents = HashMap<String, Arc<dyn Agent>>;

pub struct Real {
    clock: Arc<dyn Clock>,
    /// Those of the latest config, kept so that their connections are used again.
    agents: Mutex<(Weak<Config>, Agents)>,
}

impl Real {
    pub fn new(clock: Arc<dyn Clock>) -> Self {
        Self { clock, agents: Mutex::default() }
    }
}

impl Wiring for Real {
    fn clock(&self) -> Arc<dyn Clock> {
        self.clock.clone()
    }

    fn channel(&self, config: &Config, name: &str) -> Result<Box<dyn Channel>> {
        let (clock, off) = (self.clock(), || format!("{name} is not enabled"));
        Ok(match name {
            wechat::NAME => {
                let settings = config.wechat.clone().with_context(off)?;
                Box::new(WeChat::on_this_desktop(settings, config.model_dir.as_deref(), clock)?)
            }
            telegram::NAME if !config.bridges.contains_key(name) => {
                Box::new(Telegram::new(config.telegram.clone().with_context(off)?, clock))
            }
            imessage::NAME => {
                let settings = config.imessage.as_ref().with_context(off)?;
                Box::new(IMessage::new(settings.clone(), Arc::new(Osascript::new(settings)), clock))
            }
            _ if config.apps.contains_key(name) => {
                Box::new(Described::on_this_desktop(name, &config.apps[name], config.model_dir.as_deref(), clock)?)
            }
            _ => Box::new(Bridge::new(name, config.bridges.get(name).with_context(off)?.clone(), clock)),
        })
    }

    fn agent(&self, config: &Arc<Config>, name: &str) -> Option<Arc<dyn Agent>> {
        let mut agents = self.agents.lock().unwrap_or_else(PoisonError::into_inner);
        if !agents.0.ptr_eq(&Arc::downgrade(config)) {
            let built =
                config.agents.iter().filter_map(|(name, settings)| Some((name.clone(), agent::build(settings)?)));
            *agents = (Arc::downgrade(config), built.collect());
        }
        agents.1.get(name).cloned()
    }

    fn desktop_alerts(&self) -> Desktop {
        Desktop::of_this_computer()
    }
}

pub async fn push(config: &Config, kind: RouteKind, wiring: &dyn Wiring, push: &Push) -> Result<(), Unpushed> {
    if kind == RouteKind::Desktop {
        return wiring.desktop_alerts().push(push).await;
    }
    if kind == RouteKind::WeChat {
        return Err(Unpushed::Unknown("File Transfer gets only the alerts that could be stored".into()));
    }
    let unset = || Unpushed::TryAgain("it is not set".into());
    if kind == RouteKind::Telegram {
        return telegram::push(config.telegram.as_ref().ok_or_else(unset)?, push, config.alerts.telegram_text).await;
    }
    let target = config.alerts.target(kind).ok_or_else(unset)?.to_owned();
    if kind != RouteKind::SelfChat {
        return Web { kind, url: target }.push(push).await;
    }
    let own_chat =
        SelfChat { settings: config.imessage.clone().ok_or_else(unset)?, handle: target, clock: wiring.clock() };
    own_chat.send(&push.private_text, push.interrupted).await
}
