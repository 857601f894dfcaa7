//! A row of `chat.db` is not always a message, and a message is more than its text. These run on the virtual clock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use understudy::internal::channel::imessage::script::Ran;
use understudy::internal::domain::diagnosis::Inquiry;
use understudy::internal::domain::history::Author;
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::messages_app::MessagesApp;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::system::clock::Clock;

use crate::faults::messages::Sending;
use crate::home::shared;
use crate::story::{REPLIES, Story, reply};

pub const LIN: &str = "+15555550115";
pub const CHAT: &str = "iMessage;-;+15555550115";
const HOUR: SignedDuration = SignedDuration::from_hours(1);
const CONFIG: &str = r#"
mode = "auto"
data_dir = "data"
identity = { owner = "老周", agent = "小凝" }
agents.default = { kind = "rules", rules = [{ action = "skip" }] }
limits = { settle = "2s", min_gap = "0s" }
imessage.db = "chat.db"
people = [{ id = "lin", imessage = "+15555550115", profile = "同学", relationship = "friend" }]
groups = [{ id = "team", imessage = "any;+;chat100", profile = "工作群", mention = "小凝" }]
"#;

pub struct Mac {
    pub story: Story,
    pub app: MessagesApp,
    /// Each recipient, and the text without its signature.
    sent: Arc<Mutex<Vec<(String, String)>>>,
}

impl Mac {
    /// `respell` is what Messages makes of a text that we send.
    pub fn unstarted(real: bool, respell: fn(&str) -> String) -> Self {
        let mut story = Story::new(Eyes::Perfect);
        let path = story.folder().join("chat.db");
        if real {
            std::fs::write(&path, std::fs::read(shared("apple/chat.db")).unwrap()).unwrap();
        }
        let (app, sent) = (MessagesApp::open(&path).unwrap(), Arc::<Mutex<Vec<_>>>::default());
        if !real {
            app.add_later_columns().unwrap();
        }
        let (log, world) = (sent.clone(), story.world.clone());
        story.config = CONFIG.to_owned();
        story.imessage_sender = Some(Arc::new(Sending(move |_, to: &str, text: &str| {
            let app = MessagesApp::open(&path).unwrap();
            app.join(app.insert(LIN, true, &respell(text), world.now()).unwrap(), to).unwrap();
            log.lock().unwrap().push((to.to_owned(), text.rsplit_once('\n').unwrap().0.to_owned()));
            Ran::MayHaveSent(None)
        })));
        Self { story, app, sent }
    }

    fn new() -> Self {
        Self::unstarted(false, str::to_owned).start()
    }

    pub fn start(mut self) -> Self {
        self.story.go();
        self
    }

    fn now(&self) -> Timestamp {
        self.story.world.now()
    }

    /// A row a second later, with these columns set.
    pub fn row_in(&self, chat: &str, from_me: bool, text: &str, columns: &str) -> i64 {
        self.story.world().pass(Duration::from_secs(1));
        let row = self.app.insert(LIN, from_me, text, self.now()).unwrap();
        self.app.join(row, chat).unwrap();
        self.set(row, columns);
        row
    }

    pub fn says(&self, text: &str, columns: &str) -> i64 {
        self.row_in(CHAT, false, text, columns)
    }

    pub fn owner_says(&self, text: &str, columns: &str) -> i64 {
        self.row_in(CHAT, true, text, columns)
    }

    pub fn set(&self, row: i64, columns: &str) {
        if !columns.is_empty() {
            self.sql(&format!("UPDATE message SET {columns} WHERE ROWID = {row}"));
        }
    }

    pub fn sql(&self, sql: &str) {
        self.app.0.execute_batch(sql).unwrap();
    }

    fn attach(&self, row: i64, mime: &str, name: &str) {
        self.sql(&format!(
            "INSERT INTO attachment (guid, original_guid, mime_type, transfer_name) VALUES ('{name}', '{name}', '{mime}', '{name}');
             INSERT INTO message_attachment_join VALUES ({row}, last_insert_rowid())"
        ));
    }

    pub fn sent(&self) -> Vec<(String, String)> {
        self.sent.lock().unwrap().clone()
    }

    fn stored(&self, author: Author) -> Vec<(Kind, String)> {
        let records = self.story.store().history("lin", 100).unwrap().into_iter();
        records
            .filter(|record| record.author == author)
            .map(|record| (record.message.kind, record.message.text))
            .collect()
    }

