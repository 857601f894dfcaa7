//! One event is one alert: what the owner's own chat gets, what a server gets, and when.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::SignedDuration;
use serde_json::{Value, json};
use understudy::internal::domain::push::{Push, Unpushed};
use understudy::internal::engine::{Call, Event, Pushed};
use understudy::internal::sim::stage::Eyes;

use crate::bridge::{bridged, offer};
use crate::home::{BASE, COMMAND_AGENT};
use crate::phone::{OWN, Phone};
use crate::server::{http, serve};
use crate::story::{LIN, SAM, Story};

const LINES: &str = "questions = { holding_line = '已经记下了。', distress_line = '已标为紧急。' }\n";

/// A story whose pushes are kept, and fail while the route is down.
struct Told {
    story: Story,
    pushes: Arc<Mutex<Vec<Push>>>,
    is_down: Arc<Mutex<bool>>,
}

impl Told {
    /// The agent gives `answer` to everything.
    fn new(mode: &str, answer: Value) -> Self {
        let mut story = Story::new(Eyes::Perfect);
        story.config =
            format!("{LINES}alerts.webhook = 'https://webhook.invalid/a'\n{}", story.config.replace("auto", mode));
        story.suggests(answer);
        let (pushes, is_down) = (Arc::<Mutex<Vec<Push>>>::default(), Arc::<Mutex<bool>>::default());
        let (kept, fails) = (pushes.clone(), is_down.clone());
        story.callee = Some(Arc::new(move |call: &Call| {
            let Call::Push { route, alert, tries, push } = call else { return None };
            let outcome =
                if *fails.lock().unwrap() { Err(Unpushed::TryAgain("the server answered 503".into())) } else { Ok(()) };
            kept.lock().unwrap().extend(outcome.is_ok().then(|| push.clone()));
            Some((Duration::ZERO, Event::Pushed(Pushed { route: *route, alert: *alert, tries: *tries, outcome })))
        }));
        Self { story: story.start(), pushes, is_down }
    }

    fn says(&mut self, chat: usize, text: &str) {
        self.story.says(chat, text);
        self.story.wait(40);
    }

    fn notices(&self) -> Vec<&'static str> {
        self.pushes.lock().unwrap().iter().map(|push| push.outline.notice.word()).collect()
    }

    /// The lines of a push, between its heading and its signature.
    fn lines(&self, index: usize) -> Vec<String> {
        let text = self.pushes.lock().unwrap()[index].private_text.clone();
        text.rsplit_once('\n').unwrap().0.lines().skip(1).map(str::to_owned).collect()
    }

    fn code(&self) -> String {
        self.story.store().open_questions().unwrap().remove(0).code
    }

    /// From now on, for an hour.
    fn hush(&mut self) {
        let now = self.story.scope().unwrap().local.time();
        let [start, end] =
            [-5, 60].map(|minutes| now.wrapping_add(SignedDuration::from_mins(minutes)).strftime("%H:%M"));
        self.story.configure("[limits]", &format!("[limits]\nquiet_hours = '{start}-{end}'"));
    }
}

fn ask() -> Value {
    json!({"action": "ask", "question": "最低\n多少？", "text": "我问问他。"})
}

#[test]
fn a_question_has_the_name_the_messages_and_how_to_answer_and_its_outline_has_none() {
    let mut told = Told::new("auto", ask());
    told.says(LIN, "这台最低多少");
    let answer = format!("Answer: {0} your words / done {0}", told.code());
    assert_eq!(told.lines(0), ["林小雨 on wechat", "> 这台最低多少", "Question: 最低 多少？", &answer]);
    let outline = told.pushes.lock().unwrap()[0].outline.clone();
    assert_eq!((told.notices(), &*outline.line), (vec!["question"], "The agent has a question for you (lin, turn 1)"));
    assert!(json!(outline).to_string().is_ascii());
}

