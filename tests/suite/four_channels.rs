//! One person on WeChat, iMessage, WhatsApp and Telegram, through the real binary. Each reply is looked for where that
//! messenger would have it.

use jiff::{SignedDuration, Timestamp};
use understudy::internal::sim::messages_app::MessagesApp;

use crate::bot_api::{self, BotApi};
use crate::display::{Display, delivered};
use crate::home::{BASE, Home, lines_of, until};
use crate::imessage::install_osascript;
use crate::whatsapp_server::WhatsApp;

const NUMBER: &str = "+8613800000000";
const CONFIG: &str = r#"
agents.default = { kind = "command", command = ["python3", "answers.py"] }
wechat = { idle = "0s", notifications = "notifications.db" }
imessage = { db = "chat.db", osascript = "osascript" }
[[people]]
id = "lin"
wechat = "林小雨"
imessage = "+86 138 0000 0000"
bridges.whatsapp = "+86 138 0000 0000"
profile = "大学同学"
relationship = "friend"
"#;
/// It goes by the words alone, and so cannot put a reply on the right channel by itself.
const AGENT: &str = r#"
import json, sys
request = json.load(sys.stdin)
with open("requests.jsonl", "a") as log:
    log.write(json.dumps(request) + "\n")
answers = {"爬山": "想去哪座山呢？", "电影": "是哪一部？", "火锅": "你爱吃辣的吗？", "打球": "篮球还是羽毛球？"}
said = "".join(message["text"] for message in request["new_messages"])
print(json.dumps({"action": "reply", "text": "".join(text for word, text in answers.items() if word in said)}))
"#;
/// A channel, what is asked on it, and the answer to that.
const TALK: [[&str; 3]; 4] = [
    ["wechat", "最近还爬山吗", "想去哪座山呢？"],
    ["imessage", "那部电影好看吗", "是哪一部？"],
    ["whatsapp", "哪家火锅好吃", "你爱吃辣的吗？"],
    ["telegram", "平时还打球吗", "篮球还是羽毛球？"],
];

#[test]
#[ignore = "needs what the X11 test does, and Node with the WhatsApp bridge's packages"]
fn one_person_on_four_channels_has_one_history_and_each_reply_where_they_asked() {
    let (mut display, whatsapp, telegram) = (Display::start(), WhatsApp::start(), BotApi::start());
    let config = format!("{BASE}{}{CONFIG}telegram = {}\n", telegram.config(), bot_api::LIN);
    let home = whatsapp.join(Home::new(&config)).with_variable("DISPLAY", &display.name);
    home.write("answers.py", AGENT);
    telegram.install(&home);
    install_osascript(&home.path(""));
    let imessage = MessagesApp::open(&home.path("chat.db")).unwrap();
    imessage.add(NUMBER, true, "下周见", Timestamp::now() - SignedDuration::from_hours(1)).unwrap();
    display.open_client(&home, &["林小雨", "妈妈"]);
    home.once();

    let _daemon = home.daemon();
    let [[_, first, _], [_, second, _], [_, third, _], [_, fourth, _]] = TALK;
    display.says("林小雨", first);
    until("the first reply", || home.steps("closed").len() == 1);
    // The others come together, so that each reply has other channels to go astray on.
    imessage.add(NUMBER, false, second, Timestamp::now()).unwrap();
    whatsapp.says("98613800000000@lid", third);
    telegram.says(bot_api::LIN, fourth);
    until("the other replies", || home.steps("closed").len() == 4);

    let field = |line: &serde_json::Value, name: &str| line[name].as_str().unwrap().to_owned();
    let calls = lines_of(&home.path("calls.jsonl"));
    let received: [Vec<(String, String)>; 4] = [
        delivered(&home),
        calls.iter().map(|call| (field(call, "to"), field(call, "text"))).collect(),
        whatsapp.received(),
        telegram.state().replies.iter().map(|(to, text)| (to.to_string(), text.clone())).collect(),
    ];
    let recipients = ["林小雨", NUMBER, "8613800000000@s.whatsapp.net", &bot_api::LIN.to_string()].map(str::to_owned);
    let history = home.json(&["history", "lin"]).1;
    for (([channel, asked, answer], received), recipient) in TALK.into_iter().zip(received).zip(recipients) {
        let [(to, text)] = &received[..] else { panic!("{channel} received {received:?}") };
        assert!(to.ends_with(&recipient) && text.starts_with(&format!("{answer}\n小凝 · Agent · ")), "{to}: {text}");
        for (author, words) in [("them", asked), ("agent", answer)] {
            let stored = history.iter().filter(|line| line["text"] == words && line["author"] == author);
            assert_eq!(stored.map(|line| field(line, "channel")).collect::<Vec<_>>(), [channel], "{words}");
        }
    }
    // Whichever was drafted last knew of the three others.
    let last = home.requests().pop().unwrap().to_string();
    assert!(TALK.iter().all(|[_, asked, _]| last.contains(*asked)), "{last}");
}
