//! The binary as its own process, with a real window: real capture, clicks, clipboard and keys.

use std::path::Path;
use std::process::Stdio;

use serde_json::json;
use understudy::internal::system::frame::Frame;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ConnectionExt as _, CreateWindowAux, EventMask, WindowClass};

use crate::display::{Display, delivered};
use crate::doctor::conditions;
use crate::home::{BASE, COMMAND_AGENT, Home, Running, until};

const CONFIG: &str = r#"
wechat = { idle = "0s", notifications = "notifications.db" }

[[people]]
id = "lin"
wechat = "林小雨"
profile = "大学同学"
relationship = "friend"

[[people]]
id = "sam"
wechat = "Sam"
profile = "同事"
relationship = "colleague"
"#;

fn home_on(display: &Display) -> Home {
    Home::new(&format!("{BASE}{COMMAND_AGENT}{CONFIG}")).with_variable("DISPLAY", &display.name)
}

/// A daemon that has read the client once, and has given the focus back.
pub struct Desk {
    _daemon: Running,
    pub display: Display,
    pub home: Home,
}

impl Desk {
    pub fn start() -> Self {
        let mut display = Display::start();
        let home = home_on(&display);
        display.open_client(&home, &["林小雨", "Sam", "妈妈"]);
        let daemon = home.daemon();
        until("the baseline", || ["lin", "sam"].iter().all(|person| home.json(&["history", person]).1.len() == 1));
        until("the focus to come back", || display.is_active("xlogo"));
        Self { _daemon: daemon, display, home }
    }

    /// A friend asks, and is answered.
    pub fn exchange(&self, question: &str) {
        let before = self.home.steps("closed").len();
        self.display.says("林小雨", question);
        self.await_reply(before + 1);
        until("the focus to come back", || self.display.is_active("xlogo"));
    }

    fn await_reply(&self, count: usize) {
        until("a confirmed reply", || self.home.steps("closed").len() == count);
        assert_eq!(delivered(&self.home).len(), count);
    }

