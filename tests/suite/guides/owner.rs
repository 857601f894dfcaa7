//! An owner who does what a page says, with the real binary. `docs/testing.md` gives the labels of the blocks.
//!
//! Each config must load as it is written. It is then played with stand-ins: the example bridge for WeChat, a made-up
//! Messages for the owner's own chat, and local servers for every address. Its waits and hours are taken out.

use std::collections::HashMap;
use std::process::{Command, Stdio};

use jiff::Timestamp;
use regex::Regex;
use serde_json::{Value, json};
use toml::Table;
use understudy::internal::sim::messages_app::MessagesApp;
use understudy::internal::vision::download;

use super::markdown::{Block, project};
use crate::executors::open_shop;
use crate::home::{Home, Running, lines_of, write_program};
use crate::imessage::install_osascript;
use crate::phone::OWN;
use crate::server::{completion, serve_by};

const FOLDER: &str = ".config/understudy";
const BRIDGE: &str = "standin";
const SHOP: &str = "http://127.0.0.1:8730";
/// The tables that are played as they are written, and then those that have a stand-in.
const KNOWN: &str = "identity questions knowledge digest gates memory agents alerts limits wechat imessage";
/// `scripts/try-install` and CI run these.
const NOT_RUN: [&str; 2] = ["cargo ", "scripts/"];

/// What would act on this machine or need a window is only parsed.
const UNDERSTUDY: &str = r#"#!/bin/sh
case "$*" in
init*) exec "$BINARY" "$@" ;;
install) exec "$BINARY" install --print ;;
demo* | link* | *--rehearse*) exec "$BINARY" "$@" --help ;;
*) exec "$BINARY" --config "$HOME/.config/understudy/played.toml" "$@" ;;
esac
"#;

pub struct Owner {
    home: Home,
    server: String,
    shop: Option<(Running, String)>,
    /// The real code for each one that the page has shown.
    codes: HashMap<String, String>,
    /// How many of the messages that went to each chat the page has got past.
    shown: HashMap<String, usize>,
    surprises: Vec<String>,
}

impl Owner {
    pub fn new() -> Self {
        let home = Home::new("");
        for folder in ["bin", "messenger", FOLDER] {
            std::fs::create_dir_all(home.path(folder)).unwrap();
        }
        write_program(&home.path("bin/understudy"), UNDERSTUDY);
        install_osascript(&home.path(""));
        MessagesApp::open(&home.path("chat.db")).unwrap().add(OWN, true, "milk, eggs", Timestamp::now()).unwrap();
        let server = serve_by(std::iter::repeat(model)).url;
        Self { home, server, shop: None, codes: HashMap::new(), shown: HashMap::new(), surprises: Vec::new() }
    }