    /// The new messages of the agent's latest request.
    fn asked(&self) -> Vec<(Kind, String)> {
        self.story.asked().pop().unwrap().new_messages.into_iter().map(|entry| (entry.kind, entry.text)).collect()
    }

    fn move_clock(&self, by: SignedDuration) {
        let mut world = self.story.world();
        world.client.now = world.client.now.checked_add(by).unwrap();
    }
}

fn one_reply(to: &str) -> Vec<(String, String)> {
    vec![(to.to_owned(), REPLIES[0].to_owned())]
}

const TOMORROW: &str = "schedule_type = 2, schedule_state = 1, is_sent = 0, is_delivered = 0, date = date + 86400e9";
const FAILED: &str = "error = 22, is_sent = 0, is_delivered = 0";

fn a_row_that_did_not_go_or_went_by_itself_answers_nothing(real: bool) {
    let held_by_the_server = TOMORROW.replace("state = 1, is_sent = 0", "state = 2, is_sent = 1");
    for columns in [TOMORROW, &held_by_the_server, FAILED, "is_auto_reply = 1"] {
        let mut mac = Mac::unstarted(real, str::to_owned).start();
        mac.says("周六几点见？", "");
        mac.owner_says("三点", columns);
        mac.story.go();
        assert_eq!((mac.sent(), mac.story.fate(1)), (one_reply(CHAT), "answered"), "{columns}");
        assert!(mac.story.asked()[0].history.is_empty(), "{columns}");
    }
}

fn a_subject_a_quote_and_attachments_reach_the_agent(real: bool) {
    let mut mac = Mac::unstarted(real, str::to_owned);
    mac.owner_says("周六爬山去吗", "guid = 'asked'");
    mac.row_in("iMessage;-;+15555550199", false, "别人的话", "guid = 'elsewhere'");
    mac.story.go();
    mac.says("你来吗？", "subject = '周六改到三点', reply_to_guid = 'asked'");
    mac.says("", "subject = '带上水', thread_originator_guid = 'elsewhere'");
    let row = mac.says("\u{FFFC}\u{FFFC}这个几点？", "thread_originator_guid = 'asked'");
    mac.attach(row, "image/jpeg", "IMG_1.jpeg");
    mac.attach(row, "application/pdf", "路线.pdf");
    mac.says("\u{FFFC}还有这个", "");
    mac.story.go();
    let expected = [
        (Kind::Text, "周六改到三点\n你来吗？"),
        (Kind::Text, "带上水"),
        (Kind::Text, "这个几点？"),
        (Kind::Image, ""),
        (Kind::File, "路线.pdf"),
        (Kind::Text, "还有这个"),
        (Kind::File, ""),
    ]
    .map(|(kind, text)| (kind, text.to_owned()));
    assert_eq!((mac.asked(), mac.stored(Author::Them)), (expected.to_vec(), expected.to_vec()));
    let quotes: Vec<_> = mac.story.asked().remove(0).new_messages.into_iter().map(|entry| entry.quote).collect();
    assert_eq!(quotes, [None, None, Some("周六爬山去吗".to_owned()), None, None, None, None]);
    assert_eq!(mac.sent(), one_reply(CHAT));
}

fn a_group_that_splits_is_followed_and_its_namesake_is_not(real: bool) {
    let mut mac = Mac::unstarted(real, str::to_owned);
    mac.row_in("any;+;chat100", false, "大家好", "");
    mac.story.go();
    mac.row_in("any;+;chat300", false, "小凝，你是谁？", "");
    let row = mac.row_in("any;+;chat200", false, "\u{FFFC}小凝，周六几点？", "");
    mac.attach(row, "image/png", "a.png");
    mac.sql("UPDATE chat SET display_name = '爬山', group_id = iif(guid LIKE '%300', 'B', 'A')");
    mac.story.go();
    assert_eq!(mac.asked(), [(Kind::Text, "小凝，周六几点？".to_owned()), (Kind::Image, String::new())]);
    assert_eq!((mac.sent(), mac.story.fate(1)), (one_reply("any;+;chat200"), "answered"));
}