    /// How often the client has had the focus and lost it.
    fn visits(&self) -> usize {
        self.home.read("client.jsonl").matches("in_front_seconds").count()
    }
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool, xclip, xlogo, python3, the recogniser, a Chinese font, and the window example built"]
fn the_binary_answers_a_real_window_and_gives_the_desktop_back() {
    let mut display = Display::start();
    let home = home_on(&display);
    display.open_client(&home, &["林小雨", "Sam", "妈妈"]);
    home.write("copied", "the owner's clipboard");
    let mut copy = display.command("xclip");
    copy.args(["-selection", "clipboard"]).arg(home.path("copied")).stdout(Stdio::null()).stderr(Stdio::null());
    assert!(copy.status().unwrap().success());

    let mut daemon = home.daemon();
    until("the baseline", || ["lin", "sam"].iter().all(|person| home.json(&["history", person]).1.len() == 1));
    for (count, (chat, text)) in
        (1..).zip([("林小雨", "周六有空吗"), ("Sam", "Are the slides ready?"), ("林小雨", "几点出发")])
    {
        display.says("房产中介", "看房吗");
        display.says(chat, text);
        until("a confirmed reply", || home.steps("closed").len() == count);
        if let Some(folder) = std::env::var_os("UNDERSTUDY_TEST_FRAMES") {
            let file = Path::new(&folder).join(format!("desktop-{count}.xwd"));
            display.command("xwd").args(["-root", "-out"]).arg(file).status().unwrap();
        }
    }
    let replies: Vec<String> =
        delivered(&home).iter().map(|(chat, text)| format!("{chat} {}", text.lines().next().unwrap())).collect();
    assert_eq!(replies, ["林小雨 reply 1", "Sam reply 2", "林小雨 reply 3"]);
    until("the focus to come back", || display.is_active("xlogo"));
    assert_eq!(display.ask(&["xclip", "-selection", "clipboard", "-out"]), "the owner's clipboard");
    assert_eq!((daemon.terminate(), home.json(&["status"]).0), (Some(0), 0));
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool, xlogo, python3, the recogniser, a Chinese font, and the window example built"]
fn doctor_and_suggest_see_a_real_window_through_the_daemon() {
    let mut display = Display::start();
    let home = home_on(&display);
    let closed = conditions(&home, &["doctor"]);
    assert_eq!(
        [&closed["WeChat window"], &closed["notification database"], &closed["model"]],
        ["not-running", "unreadable", "ok"]
    );

    display.open_client(&home, &["林小雨", "Sam", "文件传输助手", "妈妈"]);
    let _daemon = home.daemon();
    // The daemon has the display, and this terminal has none.
    let home = home.with_variable("DISPLAY", "");
    let open = conditions(&home, &["doctor", "--send-test"]);
    for check in ["daemon", "WeChat window", "notification database", "Accessibility", "send test"] {
        assert_eq!(open[check], "ok", "{check}");
    }
    assert_eq!(delivered(&home).iter().map(|(chat, _)| chat).collect::<Vec<_>>(), ["文件传输助手"]);
    let suggested = home.json(&["people", "suggest"]).1;
    assert_eq!(suggested.iter().map(|chat| &chat["handle"]).collect::<Vec<_>>(), ["妈妈"]);

    display.ask(&["xdotool", "search", "--class", "wechat", "windowminimize", "--sync"]);
    assert_eq!(conditions(&home, &["doctor"])["WeChat window"], "minimised");
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool, xlogo, python3, the recogniser, a Chinese font, and the window example built"]
fn a_window_on_top_of_the_list_gets_no_click_and_the_reply_goes_once_it_is_gone() {
    let desk = Desk::start();
    let (connection, screen) = x11rb::connect(Some(desk.display.name.as_str())).unwrap();
    let (panel, root) = (connection.generate_id().unwrap(), connection.setup().roots[screen].root);
    let on_top = CreateWindowAux::new().override_redirect(1_u32).event_mask(EventMask::BUTTON_PRESS);
    connection.create_window(0, panel, root, 0, 0, 400, 800, 0, WindowClass::INPUT_OUTPUT, 0, &on_top).unwrap();
    connection.map_window(panel).unwrap().check().unwrap();

    let before = desk.visits();
    desk.display.says("林小雨", "周六有空吗");
    until("a try", || desk.visits() > before);
    assert!(delivered(&desk.home).is_empty());
    connection.destroy_window(panel).unwrap().check().unwrap();
    while let Some(event) = connection.poll_for_event().unwrap() {
        assert!(!matches!(event, Event::ButtonPress(_)), "the panel was clicked");
    }
    desk.await_reply(1);
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool, xlogo, python3, the recogniser, a Chinese font, and the window example built"]
fn a_client_on_another_desktop_is_answered_and_the_owners_desktop_comes_back() {
    let desk = Desk::start();
    let display = &desk.display;
    let client = display.ask(&["xdotool", "search", "--class", "wechat"]);
    let desktop = || display.ask(&["xdotool", "get_desktop"]);
    let desktop_of_client = || display.ask(&["xdotool", "get_desktop_for_window", client.as_str()]);
    display.ask(&["xdotool", "set_desktop_for_window", client.as_str(), "1"]);
    until("the move", || desktop_of_client() == "1");
    desk.exchange("周六有空吗");
    assert_eq!([desktop(), desktop_of_client()], ["0", "1"]);

    // This one has no window whose focus would lead back to it.
    display.ask(&["xdotool", "set_desktop", "2"]);
    until("the empty desktop", || desktop() == "2");
    display.says("林小雨", "几点出发");
    desk.await_reply(2);
    until("the empty desktop to come back", || desktop() == "2");
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool, xlogo, python3, the recogniser, a Chinese font, and the window example built"]
fn a_voice_message_and_a_picture_in_a_real_window_reach_the_agent_and_are_answered_once() {
    // The turn's files are gone afterwards, so the agent keeps a copy.
    const KEEPER: &str = r#"
import json, shutil, subprocess, sys
request = sys.stdin.read()
for file in [file for message in json.loads(request)["new_messages"] for file in message.get("attachments", [])]:
    shutil.copy(file["path"], "seen")
subprocess.run([sys.executable, "agent.py"], input=request, text=True)
"#;
    let agent =
        r#"agents.default = { kind = "command", command = ["python3", "keeper.py"], local = true, vision = true }"#;
    let mut display = Display::start();
    let home = Home::new(&format!("{BASE}{agent}{CONFIG}")).with_variable("DISPLAY", &display.name);
    home.write("keeper.py", KEEPER);
    crate::wechat_media::quartered(480, 360, 1).save(&home.path("photo.png")).unwrap();
    display.open_client(&home, &["林小雨", "Sam", "妈妈"]);
    let mut daemon = home.daemon();
    until("the baseline", || ["lin", "sam"].iter().all(|person| home.json(&["history", person]).1.len() == 1));

    let voice = json!({"chat": "林小雨", "seconds": 4, "text": "明天下午去湖边走走吧。"});
    let picture = json!({"chat": "Sam", "picture": home.path("photo.png")});
    for (count, message) in (1..).zip([voice, picture]) {
        display.tell_client(message);
        until("a confirmed reply", || home.steps("closed").len() == count);
        until("the focus to come back", || display.is_active("xlogo"));
    }
    assert_eq!(daemon.terminate(), Some(0));
    let replies: Vec<String> =
        delivered(&home).iter().map(|(chat, text)| format!("{chat} {}", text.lines().next().unwrap())).collect();
    assert_eq!(replies, ["林小雨 reply 1", "Sam reply 2"]);
    let requests = home.requests();
    assert_eq!(requests[0]["new_messages"][0]["doubtful"], true);
    let given = requests.iter().flat_map(|request| request["new_messages"].as_array().unwrap());
    let given: Vec<_> = given.map(|entry| json!([entry["kind"], entry["text"]])).collect();
    assert_eq!(given, [json!(["voice", "明天下午去湖边走走吧。"]), json!(["image", ""])]);
    assert_eq!(crate::wechat_media::turn_of(&Frame::open(&home.path("seen")).unwrap(), (240, 180)), Some(1));
}
