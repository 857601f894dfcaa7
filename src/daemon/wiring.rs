//! From settings to the real channels and alert routes.

use std::sync::Arc;

use anyhow::{Context, Result};
use async_trait::async_trait;

use crate::alert::{Push, Route, RouteKind, Unpushed, Web};
use crate::channel::Channel;
use crate::channel::bridge::Bridge;
use crate::channel::imessage::script::Osascript;
use crate::channel::imessage::self_chat::SelfChat;
use crate::channel::imessage::{self, IMessage};
use crate::channel::wechat::{self, WeChat};
use crate::config::Config;
use crate::system::clock::Clock;

/// Makes the channel of a name, at the start and whenever its settings change.
pub type OpenChannel = Box<dyn Fn(&Config, &str) -> Result<Box<dyn Channel>>>;

pub fn real_channels(clock: Arc<dyn Clock>) -> OpenChannel {
    Box::new(move |config, name| {
        let (clock, off) = (clock.clone(), || format!("{name} is not enabled"));
        Ok(match name {
            wechat::NAME => Box::new(WeChat::on_this_desktop(
                config.wechat.clone().with_context(off)?,
                config.model_dir.as_deref(),
                clock,
            )?),
            imessage::NAME => {
                let settings = config.imessage.as_ref().with_context(off)?;
                Box::new(IMessage::new(settings.clone(), Arc::new(Osascript::new(settings)), clock))
            }
            _ => Box::new(Bridge::new(name, config.bridges.get(name).with_context(off)?.clone(), clock)),
        })
    })
}

pub fn route(config: &Config, kind: RouteKind, clock: &Arc<dyn Clock>) -> Option<Box<dyn Route>> {
    let target = config.alerts.target(kind)?.to_owned();
    Some(match kind {
        RouteKind::SelfChat => {
            Box::new(SelfChat { settings: config.imessage.clone()?, handle: target, clock: clock.clone() })
        }
        _ => Box::new(Web { kind, url: target }),
    })
}

#[async_trait]
impl Route for SelfChat {
    async fn push(&self, push: &Push) -> Result<(), Unpushed> {
        self.send(&push.private_text, push.interrupted).await
    }
}