fn a_filtered_chat_is_its_persons_and_junk_is_not_suggested(real: bool) {
    const FILTERED: &str = "any;-;+15555550115(smsft)";
    let mut mac = Mac::unstarted(real, str::to_owned).start();
    for chat in [FILTERED, "any;-;+15555550120", "any;-;+15555550121(filtered)", "any;-;+15555550122"] {
        mac.row_in(chat, false, "周六几点见？", "service = 'SMS'");
    }
    mac.sql("UPDATE chat SET is_filtered = 4 WHERE guid LIKE '%115(%'; UPDATE chat SET is_filtered = 2 WHERE guid LIKE '%120'");
    mac.sql("UPDATE chat SET is_filtered = 1 WHERE guid LIKE '%121(%'; UPDATE chat SET is_blackholed = 1 WHERE guid LIKE '%122'");
    mac.story.go();
    assert_eq!((mac.sent(), mac.story.fate(1)), (one_reply(FILTERED), "answered"));
    let suggested: Vec<_> = mac.story.inquire(Inquiry::RecentChats).chats.into_iter().map(|chat| chat.handle).collect();
    assert_eq!(suggested, ["+15555550121"]);
}

const BY_SCHEMA: [fn(bool); 4] = [
    a_row_that_did_not_go_or_went_by_itself_answers_nothing,
    a_subject_a_quote_and_attachments_reach_the_agent,
    a_group_that_splits_is_followed_and_its_namesake_is_not,
    a_filtered_chat_is_its_persons_and_junk_is_not_suggested,
];

#[test]
fn the_columns_of_later_systems_are_heeded() {
    BY_SCHEMA.iter().for_each(|story| story(false));
}

#[test]
#[ignore = "needs ../shared"]
fn shared_the_same_holds_in_a_real_database() {
    BY_SCHEMA.iter().for_each(|story| story(true));
}

#[test]
#[ignore = "needs ../shared"]
fn shared_a_voice_message_keeps_its_transcript() {
    let mut mac = Mac::new();
    let body = hex::encode(std::fs::read(shared("apple/typedstream/Transcription.bin")).unwrap());
    mac.says("", &format!("is_audio_message = 1, cache_has_attachments = 1, attributedBody = x'{body}'"));
    mac.story.go();
    assert_eq!(mac.stored(Author::Them), [(Kind::Voice, "This is a test".to_owned())]);
}

#[test]
fn a_scheduled_or_failed_row_counts_when_it_goes() {
    for (columns, went) in [(TOMORROW, "is_sent = 1, schedule_state = 0"), (FAILED, "is_sent = 1, error = 0")] {
        for before_the_listing in [false, true] {
            let mut mac = Mac::unstarted(false, str::to_owned);
            if !before_the_listing {
                mac.story.go();
            }
            let row = mac.owner_says("三点", columns);
            mac.story.go();
            mac.story.kill();
            mac.story.skip(3600);
            assert_eq!(mac.stored(Author::Owner), []);
            mac.says("周六几点见？", "");
            mac.story.run_for(Duration::from_secs(1)).unwrap();
            mac.set(row, went);
            mac.story.wait(5);
            assert_eq!((mac.sent(), mac.story.fate(1)), (vec![], "answered-by-owner"), "{columns}");
            assert_eq!(mac.stored(Author::Owner), [(Kind::Text, "三点".to_owned())]);
        }
    }
}

#[test]
fn the_owner_hears_when_their_answer_fails_on_its_way() {
    let mut mac = Mac::new();
    mac.says("周六几点见？", "");
    let row = mac.owner_says("三点", "is_sent = 0, is_delivered = 0");
    mac.story.go();
    assert_eq!((mac.story.fate(1), mac.story.alerts()), ("answered-by-owner", vec![]));
    mac.set(row, FAILED);
    mac.story.wait(2);
    assert_eq!((mac.story.alerts(), mac.stored(Author::Owner)), (vec!["read-but-unanswered"], vec![]));
    mac.set(row, "error = 0, is_sent = 1");
    mac.story.wait(2);
    assert_eq!((mac.sent(), mac.stored(Author::Owner)), (vec![], vec![(Kind::Text, "三点".to_owned())]));
}

