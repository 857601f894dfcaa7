//! Who is in a simulated run, and the agent that answers them.

use std::sync::{LazyLock, Mutex};

use regex::Regex;
use understudy::internal::agent::Agent;
use understudy::internal::domain::answer::{Action, Answer, Failure};
use understudy::internal::domain::context::Context;
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::world::{Shared, World};
use understudy::internal::system::clock::Clock;

use super::checker::{RUBBISH, numbers};
use super::errands::Errands;
use crate::story::REPLIES;

/// One conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// A chat of the simulated client.
    WeChat(usize),
    IMessage(&'static str),
    Bridge(&'static str),
    Telegram(i64),
}

/// The listed WeChat chats in the client's order, each with its id. The last is a group.
const LISTED: [(&str, &str); 5] =
    [("lin", "林小雨"), ("sam", "Sam"), ("li", "李经理"), ("chen", "陈老师"), ("team", "售后群")];
pub const GROUP: usize = 4;
/// Unlisted, and open when the run begins.
pub const MUM: usize = 5;
const STRANGERS: [&str; 3] = ["妈妈", "林小雨的朋友", "房产中介"];
/// The first two are listed for `lin` and `kim`.
pub const HANDLES: [&str; 3] = ["+8613800000000", "kim@example.com", "+8613900000000"];
/// The first two are listed for `ana` and `sam`, and the last can be a workflow's group.
pub const BRIDGE_CHATS: [&str; 4] = ["a@bridge", "s@bridge", "stranger@bridge", "d@bridge"];
/// The first two are listed for `tom` and `li`.
pub const TELEGRAM_USERS: [i64; 3] = [7_777_777_771, 7_777_777_772, 7_777_777_773];
/// As a report names them.
pub const CHANNELS: [&str; 4] = ["WeChat", "iMessage", "bridge", "Telegram"];

impl Place {
    pub fn channel(self) -> &'static str {
        match self {
            Self::WeChat(_) => "wechat",
            Self::IMessage(_) => "imessage",
            Self::Bridge(_) => "chat",
            Self::Telegram(_) => "telegram",
        }
    }

    /// Its channel's place in `CHANNELS`.
    pub fn channel_index(self) -> usize {
        match self {
            Self::WeChat(_) => 0,
            Self::IMessage(_) => 1,
            Self::Bridge(_) => 2,
            Self::Telegram(_) => 3,
        }
    }

    pub fn party(self) -> Option<&'static str> {
        match self {
            Self::WeChat(chat) => LISTED.get(chat).map(|(id, _)| *id),
            Self::IMessage(handle) => {
                HANDLES.iter().zip(["lin", "kim"]).find(|(known, _)| **known == handle).map(|(_, id)| id)
            }
            Self::Bridge(chat) => {
                BRIDGE_CHATS.iter().zip(["ana", "sam"]).find(|(known, _)| **known == chat).map(|(_, id)| id)
            }
            Self::Telegram(user) => {
                TELEGRAM_USERS.iter().zip(["tom", "li"]).find(|(known, _)| **known == user).map(|(_, id)| id)
            }
        }
    }

    pub fn random(random: &mut fastrand::Rng) -> Self {
        match random.u8(..20) {
            0 => Self::IMessage(HANDLES[2]),
            1 | 2 => Self::WeChat(MUM + random.usize(..STRANGERS.len())),
            3..=7 => Self::IMessage(HANDLES[random.usize(..2)]),
            _ => Self::WeChat(random.usize(..LISTED.len())),
        }
    }
}

/// What the config says of the agent, which `Echo` stands in for.
pub const RULES: &str = r#"kind = "rules", rules = [{ action = "skip" }]"#;
pub const AGENT_WITH_VISION: &str = r#"kind = "command", command = ["true"], local = true, vision = true"#;

pub fn config() -> String {
    let mut config = r#"
mode = "auto"
data_dir = "data"
identity = { owner = "老周", agent = "小凝" }
agents.default = { kind = "rules", rules = [{ action = "skip" }] }
limits = { settle = "2s", min_gap = "1s", takeover = "20s" }
wechat = { notifications = "notifications.db", idle = "4s" }
imessage = { db = "chat.db" }
[[people]]
id = "kim"
imessage = "kim@example.com"
profile = "邻居"
relationship = "friend"
"#
    .to_owned();
    for (chat, (id, name)) in LISTED.iter().enumerate() {
        let (table, more) = match chat {
            GROUP => ("groups", "mention = \"@小凝\"".to_owned()),
            0 => ("people", format!("relationship = \"friend\"\nimessage = \"{}\"", HANDLES[0])),
            _ => ("people", "relationship = \"friend\"".to_owned()),
        };
        config += &format!("[[{table}]]\nid = \"{id}\"\nwechat = \"{name}\"\nprofile = \"朋友\"\n{more}\n");
    }
    config
}

