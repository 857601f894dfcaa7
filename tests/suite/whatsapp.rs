//! The binary, the WhatsApp bridge and the real Baileys, against the local server. The bridge's own tests, in
//! `bridges/whatsapp/tests`, have the kinds of message and the faults.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::home::{BASE, COMMAND_AGENT, Home, Running, until, write_program};
use crate::whatsapp_server::{BRIDGE, OWNER, WhatsApp};

const LIN: &str = "8613800000000@s.whatsapp.net";
const LINS_LID: &str = "98613800000000@lid";
const STRANGER: &str = "15550000003@s.whatsapp.net";
const GROUP: &str = "120363000000000001@g.us";
const PEOPLE: &str = r#"
[[people]]
id = "lin"
bridges.whatsapp = "+86 138-0000 0000"
profile = "大学同学"
relationship = "friend"
[[groups]]
id = "team"
bridges.whatsapp = "120363000000000001@g.us"
profile = "同事"
mention = "@+15550000001"
"#;

fn joined() -> (WhatsApp, Home) {
    let server = WhatsApp::start();
    let home = server.join(Home::new(&format!("{BASE}{COMMAND_AGENT}{PEOPLE}")));
    // Any other agent gets no pictures, and placeholders for numbers.
    home.configure("kind = \"command\"", "kind = \"command\", vision = true, local = true");
    (server, home)
}

fn connected(home: &Home) -> Running {
    let daemon = home.daemon();
    until("the channel", || home.channel()["condition"] == "ok");
    daemon
}

fn history(home: &Home) -> String {
    json!(home.json(&["history", "lin", "--by-channel"]).1).to_string()
}

/// Runs `link whatsapp` and scans any code. Gives its last line.
fn link(server: &WhatsApp, home: &Home) -> Value {
    let mut command = home.command(&["--json", "link", "whatsapp"]);
    let mut link = Running(command.current_dir(home.path("")).stdout(Stdio::piped()).spawn().unwrap());
    let mut last = Value::Null;
    for line in BufReader::new(link.0.stdout.take().unwrap()).lines() {
        last = serde_json::from_str(&line.unwrap()).unwrap();
        if last["code"].is_string() {
            server.ask(json!(["scan", last["code"]]));
        }
    }
    assert!(link.0.wait().unwrap().success());
    last
}

#[test]
#[ignore = "needs python3, Node and the bridge's packages"]
fn a_friend_and_a_group_are_answered_and_the_owner_takes_over() {
    let (server, home) = joined();
    let _daemon = connected(&home);
    server.says(STRANGER, "陌生人的话");
    server.ask(json!(["deliverByCrabline", {"chatJid": LIN, "senderJid": LIN, "text": "周六有空吗"}]));
    until("the reply", || home.steps("closed").len() == 1);
    let member =
        json!({"from": GROUP, "participant": "77@lid", "participant_pn": STRANGER, "notify": "+8613800000000"});
    let tagged = json!({"text": "@915550000001 几点开会", "contextInfo": {"mentionedJid": ["915550000001@lid"]}});
    server.ask(json!(["deliver", member, "没人叫助手"]));
    server.ask(json!(["deliver", member, {"extendedTextMessage": tagged}]));
    until("the group's reply", || home.steps("closed").len() == 2);
    let received = server.received();
    assert_eq!(received.iter().map(|(to, _)| to).collect::<Vec<_>>(), [LIN, GROUP]);
    assert!(received[0].1.starts_with("reply 1\n小凝 · Agent · "), "{received:?}");
    assert!(home.steps("read-back").iter().all(|row| row["outcome"] == "confirmed"));
    let asked = home.requests().remove(1)["new_messages"].take();
    assert_eq!((asked.as_array().unwrap().len(), &asked[0]["sender"]), (1, &json!("+15550000003")));

    server.ask(json!(["deliver", {"from": OWNER, "recipient": LINS_LID}, "我自己来回"]));
    until("the takeover", || home.steps("takeover").len() == 1);
    let [edited, deleted] = ["周日呢", "发错了的话"].map(|text| server.says(LINS_LID, text));
    let edit = json!({"type": 14, "key": {"id": edited}, "editedMessage": {"conversation": "下周一呢"}});
    for order in [edit, json!({"type": 0, "key": {"id": deleted}})] {
        server.ask(json!(["deliver", {"from": LIN}, {"protocolMessage": order}]));
    }
    server.says(LIN, "最后一句");
    until("the last message", || history(&home).contains("最后一句"));
    let stored = history(&home);
    assert!(stored.contains("下周一呢") && !stored.contains("周日呢") && !stored.contains("发错了"), "{stored}");
    assert_eq!(server.received().len(), 2);
    for file in walkdir::WalkDir::new(home.path("")).into_iter().map(Result::unwrap) {
        let bytes = if file.file_type().is_file() { std::fs::read(file.path()).unwrap_or_default() } else { vec![] };
        assert!(!String::from_utf8_lossy(&bytes).contains("陌生人的话"), "{}", file.path().display());
    }
}