#[test]
fn automatic_replies_and_tapbacks_in_words_begin_no_turn_and_a_sentence_does() {
    let mut mac = Mac::unstarted(false, str::to_owned);
    mac.owner_says("周六见", "");
    mac.attach(mac.owner_says("\u{FFFC}", ""), "image/heic", "a.heic");
    mac.story.go();
    mac.says("我在开车，稍后回复。", "is_auto_reply = 1");
    let tapbacks = ["Liked “周六见”", "赞了“周六见”", "Removed 😂 from “周…”", "Gefällt „周六见“", "A aimé une image"];
    for text in tapbacks {
        mac.row_in("SMS;-;+15555550115", false, text, "service = 'SMS'");
    }
    mac.story.go();
    let kinds: Vec<Kind> = mac.stored(Author::Them).into_iter().map(|(kind, _)| kind).collect();
    assert_eq!((kinds, mac.sent()), ([&[Kind::Notice][..], &[Kind::Reaction; 5]].concat(), vec![]));

    let sentences = ["你说的“周六见”是几点？", "Loved “Dune”"];
    for text in sentences {
        mac.says(text, "service = 'SMS'");
    }
    mac.owner_says("Liked “Loved “Dune””", "service = 'SMS'");
    mac.story.go();
    assert_eq!(
        (mac.asked(), mac.sent()),
        (sentences.map(|text| (Kind::Text, text.to_owned())).into(), one_reply(CHAT))
    );
}

#[test]
fn our_row_is_known_as_messages_spells_it_and_no_other_row_is() {
    type Respell = fn(&str) -> String;
    let cases: [(&str, Respell, &str); 4] = [
        ("收到👍", |text| text.replace('👍', "👍\u{FE0F}"), "answered"),
        ("I'll ask him.", |text| text.replace('\'', "’"), "answered"),
        (
            "The café -- noted...",
            |text| text.replace('é', "e\u{301}").replace("--", "—").replace("...", "…"),
            "answered",
        ),
        ("收到👍", |text| text.replace('👍', "👎"), "send-unknown"),
    ];
    for (text, respell, fate) in cases {
        let mut mac = Mac::unstarted(false, respell).start();
        mac.story.script(move |_, _| reply(text));
        mac.says("周六几点见？", "");
        mac.story.go();
        assert_eq!((mac.sent(), mac.story.fate(1)), (vec![(CHAT.to_owned(), text.to_owned())], fate));
    }
}

#[test]
fn a_chat_that_was_listed_by_a_fast_clock_loses_nothing() {
    // How fast it was, and how long the daemon then stays off.
    for (fast, off) in [(HOUR, 0), (HOUR, 5400), (HOUR * 24 * 400, 0)] {
        let mut mac = Mac::unstarted(false, str::to_owned);
        mac.says("上周说的那本书", "");
        mac.move_clock(fast);
        mac.story.go();
        mac.story.kill();
        mac.move_clock(-fast);
        mac.app.add(LIN, false, "去年的问题吗", mac.now() - HOUR * 9000).unwrap();
        mac.says("我不想活了", "");
        mac.story.skip(off);
        assert_eq!(mac.story.heard("lin"), ["我不想活了"]);
        assert!(mac.story.alerts().contains(&"urgent-message"));
    }
}

#[test]
fn nothing_is_lost_while_the_clock_is_still_fast() {
    let mut mac = Mac::new();
    for text in ["周六几点见？", "在哪里见？"] {
        mac.app.add(LIN, false, text, mac.now() - HOUR).unwrap();
        mac.story.wait(5);
    }
    assert_eq!((mac.story.heard("lin").len(), mac.sent().len()), (2, 2));
}

#[test]
fn what_was_there_at_the_listing_is_history_whatever_its_date() {
    let mut mac = Mac::new();
    mac.story.configure("people = [", "people = [{ id = \"sam\", imessage = \"+15555550116\" }, ");
    mac.app.add("+15555550116", false, "在吗？", mac.now() + HOUR).unwrap();
    mac.says("周六几点见？", "");
    mac.story.go();
    mac.app.add(LIN, false, "早先的问题吗", mac.now() - HOUR).unwrap();
    mac.story.wait(5);
    assert_eq!((mac.story.heard("sam"), mac.story.heard("lin")), (vec![], vec!["周六几点见？".to_owned()]));
    assert_eq!((mac.story.store().history("sam", 9).unwrap().len(), mac.sent()), (1, one_reply(CHAT)));
}