    pub fn follow(&mut self, Block { label, text }: &Block) {
        match label.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["sh"] => text.lines().for_each(|line| drop(self.run(line))),
            ["console"] => format!("\n{text}").split("\n$ ").skip(1).for_each(|step| self.run_and_compare(step)),
            ["toml", "config"] => {
                // The README has the owner save this before any guide.
                self.home.write_private(&format!("{FOLDER}/model.key"), "a-key");
                self.configure(text);
            }
            ["toml", "edit"] => self.configure(&edited(self.written(), text.parse().unwrap()).to_string()),
            ["markdown", file] => self.save(file, text),
            ["text", "chat", id] => self.converse(id, text),
            ["text", "phone"] => self.converse(OWN, text),
            _ => panic!("nothing plays a block with the label {label:?}"),
        }
    }

    /// Where the page and the program differed, and any reply that the page does not show.
    pub fn surprises(mut self) -> Vec<String> {
        let replies = lines_of(&self.home.path("messenger/outbox.jsonl"));
        assert!(!replies.is_empty(), "nobody got a reply: {:#?}", self.surprises);
        for (place, reply) in replies.iter().enumerate() {
            let earlier = replies[..place].iter().filter(|other| other["chat"] == reply["chat"]).count();
            if earlier >= self.shown.get(reply["chat"].as_str().unwrap()).copied().unwrap_or(0) {
                self.surprises.push(format!("The page does not show {reply}"));
            }
        }
        self.surprises
    }

    fn save(&self, name: &str, text: &str) {
        let path = self.home.path(FOLDER).join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn written(&self) -> Table {
        self.home.read(&format!("{FOLDER}/config.toml")).parse().unwrap()
    }

    fn configure(&mut self, text: &str) {
        self.save("config.toml", text);
        std::fs::create_dir_all(self.home.path(FOLDER).join("notes")).unwrap();
        self.shell("\"$BINARY\" people");
        self.save("played.toml", &self.with_stand_ins(self.written()));
        self.shell("understudy run --once");
    }

    fn with_stand_ins(&self, mut config: Table) -> String {
        for (name, value) in &config {
            assert!(!value.is_table() || KNOWN.split(' ').any(|known| known == name), "[{name}] has no stand-in");
        }
        for agent in config["agents"].as_table().unwrap().values() {
            assert!(agent["kind"].as_str() == Some("rules") || agent.get("url").is_some(), "{agent} has no stand-in");
        }
        for list in ["people", "groups"] {
            for entry in config.get_mut(list).and_then(toml::Value::as_array_mut).into_iter().flatten() {
                let entry = entry.as_table_mut().unwrap();
                entry.retain(|key, _| key != "wechat" && key != "imessage");
                entry.insert("bridges".into(), Table::from_iter([(BRIDGE.into(), entry["id"].clone())]).into());
            }
        }
        if let Some(alerts) = config.get_mut("alerts").and_then(toml::Value::as_table_mut)
            && (alerts.remove("wechat").is_some() || alerts.contains_key("imessage"))
        {
            alerts.insert("imessage".into(), OWN.into());
        }
        let path = |name: &str| self.home.path(name);
        let bridge = json!(["python3", project().join("examples/bridge.py"), path("messenger")]);
        let stand_ins = json!({
            "data_dir": path("data"),
            "limits": {"settle": "0s", "min_gap": "0s"},
            "wechat": {"enabled": false},
            "imessage": {"db": path("chat.db"), "osascript": path("osascript")},
            "bridges": {BRIDGE: {"command": bridge}},
        });
        config.extend(Table::try_from(stand_ins).unwrap());
        self.with_local_addresses(&config.to_string())
    }

    fn with_local_addresses(&self, text: &str) -> String {
        let local = |found: &regex::Captures| match &self.shop {
            Some((_, shop)) if &found[0] == SHOP => shop.clone(),
            _ => self.server.clone(),
        };
        Regex::new(r#"(https?|webcal)://[^/\s"']+"#).unwrap().replace_all(text, local).into_owned()
    }

    /// A command may be unfinished, but may not fail. Gives what it printed.
    fn shell(&self, line: &str) -> String {
        let output = Command::new("sh")
            .args(["-c", line])
            .current_dir(self.home.path(""))
            .env("HOME", self.home.path(""))
            .env("PATH", format!("{}:{}", self.home.path("bin").display(), std::env::var("PATH").unwrap()))
            .env("BINARY", self.home.command(&[]).get_program())
            .env("UNDERSTUDY_MODEL_DIR", download::folder(None))
            .envs([("UNDERSTUDY_NOTIFIER", ""), ("XDG_CONFIG_HOME", ""), ("XDG_DATA_HOME", ""), ("LC_ALL", "C")])
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 3)), "{line}: {complaint}\n{}", self.surprises.join("\n\n"));
        String::from_utf8(output.stdout).unwrap()
    }

    fn run(&mut self, line: &str) -> String {
        if NOT_RUN.iter().any(|start| line.starts_with(start)) {
            return String::new();
        }
        if let Some(script) = line.strip_prefix("python3 ").and_then(|rest| rest.split(' ').next()) {
            self.shop = Some(open_shop(project().join(script)));
            return String::new();
        }
        let is_init = line.starts_with("understudy init");
        if is_init {
            // Otherwise it would be downloaded.
            download::find(None).unwrap();
        }
        let printed = self.shell(&self.with_local_addresses(&self.with_real_codes(line)));
        if is_init {
            self.save("played.toml", &self.with_stand_ins(self.written()));
        }
        // This does what the daemon would have done meanwhile.
        if line.starts_with("understudy ") && self.home.path(FOLDER).join("played.toml").exists() {
            self.shell("understudy run --once");
        }
        printed
    }

    fn run_and_compare(&mut self, step: &str) {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        let printed = self.run(line);
        if !self.fits(shown, &printed) {
            self.surprises.push(format!("`{line}` printed:\n{printed}"));
        }
    }

    /// Each message begins with its writer's name, and its further lines are indented.
    fn converse(&mut self, chat: &str, text: &str) {
        let agent = self.written()["identity"]["agent"].as_str().unwrap().to_owned();
        let message = Regex::new(r"(?m)^([^\s:：][^:：\n]*)[:：] *(.*(?:\n .*)*)").unwrap();
        for (_, [writer, words]) in message.captures_iter(text).map(|found| found.extract()) {
            if writer == agent {
                self.expect(chat, words);
            } else {
                self.say(chat, writer, &self.with_real_codes(words));
            }
        }
    }

    fn say(&self, chat: &str, writer: &str, text: &str) {
        if chat == OWN {
            MessagesApp::open(&self.home.path("chat.db")).unwrap().add(OWN, true, text, Timestamp::now()).unwrap();
        } else {
            let (inbox, from_me) = (self.home.read("messenger/inbox.jsonl"), ["You", "你"].contains(&writer));
            let groups = self.written().remove("groups").unwrap_or(toml::Value::Array(Vec::new()));
            let in_a_group = groups.as_array().unwrap().iter().any(|group| group["id"].as_str() == Some(chat));
            let sender = (in_a_group && !from_me).then_some(writer);
            let id = inbox.lines().count().to_string();
            let message = json!({"id": id, "chat": chat, "text": text, "from_me": from_me, "sender": sender});
            self.home.write("messenger/inbox.jsonl", format!("{inbox}{message}\n"));
        }
        self.shell("understudy run --once");
    }

    /// A friend's chat must have got just this next. The owner's own may have got other alerts before it.
    fn expect(&mut self, chat: &str, shown: &str) {
        let log = if chat == OWN { "calls.jsonl" } else { "messenger/outbox.jsonl" };
        let sent = lines_of(&self.home.path(log)).into_iter().filter(|line| chat == OWN || line["chat"] == chat);
        let passed = self.shown.get(chat).copied().unwrap_or(0);
        let new: Vec<String> = sent.skip(passed).map(|line| line["text"].as_str().unwrap().to_owned()).collect();
        let place = new.iter().take(if chat == OWN { new.len() } else { 1 }).position(|text| self.fits(shown, text));
        if place.is_none() {
            self.surprises.push(format!("The page has:\n{shown}\nbut {chat} got:\n{}", new.join("\n--\n")));
        }
        self.shown.insert(chat.to_owned(), passed + place.map_or(new.len().min(1), |place| place + 1));
    }

    /// Spacing, codes and the time in a signature may differ, a signature may be left out, and `…` stands for anything.
    fn fits(&mut self, shown: &str, real: &str) -> bool {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let shown = regex::escape(&squeezed(shown)).replace('…', ".*");
        let shown = Regex::new(r"·Agent·\d{4}").unwrap().replace_all(&shown, r"·Agent·\d{4}");
        let shown = Regex::new("wechat|微信").unwrap().replace_all(&shown, BRIDGE);
        let pattern = format!(r"^{}(?:[^·]{{1,4}}·Agent·\d{{4}})?$", code().replace_all(&shown, format!("({CODE})")));
        let real = squeezed(real);
        let Some(found) = Regex::new(&pattern).unwrap().captures(&real) else { return false };
        for (shown, real) in code().find_iter(&shown).zip(found.iter().skip(1).flatten()) {
            self.codes.insert(shown.as_str().to_owned(), real.as_str().to_owned());
        }
        true
    }

    fn with_real_codes(&self, text: &str) -> String {
        let real = |shown: &regex::Captures| self.codes.get(&shown[0]).cloned().unwrap_or_else(|| shown[0].to_owned());
        code().replace_all(text, real).into_owned()
    }
}