#[test]
#[ignore = "needs python3, Node and the bridge's packages"]
fn a_drop_is_no_news_but_a_logout_is_told_with_its_remedy() {
    let (server, home) = joined();
    let _daemon = connected(&home);
    server.ask(json!(["drop"]));
    server.says(LIN, "周六有空吗");
    until("the reply", || home.steps("closed").len() == 1);
    assert_eq!((server.received().len(), home.status()["alerts"].take()), (1, json!([])));

    server.ask(json!(["end", 401]));
    until("the logout", || home.channel()["condition"] == "logged-out");
    assert_eq!(home.channel()["detail"], "the bridge is logged out; to mend it, run `understudy link whatsapp`");
    assert_eq!(home.status()["alerts"][0]["notice"], "logged-out");
    let checks = home.json(&["doctor"]).1;
    assert_eq!(checks.iter().find(|line| line["check"] == "bridge whatsapp").unwrap()["condition"], "logged-out");
}

#[test]
#[ignore = "needs python3, Node and the bridge's packages"]
fn doctor_takes_no_message_and_a_suggested_entry_works_as_pasted() {
    let (server, home) = joined();
    assert_eq!(home.once(), 0);
    server.ask(json!(["deliver", {"from": "77@lid", "sender_pn": STRANGER, "notify": "Sam \"\n[x]"}, "hello?"]));
    server.says(LINS_LID, "周六有空吗");
    let checks = home.json(&["doctor"]).1;
    assert_eq!(checks.iter().find(|line| line["check"] == "bridge whatsapp").unwrap()["condition"], "ok");
    assert_eq!(server.ask(json!(["unconfirmed"])), 2);
    assert_eq!((home.once(), server.received().len()), (0, 1));

    let (status, suggested) = home.json(&["people", "suggest"]);
    assert_eq!((status, suggested.len(), &suggested[0]["handle"]), (0, 1, &json!("+15550000003")));
    let entry = suggested[0]["entry"].as_str().unwrap();
    assert!(entry.contains("Sam"), "{entry}");
    home.write("config.toml", home.read("config.toml") + &entry.replace("profile = \"\"", "profile = \"邻居\""));
    let _daemon = connected(&home);
    until("the listing", || server.ask(json!(["isConnected"])) == true);
    server.says("77@lid", "are you around on Saturday?");
    until("the reply", || server.received().len() == 2);
    assert_eq!(server.received()[1].0, STRANGER);
}