/// Every chat begins alike, as after a holiday greeting to all, so only the title tells them apart.
pub fn populate(world: &mut World, random: &mut fastrand::Rng) {
    let crowd = (0..random.usize(..8)).map(|number| format!("同学{}", 10 + number * 11));
    let names = LISTED.iter().map(|(_, name)| name).chain(&STRANGERS).map(|name| (*name).to_owned()).chain(crowd);
    let client = &mut world.client;
    for name in names.collect::<Vec<_>>() {
        let members = (client.chats.len() == GROUP).then_some(7);
        let chat = client.add_chat(&name, members);
        client.append(
            chat,
            Bubble { sender: members.map(|_| "阿杰".into()), ..Bubble::new(false, Kind::Text, "节日快乐") },
        );
        client.append(chat, Bubble::new(true, Kind::Text, "同乐，回头聊"));
        (client.chats[chat].pinned, client.chats[chat].muted) = (random.u8(..8) == 0, random.u8(..10) == 0);
    }
    (client.gap_from_label, client.notch, client.look.dark) = (random.bool(), random.i32(20..70), random.bool());
    client.open_chat(MUM);
}

/// The phrase that the variation gate is least likely to refuse.
pub fn least_used(phrases: &[&'static str], context: &Context) -> &'static str {
    let last_used = |phrase: &&str| context.history.iter().rposition(|entry| entry.text.contains(*phrase));
    phrases.iter().copied().min_by_key(last_used).unwrap()
}

/// Cites the number of each message that it answers, which is how the checker knows what a reply is for. It does so as
/// a question, since a bare number may be a price.
pub struct Echo {
    pub world: Shared,
    /// With `Some`, it hangs and talks rubbish now and then.
    pub unwell: Mutex<Option<fastrand::Rng>>,
    pub asked: Mutex<Vec<String>>,
    pub errands: Option<Errands>,
}

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[(CARD|PHONE|ID)_\d+\]").unwrap());

#[async_trait::async_trait]
impl Agent for Echo {
    async fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        self.asked.lock().unwrap().push(serde_json::to_string(context).unwrap());
        if let Some(answer) = super::desk::answer(context).or_else(|| super::owner::special_answer(context)) {
            return Ok(answer);
        }
        let cited: Vec<String> = context
            .new_messages
            .iter()
            .flat_map(|message| {
                let shown = message.attachments.iter().map(|file| super::media::number_in(&file.path));
                // The numbers of several messages can add up to a card's. Their placeholders are put back in the answer.
                let hidden = PLACEHOLDER.find_iter(&message.text).map(|found| found.as_str().to_owned());
                numbers(&message.text).into_iter().chain(shown).map(|number| number.to_string()).chain(hidden)
            })
            .collect();
        if cited.is_empty()
            && context.new_messages.iter().any(|message| message.kind != Kind::Text)
            && context.owner_answer.is_none()
        {
            return Ok(Answer::new(Action::Skip, ""));
        }
        let roll = self.unwell.lock().unwrap().as_mut().map(|random| random.usize(..40));
        let cited = cited.join("和");
        let answer = self.errands.as_ref().and_then(|errands| errands.answer(context, &cited, roll.is_some()));
        let plain = || Answer::new(Action::Reply, format!("{}（{cited}吗？）", least_used(&REPLIES, context)));
        let answer = answer.unwrap_or_else(plain);
        match roll {
            Some(0 | 1) => {
                self.world.sleep(std::time::Duration::from_secs(60));
                Err(Failure::outage("no answer within a minute"))
            }
            Some(2 | 3) => Err(Failure::Unusable("its answer is not JSON")),
            Some(roll) if roll < 4 + RUBBISH.len() => {
                Ok(Answer { text: format!("{}{}", answer.text, RUBBISH[roll - 4]), ..answer })
            }
            _ => Ok(answer),
        }
    }
}
