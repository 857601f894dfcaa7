//! The binary as its own process, answering a real window through real capture, clicks, clipboard and keys.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::home::{BASE, COMMAND_AGENT, Home, Running, lines_of, until};

const CONFIG: &str = r#"
wechat = { idle = "0s", notifications = "notifications.db" }
people = [
    { id = "lin", wechat = "林小雨", profile = "大学同学", relationship = "friend" },
    { id = "sam", wechat = "Sam", profile = "同事", relationship = "colleague" },
]
"#;

/// An X server of its own, with a window manager.
struct Display {
    name: String,
    _processes: [Running; 2],
}

impl Display {
    fn start() -> Self {
        let mut server = Running(
            Command::new("Xvfb")
                .args(["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"])
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let name = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let manager = Running(Command::new("openbox").env("DISPLAY", &name).stderr(Stdio::null()).spawn().unwrap());
        let display = Self { name, _processes: [manager, server] };
        until("the window manager", || !display.ask(&["xdotool", "get_num_desktops"]).is_empty());
        display
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.name);
        command
    }

    fn ask(&self, words: &[&str]) -> String {
        String::from_utf8_lossy(&self.command(words[0]).args(&words[1..]).output().unwrap().stdout).trim().to_owned()
    }

    fn is_active(&self, class: &str) -> bool {
        let active = self.ask(&["xdotool", "getactivewindow"]);
        !active.is_empty() && self.ask(&["xdotool", "search", "--class", class]).lines().any(|window| window == active)
    }
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool, xclip, xlogo, python3, the recogniser, a Chinese font, and the window example built"]
fn the_binary_answers_a_real_window_and_gives_the_desktop_back() {
    let (display, home) = (Display::start(), Home::new(&format!("{BASE}{COMMAND_AGENT}{CONFIG}")));
    let example = Path::new(env!("CARGO_BIN_EXE_understudy")).with_file_name("examples/window");
    let delivered = std::fs::File::create(home.path("delivered.jsonl")).unwrap();
    let mut window = Running(
        display
            .command(example)
            .arg(home.path("notifications.db"))
            .stdin(Stdio::piped())
            .stdout(delivered)
            .spawn()
            .unwrap(),
    );
    let mut arrive = |chat: &str, text: &str, own: bool| {
        writeln!(window.0.stdin.as_mut().unwrap(), "{}", json!({"chat": chat, "text": text, "own": own})).unwrap()
    };
    for (chat, text) in [("林小雨", "下周见"), ("Sam", "Talk soon"), ("妈妈", "到家了")] {
        arrive(chat, text, true);
    }
    until("the client", || display.is_active("wechat"));
    // It covers most of the client, which must be read all the same.
    let _other = Running(display.command("xlogo").args(["-geometry", "900x600+100+100"]).spawn().unwrap());
    until("the other window", || display.is_active("xlogo"));
    home.write("copied", "the owner's clipboard");
    let mut copy = display.command("xclip");
    assert!(
        copy.args(["-selection", "clipboard"])
            .arg(home.path("copied"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
            .unwrap()
            .success()
    );

    let mut daemon = Running(home.command(&["run"]).env("DISPLAY", &display.name).spawn().unwrap());
    until("the baseline", || ["lin", "sam"].iter().all(|person| home.json(&["history", person]).1.len() == 1));
    for (count, (chat, text)) in
        (1..).zip([("林小雨", "周六有空吗"), ("Sam", "Are the slides ready?"), ("林小雨", "几点出发")])
    {
        arrive("房产中介", "看房吗", false);
        arrive(chat, text, false);
        until("a confirmed reply", || home.steps("closed").len() == count);
        if let Some(folder) = std::env::var_os("UNDERSTUDY_TEST_FRAMES") {
            display
                .command("xwd")
                .args(["-root", "-out"])
                .arg(Path::new(&folder).join(format!("desktop-{count}.xwd")))
                .status()
                .unwrap();
        }
    }
    let replies: Vec<String> = lines_of(&home.path("delivered.jsonl"))
        .iter()
        .map(|line| format!("{} {}", line["chat"], line["text"].as_str().unwrap().lines().next().unwrap()))
        .collect();
    assert_eq!(replies, ["\"林小雨\" reply 1", "\"Sam\" reply 2", "\"林小雨\" reply 3"]);
    until("the focus to come back", || display.is_active("xlogo"));
    assert_eq!(display.ask(&["xclip", "-selection", "clipboard", "-out"]), "the owner's clipboard");
    assert_eq!((daemon.terminate(), home.json(&["status"]).0), (Some(0), 0));
}