#[test]
fn a_handle_that_is_no_number_or_is_listed_twice_is_refused() {
    let twin = "[[people]]\nid = 'twin'\nbridges.whatsapp = '＋86 (138) 0000 0000'\n[[groups]]";
    for (from, to, complaint) in [
        ("+86 138-0000 0000", "138 0000 0000", "starts with + and the country code"),
        ("+86 138-0000 0000", "林小雨", "starts with + and the country code"),
        ("120363000000000001@g.us", "同事群", "the group's id"),
        ("+86 138-0000 0000", "@lin", "starts with + and the country code"),
        ("+86 138-0000 0000", "lin@lid", "starts with + and the country code"),
        ("+86 138-0000 0000", "1203@g.us", "belongs under [[groups]]"),
        ("120363000000000001@g.us", "77@lid", "the group's id"),
        (
            "[[groups]]",
            "[[people]]\nid = 'twin'\nbridges.whatsapp = '8613800000000@c.us'\n[[groups]]",
            "listed for both",
        ),
        ("bridges.whatsapp", "whatsapp", "here is `bridges.whatsapp`"),
        ("[[groups]]", twin, "listed for both `lin` and `twin`"),
    ] {
        let bridge = "bridges.whatsapp = { command = 'false', phone_numbers = true }";
        let home = Home::new(&format!("{BASE}{COMMAND_AGENT}{bridge}{}", PEOPLE.replace(from, to)));
        assert!(home.complaint(&["run", "--once"]).contains(complaint), "{to}");
    }
}

#[test]
fn link_says_what_is_wrong_with_node_or_npm_and_keeps_what_was_installed() {
    let home = Home::new(BASE);
    let bin = home.path("bin");
    std::fs::create_dir(&bin).unwrap();
    let home = home.with_variable("PATH", &bin);
    let complaint = || home.complaint(&["link", "whatsapp"]);
    let node = |version: &str| {
        let said = json!({"version": version, "binary": bin.join("node")});
        write_program(&bin.join("node"), &format!("#!/bin/sh\necho '{said}'"));
    };
    assert!(complaint().contains("needs Node 20 or later, and there is none in PATH"));
    node("18.19.0");
    assert!(complaint().contains("is version 18.19.0"));
    node("100.0.0");
    assert!(complaint().contains("needs npm"));
    std::fs::create_dir_all(home.path("data/whatsapp/program")).unwrap();
    home.write("data/whatsapp/program/start", "the old one");
    write_program(&bin.join("npm"), "#!/bin/sh\necho 'npm error code ENOTFOUND' >&2; exit 1");
    let said = complaint();
    assert!(said.contains("npm could not fetch") && said.contains("ENOTFOUND"), "{said}");
    assert_eq!(home.read("data/whatsapp/program/start"), "the old one");
    assert!(!home.path("data/whatsapp/program.new").exists());
}

#[test]
#[ignore = "needs python3, Node, npm's registry or cache, and the bridge's packages"]
fn link_installs_a_bridge_that_answers_and_is_safe_to_run_again() {
    let server = WhatsApp::start();
    // A program that needs nothing from PATH stands for the agent, since the daemon gets none.
    let agent = "agents.default = { kind = 'rules', rules = [{ reply = '收到，我是助手' }] }\n";
    let home = server.confine(Home::new(&format!("{BASE}{agent}"))).with_variable("npm_config_prefer_offline", "true");
    let linked = link(&server, &home);
    assert_eq!((&linked["number"], &linked["anew"]), (&json!("+15550000001"), &json!(true)));
    for file in std::fs::read_dir(format!("{BRIDGE}/src")).unwrap().map(Result::unwrap) {
        let installed = home.path("data/whatsapp/program/src").join(file.file_name());
        assert!(installed.exists(), "{} is not embedded", file.path().display());
    }
    home.write("config.toml", format!("{BASE}{agent}{}{PEOPLE}", linked["entry"].as_str().unwrap()));

    let mut daemon = home.command(&["run"]);
    let _daemon = Running(daemon.env("PATH", home.path("nowhere")).stderr(Stdio::null()).spawn().unwrap());
    until("the daemon", || home.path("data/control.sock").exists());
    until("the channel", || home.channel()["condition"] == "ok");
    server.says(LIN, "周六有空吗");
    until("the reply", || home.steps("closed").len() == 1);
    assert!(matches!(&server.received()[..], [(to, text)] if to == LIN && text.starts_with("收到，我是助手\n")));
    assert!(home.json(&["people", "suggest"]).1[0]["entry"].as_str().unwrap().contains("Old Friend"));

    // An older version's bridge, which another program has thrown out.
    home.write("data/whatsapp/program/src/time.ts", "");
    server.ask(json!(["end", 440]));
    until("the alert", || home.channel()["detail"].as_str().unwrap().contains("taken over"));
    server.ask(json!(["deliver", {"from": GROUP, "participant": STRANGER}, "@+15550000001 几点开会"]));
    assert_eq!(link(&server, &home)["anew"], false);
    assert!(!home.read("data/whatsapp/program/src/time.ts").is_empty());
    until("the reply to what came meanwhile", || server.received().len() == 2);
}

