//! The demo: a few messages, answered by the real pipeline through real pixels.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::SignedDuration;
use serde::Serialize;

use super::client::Bubble;
use super::messages_app::MessagesApp;
use super::stage::{Eyes, Stage};
use crate::domain::message::Kind;
use crate::engine::{Call, Command, Event, Pushed};
use crate::system::clock::Clock;

/// Counted on the client's side, from what the other people received.
#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub received: usize,
    pub sent: usize,
    pub duplicates: usize,
    pub misaddressed: usize,
    /// Counted by the executor itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub executions: Option<usize>,
}

impl Tally {
    /// `expected` has each reply that should have come: its chat, and something that only it says.
    fn count(stage: &Stage, received: usize, expected: &[(usize, &str)]) -> Self {
        let delivered = stage.world.lock().client.delivered.clone();
        let meant = |text: &str| expected.iter().position(|(_, words)| text.contains(words));
        let distinct: HashSet<_> = delivered.iter().map(|(chat, text)| (chat, meant(text))).collect();
        Self {
            received,
            sent: delivered.len(),
            duplicates: delivered.len() - distinct.len(),
            misaddressed: delivered
                .iter()
                .filter(|(chat, text)| meant(text).is_none_or(|line| expected[line].0 != *chat))
                .count(),
            executions: None,
        }
    }
}

/// A stage whose alerts stay off the real desktop.
fn stage(eyes: Eyes, config: &str) -> Result<Stage> {
    let mut stage = Stage::new(eyes, config)?;
    stage.callee = Some(Arc::new(|call| {
        let &Call::Push { route, alert, tries, .. } = call else { return None };
        Some((Duration::ZERO, Event::Pushed(Pushed { route, alert, tries, outcome: Ok(()) })))
    }));
    Ok(stage)
}

const SMALL_TALK: [&str; 6] = ["好，到时见", "今天降温了", "多穿点", "刚下班", "辛苦啦", "晚安"];

/// Two orders in one request, of which one is taken back and the other approved and run; then one above the limit.
pub fn play_refund(eyes: Eyes, keep_frames: bool) -> Result<(Stage, Tally)> {
    let mut stage = stage(eyes, include_str!("refund_desk.toml"))?;
    let group = {
        let mut world = stage.world.lock();
        world.frames = keep_frames.then(Vec::new);
        let group = world.client.add_chat("售后群", Some(6));
        world.client.append(group, Bubble::new(true, Kind::Text, "退款找助手就行"));
        world.client.open_chat(group);
        world.pass(Duration::from_secs(3600));
        group
    };
    stage.settle()?;
    // Who writes (no name is the owner), what, and something that only its reply says.
    let script = [
        (Some("阿杰"), "@退款助手 T-1001 和 T-1002 各退 1,299 元", "还缺：原因"),
        (Some("阿杰"), "原因：重复下单", "请阿杰核对"),
        (Some("阿杰"), "确认退款", "等老周批准"),
        (Some("阿杰"), "T-1002 客户又要了，先别退", "#2 已暂停"),
        (None, "同意 #1", "款项已原路退回"),
        (Some("小美"), "@退款助手 T-1003 退 1.2万，原因：坏了", "上限"),
        (Some("小美"), "@退款助手 T-1001 退了吗", "T-1001："),
    ];
    for (sender, text, _) in script {
        let bubble = Bubble { sender: sender.map(Into::into), ..Bubble::new(sender.is_none(), Kind::Text, text) };
        stage.world.lock().pass(Duration::from_secs(40));
        stage.world.lock().receive(group, bubble)?;
        stage.settle()?;
    }
    let expected = script.map(|(.., reply)| (group, reply));
    let tally = Tally::count(&stage, script.iter().filter(|(sender, ..)| sender.is_some()).count(), &expected);
    let runs = std::fs::read_to_string(stage.folder().join("runs.jsonl")).unwrap_or_default();
    Ok((stage, Tally { executions: Some(runs.lines().count()), ..tally }))
}

/// Of two things that are put to the owner, one is answered and one is left for the digest.
/// Gives the stage as it ends, for a look at its ledger and frames.
pub fn play(eyes: Eyes, keep_frames: bool) -> Result<(Stage, Tally)> {
    let mut stage = stage(eyes, include_str!("demo.toml"))?;
    std::fs::create_dir(stage.folder().join("notes"))?;
    std::fs::write(stage.folder().join("notes/studio.md"), include_str!("studio.md"))?;
    let messages = MessagesApp::open(&stage.folder().join("chat.db"))?;
    let [lin, sam, stranger] = {
        let mut world = stage.world.lock();
        world.frames = keep_frames.then(Vec::new);
        let chats = ["林小雨", "Sam", "房产中介"].map(|name| world.client.add_chat(name, None));
        world.client.append(chats[0], Bubble::new(true, Kind::Text, "下周见"));
        world.client.append(chats[1], Bubble::new(true, Kind::Text, "Talk soon"));
        world.client.open_chat(chats[0]);
        world.pass(Duration::from_secs(3600));
        chats
    };
    // So much has been said since the first of these that only a search finds it.
    let later = SMALL_TALK.iter().cycle().take(29).copied();
    for (number, text) in (0..).zip(["我订了湖滨小馆，六点的位子"].into_iter().chain(later)) {
        let at = stage.world.now() - SignedDuration::from_hours(24 * 24 - 18 * number);
        messages.add("+8613800000000", number % 2 == 1, text, at)?;
    }
    stage.settle()?;

    // Each message, with the start of the reply that its sender should get.
    let typed = |text| Bubble::new(false, Kind::Text, text);
    let script = [
        (lin, typed("周六有空吗？"), Some("我问一下")),
        (stranger, typed("看房吗？"), None),
        (sam, typed("Where is the studio?"), Some("18 Harbour Road")),
        (sam, typed("Could you send the slides?"), Some("I'll ask")),
        (lin, Bubble::voice(3, "我订的是哪家来着？"), Some("你在 iMessage 里说订了湖滨小馆")),
        (lin, typed("好的"), None),
    ];
    for (chat, bubble, _) in &script {
        stage.world.lock().pass(Duration::from_secs(40));
        stage.world.lock().receive(*chat, bubble.clone())?;
        stage.settle()?;
    }

    stage.world.lock().pass(Duration::from_secs(300));
    let question = stage.scope()?.store.open_questions()?.into_iter().find(|question| question.party == "lin");
    let (question, answer) = (question.context("the owner was not asked")?.id, "周六下午有空");
    stage.events()?.send(Event::Command(Command::Answer { question, text: answer.into() }, Box::new(drop)));
    stage.settle()?;

    let replies = script.iter().filter_map(|(chat, _, reply)| Some((*chat, (*reply)?)));
    let expected: Vec<_> = replies.chain([(lin, answer)]).collect();
    let tally = Tally::count(&stage, script.len(), &expected);
    Ok((stage, tally))
}