const CODE: &str = "[A-Z]{2}[2-9]{3}";

fn code() -> Regex {
    Regex::new(CODE).unwrap()
}

/// As the owner edits a config: keys are set, in their tables, and entries are added.
fn edited(mut config: Table, changes: Table) -> Table {
    for (key, change) in changes {
        match (config.get_mut(&key), change) {
            (Some(toml::Value::Table(table)), toml::Value::Table(keys)) => table.extend(keys),
            (Some(toml::Value::Array(entries)), toml::Value::Array(more)) => entries.extend(more),
            (_, change) => drop(config.insert(key, change)),
        }
    }
    config
}

/// Gives the first answer of the script that is for this message, and whose grounds are in what it was sent.
fn model(body: &Value) -> String {
    let script: Table =
        std::fs::read_to_string(project().join("fixtures/guide-answers.toml")).unwrap().parse().unwrap();
    let content = |place: usize| body["messages"][place]["content"].as_str().unwrap_or_default();
    let request: Value = content(1).parse().unwrap_or_default();
    let (about, all) = (format!("{}{}", request["new_messages"], request["follow_up"]), [0, 1].map(content).concat());
    let is_due = |answer: &&toml::Value| {
        about.contains(answer["to"].as_str().unwrap())
            && answer.get("given").is_none_or(|grounds| all.contains(grounds.as_str().unwrap()))
    };
    let answer = script["answers"].as_array().unwrap().iter().find(is_due);
    completion(answer.map_or(json!({"action": "skip"}), |answer| json!(answer)).to_string(), "stop")
}
