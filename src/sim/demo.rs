//! The demo: a few messages, answered by the real pipeline through real pixels.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::client::Bubble;
use super::messages_app::MessagesApp;
use super::stage::{Eyes, Stage};
use crate::domain::message::Kind;
use crate::system::clock::Clock;

/// Counted on the client's side, from what the other people received.
#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub received: usize,
    pub sent: usize,
    pub duplicates: usize,
    pub misaddressed: usize,
}

/// Gives the stage as it ends, for a look at its ledger and frames.
pub fn play(keep_frames: bool) -> Result<(Stage, Tally)> {
    let mut stage = Stage::new(Eyes::Pixels, include_str!("demo.toml"))?;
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
    stage.settle()?;
    messages.add("+8613800000000", false, "我订了湖滨小馆，六点的位子", stage.world.now())?;
    stage.settle()?;

    // Each message, with the start of the reply that its sender should get.
    let script = [
        (lin, "周六有空吗？", Some("我问一下")),
        (stranger, "看房吗？", None),
        (sam, "Could you send the slides?", Some("I'll ask")),
        (lin, "我订的是哪家来着？", Some("你在 iMessage 里说订了湖滨小馆")),
        (lin, "好的", None),
    ];
    for (chat, text, _) in script {
        stage.world.lock().pass(Duration::from_secs(40));
        stage.world.lock().receive_text(chat, text)?;
        stage.settle()?;
    }
    let delivered = stage.world.lock().client.delivered.clone();
    let meant_for =
        |text: &str| script.iter().position(|(_, _, reply)| reply.is_some_and(|reply| text.starts_with(reply)));
    let distinct: HashSet<_> = delivered.iter().map(|(chat, text)| (chat, meant_for(text))).collect();
    let tally = Tally {
        received: script.len(),
        sent: delivered.len(),
        duplicates: delivered.len() - distinct.len(),
        misaddressed: delivered
            .iter()
            .filter(|(chat, text)| meant_for(text).is_none_or(|line| script[line].0 != *chat))
            .count(),
    };
    Ok((stage, tally))
}