#[test]
#[ignore = "needs python3, Node and the bridge's packages"]
fn a_picture_reaches_the_agent_and_what_cannot_be_opened_is_not_lost() {
    let (server, home) = joined();
    image::RgbImage::from_pixel(64, 48, image::Rgb([200, 30, 30])).save(home.path("red.png")).unwrap();
    let _daemon = connected(&home);
    server.ask(json!(["deliverFile", {"from": LIN}, home.path("red.png"), "image", "这是什么颜色"]));
    until("the reply", || home.steps("closed").len() == 1);
    let asked = home.requests().remove(0)["new_messages"].to_string();
    assert!(asked.contains("这是什么颜色") && asked.contains("image/jpeg"), "{asked}");
    assert_eq!(server.received().len(), 1);
    until("the bridge's copy to go", || std::fs::read_dir(home.path("whatsapp/media")).unwrap().count() == 0);

    server.ask(json!(["deliver", {"from": LIN}, {"audioMessage": {"mimetype": "audio/ogg", "ptt": true}}]));
    until("the item for the owner", || home.json(&["questions"]).1.len() == 1);
}

#[test]
#[ignore = "needs python3, Node and the bridge's packages"]
fn forget_reaches_the_bridges_folder_with_a_daemon_or_without_and_listed_or_not() {
    let (server, home) = joined();
    let bridge_holds = |words: &str| {
        let files = walkdir::WalkDir::new(home.path("whatsapp")).into_iter().flatten();
        files.flat_map(|file| std::fs::read(file.path())).any(|bytes| String::from_utf8_lossy(&bytes).contains(words))
    };
    let exchange = |from: Value, text: &str, turns: usize| {
        server.ask(json!(["deliver", from, text]));
        until("the reply", || home.steps("closed").len() == turns);
        assert!(bridge_holds(&format!("reply {turns}")));
    };
    let mut daemon = connected(&home);
    exchange(json!({"from": LIN, "notify": "林小雨"}), "周六有空吗", 1);
    exchange(json!({"from": GROUP, "participant": LIN}), "@+15550000001 几点开会", 2);
    assert!(bridge_holds("林小雨"));
    assert_eq!(home.json(&["forget", "lin"]).0, 0);
    until("the bridge to forget", || !["reply 1", "reply 2", "林小雨"].into_iter().any(bridge_holds));

    exchange(json!({"from": LINS_LID, "notify": "林小雨"}), "周日有空吗", 3);
    daemon.terminate();
    home.configure("+86 138-0000 0000", "+15550000009");
    home.configure("id = \"lin\"", "id = \"sam\"");
    let output = home.run(&["forget", "lin"]);
    assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("warning"), "{output:?}");
    assert!(!bridge_holds("reply 3") && !bridge_holds("林小雨"));

    home.configure("exec node", "exit; node");
    assert!(String::from_utf8_lossy(&home.run(&["forget", "team"]).stderr).contains("has not erased its own copies"));
}
