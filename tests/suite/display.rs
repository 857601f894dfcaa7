//! An X server of its own, with a window manager and the simulated client as a real window.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::home::{Home, Running, lines_of, until};

pub struct Display {
    pub name: String,
    /// The client first, if it is open, and the server last.
    pub processes: Vec<Running>,
}

impl Display {
    pub fn start() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"];
        let mut server = Running(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn().unwrap());
        let name = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        // Openbox never manages a window that comes while it is starting, so wait for its word.
        let mut manager = Command::new("openbox");
        manager.args(["--startup", "echo started"]).env("DISPLAY", &name).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut manager = Running(manager.spawn().unwrap());
        assert!(BufReader::new(manager.0.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap() == "started"));
        Self { name, processes: vec![manager, server] }
    }

    /// Opens the client with the owner's last word in each chat, under another program's window.
    pub fn open_client(&mut self, home: &Home, chats: &[&str]) {
        let mut client = self.command(Path::new(env!("CARGO_BIN_EXE_understudy")).with_file_name("examples/window"));
        let printed = std::fs::File::create(home.path("client.jsonl")).unwrap();
        client.arg(home.path("notifications.db")).stdin(Stdio::piped()).stdout(printed);
        self.processes.insert(0, Running(client.spawn().unwrap()));
        chats.iter().for_each(|chat| self.owner_wrote(chat));
        until("the client", || self.is_active("wechat"));
        self.processes
            .insert(1, Running(self.command("xlogo").args(["-geometry", "900x600+100+100"]).spawn().unwrap()));
        until("the other window", || self.is_active("xlogo"));
    }

    pub fn owner_wrote(&self, chat: &str) {
        self.tell_client(json!({"chat": chat, "text": format!("{chat}，下周见"), "own": true}));
    }

    pub fn says(&self, chat: &str, text: &str) {
        self.tell_client(json!({"chat": chat, "text": text}));
    }

    pub fn tell_client(&self, line: serde_json::Value) {
        self.processes[0].0.stdin.as_ref().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.name);
        command
    }

    pub fn ask(&self, words: &[&str]) -> String {
        String::from_utf8_lossy(&self.command(words[0]).args(&words[1..]).output().unwrap().stdout).trim().to_owned()
    }

    pub fn is_active(&self, class: &str) -> bool {
        let active = self.ask(&["xdotool", "getactivewindow"]);
        !active.is_empty() && self.ask(&["xdotool", "search", "--class", class]).lines().any(|window| window == active)
    }
}

/// Each message that the client has sent, with its chat.
pub fn delivered(home: &Home) -> Vec<(String, String)> {
    let sent = |line: &serde_json::Value| Some((line["chat"].as_str()?.to_owned(), line["text"].as_str()?.to_owned()));
    lines_of(&home.path("client.jsonl")).iter().filter_map(sent).collect()
}