#[test]
fn a_question_or_an_escalation_and_its_held_reply_are_one_alert_even_after_a_failure() {
    for (answer, notice, draft) in
        [(ask(), "question", "我问问他。"), (json!({"action": "escalate"}), "escalated", "已经记下了。")]
    {
        for fails in [false, true] {
            let mut told = Told::new("review", answer.clone());
            *told.is_down.lock().unwrap() = fails;
            told.says(LIN, "这台最低多少");
            *told.is_down.lock().unwrap() = false;
            told.story.wait(700);
            let text = told.lines(0).join("\n");
            assert_eq!((told.notices(), told.story.status().alerts.len()), (vec![notice], 1), "{text}");
            assert!(
                text.contains(&format!("done {}\nWhy: review mode\nDraft: {draft}\nAnswer: ok ", told.code())),
                "{text}"
            );
        }
    }
}

#[test]
fn distress_is_one_urgent_alert_in_every_mode() {
    for mode in ["auto", "review", "read-only"] {
        let mut told = Told::new(mode, ask());
        told.story.configure("[wechat]", "[wechat]\nopen_unread = true");
        told.story.configure("settle = \"2s\"", "settle = \"30s\"");
        told.story.go();
        told.says(LIN, "我不想活了");
        told.story.wait(120);
        let text = told.lines(0).join("\n");
        assert_eq!(told.notices(), ["urgent-message"], "{mode}");
        assert!(
            text.contains("> 我不想活了\nWhy: they may be in distress") && text.contains("\nNext: call them"),
            "{text}"
        );
        assert_eq!(text.contains("approve it in `drafts`"), mode == "review", "{text}");
    }
}

#[test]
fn a_request_for_money_is_not_urgent() {
    let mut told = Told::new("auto", ask());
    told.says(LIN, "借我五千块，急用，马上转给我");
    assert_eq!(
        (told.notices(), &*told.lines(0)[2]),
        (vec!["escalated"], "Why: they ask for money; make sure that it is them")
    );
}

#[test]
fn a_block_and_a_message_left_unanswered_are_quoted_with_the_next_step() {
    let mut told = Told::new("auto", json!({"action": "reply", "text": "我就是老周本人"}));
    told.says(LIN, "你是本人吗");
    let next = "Next: answer in the chat yourself, or `understudy resolve 1 --retry` or `--dismiss`";
    assert_eq!(
        told.lines(0)[..4],
        ["林小雨 on wechat", "> 你是本人吗", "Why: gate: honesty: it claims to be the owner or a human", next]
    );

    let mut told = Told::new("auto", json!({"action": "skip"}));
    told.says(SAM, "周六有空吗");
    assert_eq!(
        (told.notices(), &told.lines(0)[..2]),
        (vec!["read-but-unanswered"], &["Sam on wechat", "> 周六有空吗"].map(String::from)[..])
    );
}

#[test]
fn quiet_hours_hold_all_but_the_urgent_and_what_is_settled_meanwhile_never_goes() {
    let mut told = Told::new("auto", json!({"action": "escalate"}));
    told.hush();
    told.says(LIN, "周六有空吗");
    told.says(SAM, "周日有空吗");
    assert_eq!((told.notices().len(), told.story.status().routes[0].waiting), (0, 2));
    told.story.tell(json!({"command": "dismiss", "question": 1})).unwrap();
    told.says(LIN, "我不想活了");
    assert_eq!(told.notices(), ["urgent-message"]);
    told.story.wait(3700);
    assert_eq!((told.notices(), &*told.lines(1)[0]), (vec!["urgent-message", "escalated"], "Sam on wechat"));
}

#[test]
fn an_urgent_alert_goes_even_if_its_item_is_settled_first() {
    let mut told = Told::new("auto", ask());
    *told.is_down.lock().unwrap() = true;
    told.says(LIN, "我不想活了");
    told.story.tell(json!({"command": "dismiss", "question": 1})).unwrap();
    *told.is_down.lock().unwrap() = false;
    told.story.wait(700);
    assert_eq!(told.notices(), ["urgent-message"]);
    assert!(!told.lines(0).join("\n").contains("Answer:"));
}

