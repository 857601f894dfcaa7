//! Each finding of `doctor`, and `people suggest`.

use std::collections::HashMap;

use understudy::internal::desktop::Key;
use understudy::internal::domain::diagnosis::Inquiry;
use understudy::internal::sim::client::Network;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Capture, Clipboard, EDITOR, World};

use crate::home::{BASE, Home};
use crate::phone::{OWN, Phone};
use crate::server::{http, serve};
use crate::story::{MUM, Story, stories};

/// Each check's condition. Every fault must come with words about it.
pub fn conditions(home: &Home, arguments: &[&str]) -> HashMap<String, String> {
    let (status, checks) = home.json(arguments);
    println!("{checks:#?}");
    assert_eq!(status == 0, checks.iter().all(|check| check["ok"] == true));
    assert!(checks.iter().all(|check| check["ok"] == true || check["detail"] != ""));
    checks
        .iter()
        .map(|check| [&check["check"], &check["condition"]].map(|text| text.as_str().unwrap().to_owned()).into())
        .collect()
}

#[test]
#[ignore = "needs python3"]
fn a_sound_set_up_passes_and_each_fault_in_it_is_named() {
    let phone = Phone::new();
    let (home, daemon) = (&phone.home, phone.home.daemon());
    assert!(conditions(home, &["doctor"]).values().all(|condition| condition == "ok"));
    assert!(phone.sent_to(OWN)[0].contains("test of your alerts") && home.requests()[0]["person"]["id"] == "doctor");

    drop(daemon);
    home.write("forbidden", "");
    home.write("behaviour.txt", "error-1743");
    home.write("agent.py", "print('Traceback')");
    home.configure("chat.db", "missing.db");
    home.configure("profile = \"大学同学\"", "");
    let found = conditions(home, &["doctor"]);
    let expected = [
        ("daemon", "not-running"),
        ("config", "failing"),
        ("agent default", "failing"),
        ("alerts by imessage", "failing"),
        ("Messages database", "unreadable"),
        ("Automation", "no-permission"),
    ];
    assert_eq!(found, expected.map(|(check, condition)| (check.into(), condition.into())).into());
}

#[test]
fn a_missing_model_program_key_or_alert_route_is_named() {
    let server = serve(vec![http("401 Unauthorized", ""), http("404 Not Found", "")]);
    let agents = format!(
        "agents.default = {{ kind = \"command\", command = \"./absent\" }}\nagents.model = {{ kind = \"openai\", model = \"m\", url = \"{}\" }}",
        server.url
    );
    let home = Home::new(&format!("{BASE}model_dir = \"empty\"\nwechat = {{}}\n{agents}"));
    let printed = home.printed(&["doctor"]);
    for remedy in [
        "people suggest",
        "understudy model",
        "`./absent` is not found",
        "check the key",
        "under [alerts]",
        "understudy install",
    ] {
        assert!(printed.contains(remedy), "no {remedy} in {printed}");
    }
    home.write("config.toml", format!("{BASE}alerts.ntfy = \"{}\"", server.url));
    assert_eq!(conditions(&home, &["doctor"])["alerts by ntfy"], "failing");
    home.configure("mode", "mood");
    let (status, checks) = home.json(&["doctor"]);
    assert!(status == 1 && checks[0]["detail"].as_str().unwrap().contains("the nearest known one here is `mode`"));
}

#[test]
#[ignore = "needs python3"]
fn suggested_entries_can_be_pasted_as_they_are() {
    let phone = Phone::new();
    for handle in [crate::phone::LIN, "+8613700000000", "95588", "o\"dd@example.com"] {
        phone.messages.add(handle, false, "你好", jiff::Timestamp::now()).unwrap();
    }
    phone.messages.join(1, "iMessage;+;chat9").unwrap();
    let entries = phone.home.printed(&["people", "suggest"]);
    assert!(!entries.contains("WeChat") && entries.contains("+8613700000000"));
    phone.home.write("config.toml", phone.home.read("config.toml") + &entries);
    assert_eq!((phone.home.json(&["people"]).1.len(), phone.home.json(&["people", "suggest"])), (4, (0, vec![])));
}

/// The condition and detail of one check, as the daemon on the simulated desktop makes it.
fn finding(story: &mut Story, send_test: bool, name: &str) -> String {
    let findings = story.inquire(Inquiry::Doctor { send_test });
    let health = &findings.checks.iter().find(|check| check.check == name).unwrap().health;
    format!("{}: {}", health.condition, health.detail)
}

stories! {
    fn the_reasons_for_not_seeing_wechat_are_told_apart(eyes) {
        type Fault = fn(&mut World);
        let faults: [(Fault, &str); 7] = [
            (|_| {}, "ok"),
            (|world| world.capture = Capture::Denied, "no-permission"),
            (|world| world.capture = Capture::Protected, "protected-window"),
            (|world| world.capture = Capture::Behind, "cannot-see"),
            (|world| world.minimised = true, "minimised"),
            (|world| world.locked = true, "locked"),
            (|world| world.client.logged_in = false, "logged-out"),
        ];
        for (fault, condition) in faults {
            let mut story = Story::new(eyes);
            fault(&mut story.world());
            assert_eq!(finding(&mut story, false, "WeChat window").split(':').next(), Some(condition));
        }
    }

    fn the_send_test_finds_the_key_and_reaches_nobody_else(eyes) {
        for (key, expected) in [(Key::Return, "ok: sent with `return`"), (Key::ModifiedReturn, "send_key = \"cmd-return\"")] {
            let mut story = Story::started(eyes);
            let chat = story.world().client.add_chat("文件传输助手", None);
            story.world().client.send_key = key;
            story.world().owner_touches_the_keyboard();
            let found = finding(&mut story, true, "send test");
            assert!(found.contains(expected), "{found}");
            assert_eq!(story.delivered(), [(chat, "understudy send test".into())]);
            let world = story.world();
            assert_eq!((world.client.open, world.focus, &world.clipboard), (Some(MUM), EDITOR, &Clipboard::Picture));
        }
    }
}

#[test]
fn the_send_test_refuses_a_namesake_and_tries_no_second_key_in_doubt() {
    let mut story = Story::started(Eyes::Perfect);
    assert!(finding(&mut story, true, "send test").contains("from your phone"));
    let chat = story.chat("文件传输助手", None);
    assert!(finding(&mut story, true, "send test").contains("someone else's messages") && story.delivered().is_empty());
    story.world().client.chats[chat].bubbles.clear();
    story.world().client.network = Network::NeverShows;
    assert!(finding(&mut story, true, "send test").contains("not seen to go") && story.delivered().len() == 1);
}