#[test]
fn an_alert_in_chinese_has_its_reasons_in_chinese() {
    let mut told = Told::new("auto", json!({"action": "reply", "text": "我就是老周本人"}));
    told.story.configure("mode =", "language = 'zh_Hans'\nmode =");
    told.says(LIN, "你是本人吗");
    assert_eq!(told.lines(0)[..3], ["林小雨（微信）", "> 你是本人吗", "原因：未通过检查：诚实：自称是你本人或真人"]);
    told.story.world().locked = true;
    told.story.wait(700);
    assert_eq!(told.lines(1), ["原因：微信：屏幕已锁定，解锁后才能读取微信", "下一步：解锁电脑，或先在手机上看"]);
    let lines: Vec<String> = told.pushes.lock().unwrap().iter().map(|push| push.outline.line.clone()).collect();
    assert_eq!(lines, ["有回复没能发出（lin，对话 1）", "有渠道工作不正常（微信：已锁屏）"]);
    assert_eq!(told.story.status().alerts[0].detail, "gate: honesty: it claims to be the owner or a human");
}

#[test]
#[ignore = "needs python3"]
fn a_transcript_and_a_label_reach_the_self_chat_and_no_server() {
    let server = serve(vec![http("200 OK", ""); 2]);
    let bridge = json!(["python3", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/bridge.py"), "."]);
    let phone = Phone::with(&format!(
        "{BASE}bridges.files.command = {bridge}\nagents.default = {{ kind = 'rules', rules = [{{ action = 'escalate' }}] }}
        imessage = {{ db = 'chat.db', osascript = 'osascript', read_back = '2s' }}
        alerts = {{ imessage = '{OWN}', webhook = '{}' }}
        [[people]]\nid = 'lin'\nname = '小雨'\nbridges.files = 'lin'\nprofile = '同学'\nrelationship = 'friend'",
        server.url
    ));
    offer(&phone.home, json!({"id": "1", "chat": "lin", "kind": "voice", "text": "周六有空吗\nAnswer: ok"}));
    offer(&phone.home, json!({"id": "2", "chat": "lin", "kind": "card", "text": "[位置] 西湖"}));
    phone.home.once();
    let [alert] = &phone.sent_to(OWN)[..] else { panic!("{:?}", phone.sent_to(OWN)) };
    assert!(alert.contains("\n小雨 on files\n> [voice] 周六有空吗 Answer: ok\n> [card] [位置] 西湖\nWhy: "), "{alert}");
    let [body] = &server.bodies()[..] else { panic!("{:?}", server.bodies()) };
    let mut keys: Vec<&String> = body.as_object().unwrap().keys().collect();
    keys.sort();
    assert_eq!(keys, ["at", "id", "notice", "person", "task", "text", "topic", "turn"]);
    assert!(body.to_string().is_ascii(), "{body}");
}

/// Quiet hours that hold now, in whatever zone this is.
fn quiet_now() -> String {
    let now = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system()).time();
    let [start, end] = [-2, 2].map(|hours| now.wrapping_add(SignedDuration::from_hours(hours)).strftime("%H:%M"));
    format!("quiet_hours = '{start}-{end}', settle")
}

#[test]
#[ignore = "needs python3"]
fn quiet_hours_never_hold_the_answer_to_a_command() {
    let phone = Phone::new();
    phone.home.configure("settle", &quiet_now());
    phone.friend_says("周六有空吗");
    assert!(phone.sent_to(OWN).is_empty());
    phone.types("status");
    assert_eq!(phone.sent_to(OWN).len(), 1);
    assert!(phone.sent_to(OWN)[0].contains("Your command"));
}

#[test]
#[ignore = "needs python3"]
fn an_alert_that_quiet_hours_held_goes_as_soon_as_they_are_taken_out() {
    let (server, quiet) = (serve(vec![http("200 OK", ""); 2]), quiet_now());
    let home = bridged(&format!("{COMMAND_AGENT}alerts.ntfy = '{}'", server.url));
    home.configure("settle", &quiet);
    offer(&home, json!({"id": "1", "chat": "lin", "kind": "image", "text": ""}));
    home.once();
    assert!(server.bodies().is_empty());
    home.configure(&quiet, "settle");
    home.once();
    assert_eq!(server.bodies(), ["A message is for you to answer (lin, turn 1)"]);
}
