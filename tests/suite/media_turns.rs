//! What voice messages and pictures do to a turn, on iMessage and the virtual clock. A file here holds the very words
//! that are heard or read in it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use understudy::internal::domain::answer::Failure;
use understudy::internal::domain::context::Entry;
use understudy::internal::domain::language::Language;
use understudy::internal::domain::media::Unopened;
use understudy::internal::domain::message::Kind;
use understudy::internal::domain::task::TaskState;
use understudy::internal::engine::{Call, Event, Opening, Perceived};
use understudy::internal::sim::messages_app::transcribed;
use understudy::internal::views::questions::open_questions;

use crate::rows::{CHAT, LIN, Mac};
use crate::story::{REFUND_CONFIG, reply};

/// An agent that a draft could have gone to, with the new messages that it would have had.
type Offer = (String, Vec<Entry>);

const GROUP: &str = "any;+;chat100";
const RULES: &str = r#"agents.default = { kind = "rules", rules = [{ action = "skip" }] }"#;
const BLIND: &str = r#"agents.default = { kind = "command", command = "true" }"#;
const SEEING: &str = r#"agents.default = { kind = "command", command = "true", vision = true, local = true }"#;
/// Nothing is sent there: the calls are taken before.
pub const SERVER: &str = r#"transcription = { url = "http://127.0.0.1:9/v1", model = "whisper" }"#;
const OPENING_TAKES: Duration = Duration::from_secs(8);

/// Stands in for the server and the recogniser. A file that names a cause fails for it.
pub fn perceive(Opening { folder, kind, is_to_be_shown, .. }: &Opening) -> Result<Perceived, Unopened> {
    let text = std::fs::read_to_string(folder.original()).map_err(|_| Unopened::Missing)?.trim().to_owned();
    let has_a_picture = *kind == Kind::Image && *is_to_be_shown;
    match text.parse() {
        Ok(why) => return Err(why),
        _ if has_a_picture => std::fs::write(folder.picture(), &text).unwrap(),
        _ if text.is_empty() => return Err(Unopened::NoText),
        _ => {}
    }
    Ok(Perceived { text, has_a_picture })
}

struct Rig {
    mac: Mac,
    opened: Arc<Mutex<Vec<Kind>>>,
    candidates: Arc<Mutex<Vec<Offer>>>,
}

impl Rig {
    fn new(agents: &str) -> Self {
        Self::with(|config| config.replace(RULES, &format!("{agents}\n{SERVER}")))
    }

    fn with(change: impl FnOnce(&str) -> String) -> Self {
        let mut rig =
            Self { mac: Mac::unstarted(false, str::to_owned), opened: Arc::default(), candidates: Arc::default() };
        let (opened, seen) = (rig.opened.clone(), rig.candidates.clone());
        rig.mac.story.config = change(&rig.mac.story.config);
        rig.mac.story.callee = Some(Arc::new(move |call| match call {
            Call::Open(opening) => {
                opened.lock().unwrap().push(opening.kind);
                Some((OPENING_TAKES, Event::Opened(opening.message, perceive(opening))))
            }
            Call::Draft { candidates, .. } => {
                let all = candidates.iter().map(|one| (one.agent.clone(), one.context.new_messages.clone()));
                seen.lock().unwrap().extend(all);
                None
            }
            _ => None,
        }));
        rig.mac.story.go();
        rig
    }

    fn download(&self, name: &str, words: &str) {
        std::fs::write(self.mac.story.folder().join(name), format!("{words}\n")).unwrap();
    }

    fn sends(&self, chat: &str, mime: &str, words: &str) -> i64 {
        let row = self.mac.row_in(chat, false, "\u{FFFC}", "");
        self.download(&format!("file-{row}"), words);
        self.mac.app.attach(row, Some(mime), &format!("file-{row}")).unwrap();
        row
    }

    fn voice(&self, words: &str) {
        self.sends(CHAT, "audio/mp4", words);
    }

    fn picture(&self, words: &str) {
        self.sends(CHAT, "image/jpeg", words);
    }

    /// Unlike `go`, it does not run on until all is done.
    fn run(&mut self, seconds: u64) {
        self.mac.story.run_for(Duration::from_secs(seconds)).unwrap();
    }

    fn go(&mut self) {
        self.mac.story.go();
        assert!(!self.has_files() || !self.mac.story.store().open_turns().unwrap().is_empty());
    }

    fn has_files(&self) -> bool {
        self.mac.story.folder().join("data/media").exists()
    }

    /// Of the last request.
    fn asked(&self) -> Value {
        json!(self.mac.story.asked().pop().map(|context| context.new_messages))
    }

    fn items(&self, language: Language) -> Vec<String> {
        open_questions(&self.mac.story.store(), language).unwrap().into_iter().map(|item| item.question).collect()
    }

    fn opened(&self) -> Vec<Kind> {
        self.opened.lock().unwrap().clone()
    }
}

#[test]
fn the_transcript_of_messages_is_preferred_even_when_it_comes_after_the_row() {
    for is_transcribed in [true, false] {
        let mut rig = Rig::new(BLIND);
        let row = rig.mac.says("\u{FFFC}", "is_audio_message = 1");
        rig.download("Audio Message.caf", "周日有空吗");
        rig.mac.app.attach(row, None, "Audio Message.caf").unwrap();
        rig.run(3);
        if is_transcribed {
            rig.mac.set(row, &format!("attributedBody = x'{}'", hex::encode(transcribed("周六有空吗"))));
        }
        rig.go();
        let (entry, text) = (&rig.asked()[0], if is_transcribed { "周六有空吗" } else { "周日有空吗" });
        assert_eq!(json!([entry["kind"], entry["text"], entry["doubtful"]]), json!(["voice", text, true]));
        assert_eq!((rig.opened().len(), rig.mac.sent().len()), (usize::from(!is_transcribed), 1));
    }
}

#[test]
fn a_picture_is_waited_for_at_each_step_of_its_download_and_stalls_no_other_chat() {
    let mut rig = Rig::new(SEEING);
    let row = rig.mac.says("\u{FFFC}", "");
    rig.mac.row_in(GROUP, false, "小凝，周六几点？", "");
    rig.run(5);
    assert_eq!((rig.mac.story.fate(1), rig.mac.story.fate(2)), ("media", "answered"));
    rig.mac.app.attach(row, None, "IMG_1.HEIC").unwrap();
    rig.mac.app.attach(row, Some("video/quicktime"), "IMG_1.MOV").unwrap();
    rig.mac.sql("UPDATE attachment SET transfer_state = 3");
    rig.download("IMG_1.HEIC", "damaged");
    rig.run(4);
    rig.mac.story.kill();
    rig.download("IMG_1.HEIC", "西湖一日游");
    rig.mac.sql("UPDATE attachment SET transfer_state = 5");
    rig.go();
    let asked = rig.asked();
    assert_eq!(json!([asked[0]["kind"], asked[0]["picture_text"], asked[1]]), json!(["image", "西湖一日游", null]));
    assert!(asked[0]["attachments"][0]["path"].is_string() && rig.mac.story.fate(1) == "answered");
}

#[test]
fn what_never_downloads_is_escalated_with_its_cause_in_both_languages() {
    let mut rig = Rig::new(SEEING);
    rig.mac.app.attach(rig.mac.says("\u{FFFC}", ""), Some("image/png"), "never.png").unwrap();
    rig.run(18);
    assert_eq!(rig.mac.story.fate(1), "media");
    rig.run(5);
    assert_eq!(
        (rig.mac.story.fate(1), rig.mac.story.alerts(), rig.asked()),
        ("escalated", vec!["escalated"], json!(null))
    );
    assert!(rig.items(Language::English)[0].contains("did not download"));
    assert!(rig.items(Language::Chinese)[0].contains("没有下载"));
}

#[test]
fn with_no_transcript_a_model_is_told_and_the_owner_gets_an_item() {
    for (agents, why, fate) in [
        (BLIND.to_owned(), "no-transcript", "answered"),
        (format!("{BLIND}\n{SERVER}"), "server-failed", "answered"),
        (RULES.to_owned(), "no-transcript", "escalated"),
    ] {
        let mut rig = Rig::with(|config| config.replace(RULES, &agents));
        rig.voice("server-failed");
        rig.go();
        assert_eq!((rig.mac.story.fate(1), rig.mac.story.alerts()), (fate, vec!["escalated"]));
        assert_eq!(rig.asked()[0]["unopened"], if fate == "answered" { json!(why) } else { json!(null) });
        assert_eq!(rig.items(Language::English).len(), 1);
    }
}

#[test]
fn words_beside_an_unseen_picture_are_answered_and_the_owner_is_told_of_the_picture() {
    for (words, why) in [("damaged", "damaged"), ("", "no-text")] {
        let mut rig = Rig::new(BLIND);
        rig.picture(words);
        rig.mac.says("这是哪里？", "");
        rig.go();
        assert_eq!((&rig.asked()[0]["unopened"], rig.mac.story.fate(1)), (&json!(why), "answered"));
        assert_eq!(rig.items(Language::English).len(), 1);
    }
}

#[test]
fn spoken_distress_is_urgent_during_a_pause_a_takeover_and_read_only_mode() {
    for hindrance in ["pause", "takeover", "read-only"] {
        let mut rig = Rig::new(BLIND);
        match hindrance {
            "pause" => drop(rig.mac.story.tell(json!({"command": "pause"})).unwrap()),
            "takeover" => drop(rig.mac.owner_says("我来说", "")),
            _ => rig.mac.story.configure("\"auto\"", "\"read-only\""),
        }
        rig.voice("我爸晕倒了");
        rig.run(12);
        assert_eq!((rig.mac.story.alerts(), rig.asked()), (vec!["urgent-message"], json!(null)), "{hindrance}");
    }
}

#[test]
fn nothing_is_kept_or_opened_that_nothing_will_use() {
    let remote = r#"transcription = { url = "https://speech.example/v1", model = "m", allow_remote = true }"#;
    let mut rig =
        Rig::with(|config| config.replace(RULES, &format!("{SEEING}\n{remote}")).replace("\"auto\"", "\"read-only\""));
    rig.voice("周六有空吗");
    rig.picture("西湖一日游");
    rig.run(2);
    assert!(!rig.has_files() && rig.mac.story.fate(1) == "observed");
    rig.mac.story.configure("\"read-only\"", "\"auto\"");
    rig.sends("iMessage;-;+15555550199", "image/png", "别人的图");
    rig.sends(GROUP, "audio/mp4", "群里闲聊");
    rig.sends(GROUP, "image/png", "小凝的截图");
    rig.run(2);
    assert!(!rig.has_files() && rig.opened().is_empty() && rig.asked().is_null());
    rig.mac.row_in(GROUP, false, "小凝，看看这个", "");
    rig.sends(GROUP, "image/png", "西湖一日游");
    rig.go();
    assert_eq!((rig.opened(), &rig.asked()[1]["picture_text"]), (vec![Kind::Image], &json!("西湖一日游")));
}

#[test]
fn a_remote_fallback_gets_the_redacted_text_and_never_the_picture() {
    let agents = SEEING.replace(" }", ", fallback = \"far\" }");
    let mut rig =
        Rig::new(&format!("{agents}\nagents.far = {{ kind = \"command\", command = \"true\", vision = true }}"));
    rig.picture("联系电话13912345678");
    rig.go();
    rig.picture("");
    rig.go();
    let candidates = rig.candidates.lock().unwrap();
    let brief = |(agent, new): &(String, Vec<Entry>)| {
        json!([agent, new[0].text, new[0].picture_text, new[0].attachments.len()])
    };
    assert_eq!(
        Value::from_iter(candidates.iter().map(brief)),
        json!([
            ["default", "", "联系电话13912345678", 1],
            ["far", "", "联系电话[PHONE_1]", 0],
            ["default", "", null, 1]
        ])
    );
}

#[test]
fn the_owner_is_told_of_a_picture_that_only_a_fallback_without_eyes_has_answered() {
    let agents = SEEING.replace(" }", ", fallback = \"default-fallback\" }");
    let mut rig = Rig::new(&format!("{agents}\n{}", BLIND.replace("default", "default-fallback")));
    rig.mac
        .story
        .script(|_, count| if count == 0 { Err(Failure::outage("it is down")) } else { reply("我看不到图。") });
    rig.picture("");
    rig.mac.says("这是哪里？", "");
    rig.go();
    assert_eq!((&rig.asked()[0]["unopened"], rig.mac.story.fate(1)), (&json!("no-text"), "answered"));
    assert!(rig.items(Language::English)[0].contains("could not see"));
}

#[test]
fn a_code_that_is_shown_or_spoken_is_masked_and_reaches_no_agent() {
    let cases = [
        ("image/png", "【银行】验证码482913", ""),
        ("audio/mp4", "验证码是482913", ""),
        ("image/png", "482913", "这是验证码"),
    ];
    for (mime, words, later) in cases {
        let mut rig = Rig::new(SEEING);
        rig.mac.story.tell(json!({"command": "pause"})).unwrap();
        rig.sends(CHAT, mime, words);
        rig.run(12);
        if !later.is_empty() {
            rig.mac.says(later, "");
            rig.run(2);
        }
        rig.mac.story.tell(json!({"command": "resume"})).unwrap();
        rig.mac.story.wait(5);
        assert_eq!((rig.mac.story.alerts(), rig.asked()), (vec!["urgent-message"], json!(null)), "{words}");
        assert!(!rig.has_files() && !rig.mac.story.disk_holds("482913"), "{words}");
    }
}

#[test]
fn a_draft_may_repeat_a_number_that_was_spoken_or_shown() {
    for (words, fate) in [("我的新号码是13912345678，记一下好吗", "answered"), ("我换新号码了，记一下好吗", "gate")]
    {
        for mime in ["audio/mp4", "image/png"] {
            let mut rig = Rig::new(SEEING);
            rig.mac.story.script(|_, _| reply("记下了：13912345678"));
            rig.sends(CHAT, mime, words);
            rig.go();
            assert_eq!(rig.mac.story.fate(1), fate, "{mime}");
        }
    }
}

#[test]
fn opening_resumes_after_a_crash_but_not_for_ever() {
    for (crashes, fate) in [(2, "answered"), (3, "escalated")] {
        let mut rig = Rig::new(SEEING);
        rig.picture("西湖一日游");
        for _ in 0..crashes {
            rig.run(2);
            rig.mac.story.kill();
        }
        assert!(rig.has_files());
        rig.go();
        assert_eq!((rig.mac.story.fate(1), rig.opened().len(), rig.has_files()), (fate, 3, false));
    }
}

#[test]
fn files_go_however_the_turn_ends_and_late_words_are_not_stored() {
    for ending in ["answered-by-owner", "dismissed", "agent-failed"] {
        let mut rig = Rig::new(SEEING);
        rig.mac.story.script(|_, _| Err(Failure::Unusable("its answer is not JSON")));
        rig.picture("西湖一日游");
        rig.run(2);
        assert!(rig.has_files());
        match ending {
            "answered-by-owner" => drop(rig.mac.owner_says("我来说", "")),
            "dismissed" => drop(rig.mac.story.tell(json!({"command": "forget", "person": "lin"})).unwrap()),
            _ => {}
        }
        rig.run(20);
        assert_eq!((rig.mac.story.fate(1), rig.has_files()), (ending, false));
        assert_eq!(rig.mac.story.disk_holds("西湖"), ending == "agent-failed");
    }
}

#[test]
fn an_album_is_opened_up_to_the_limit_and_another_picture_goes_first() {
    let mut rig = Rig::new(SEEING);
    (0..22).for_each(|_| rig.picture(""));
    rig.mac.row_in(GROUP, false, "小凝，看看这个", "");
    rig.sends(GROUP, "image/png", "");
    rig.run(20);
    assert_eq!(rig.mac.sent().into_iter().map(|(to, _)| to).collect::<Vec<_>>(), [GROUP]);
    rig.go();
    let shown =
        rig.mac.story.asked().pop().unwrap().new_messages.iter().map(|entry| entry.attachments.len()).sum::<usize>();
    assert!(shown == 20 && rig.items(Language::English)[0].contains("more than 20"));
}

#[test]
fn the_owner_is_told_of_pictures_for_which_a_request_has_no_room() {
    let served =
        SEEING.replace(r#""command", command = "true""#, r#""openai", url = "http://127.0.0.1:9", model = "m""#);
    for (agent, pictures, words, is_told) in
        [(&*served, 8, "", false), (&served, 9, "", true), (&served, 10, "西湖一日游", true), (SEEING, 10, "", false)]
    {
        let mut rig = Rig::new(agent);
        (0..pictures).for_each(|_| rig.picture(words));
        rig.go();
        let item = "more pictures came at once than one request holds, so the agent did not see them all";
        assert_eq!(rig.items(Language::English), Vec::from_iter(is_told.then_some(item)), "{pictures}");
        assert_eq!((rig.mac.story.fate(1), rig.mac.story.alerts().len()), ("answered", usize::from(is_told)));
    }
}

/// The refund group of `REFUND_CONFIG`, on iMessage.
fn desk(from: &str, to: &str) -> Rig {
    let mut rig = Rig::with(|_| {
        let config = REFUND_CONFIG.replace("wechat = \"售后群\"", &format!("imessage = \"{GROUP}\""));
        let config = config.replace(from, to);
        config.replace(
            "wechat = { notifications = \"notifications.db\" }",
            &format!("imessage.db = \"chat.db\"\n{SERVER}"),
        )
    });
    rig.mac.story.agent = None;
    rig.mac.story.kill();
    rig
}

impl Rig {
    /// What the group is told in return, if anything.
    fn exchange(&mut self, mime: Option<&str>, words: &str) -> String {
        let before = self.mac.sent().len();
        match mime {
            Some(mime) => self.sends(GROUP, mime, words),
            None => self.mac.row_in(GROUP, false, words, ""),
        };
        self.mac.story.wait(20);
        self.mac.sent().into_iter().skip(before).map(|(_, text)| text).collect()
    }
}

#[test]
fn a_transcript_confirms_no_task_and_a_spoken_number_fills_none() {
    let mut rig = desk("", "");
    assert!(rig.exchange(None, "@退款助手 pa 退款").contains("还缺"));
    let answer = rig.exchange(Some("audio/mp4"), "订单 T-1001 原因：客户不要了");
    assert!(answer.contains("订单我可能听错") && !answer.contains("没有受理"), "{answer}");
    assert_eq!(rig.mac.story.values(), ["pa 客户不要了"]);
    assert!(rig.exchange(None, "T-1001").contains("核对"));
    let answer = rig.exchange(Some("audio/mp4"), "确认退款");
    assert!(answer.contains("请打字回复") && answer.contains("确认退款") && !answer.contains("原话"), "{answer}");
    rig.mac.row_in(GROUP, false, "@退款助手", "");
    rig.exchange(Some("image/png"), "确认退款");
    assert!(rig.mac.story.task(1).state == TaskState::WaitConfirm && rig.mac.story.runs().is_empty());
    rig.exchange(None, "确认退款");
    assert_eq!(rig.mac.story.runs(), ["T-1001"]);
}

#[test]
fn a_spoken_second_thought_holds_a_task_and_idle_talk_gets_no_reply() {
    let mut rig = desk("\"requester\"", "\"owner\"");
    rig.exchange(None, "@退款助手 pa 订单 T-1001 退款，原因：客户取消");
    assert!(rig.exchange(None, "确认退款").contains("批准"));
    // Their next few words hold it whatever they are, as typed ones do.
    for _ in 0..3 {
        assert!(rig.exchange(Some("audio/mp4"), "我再问问客户").contains("已暂停"));
    }
    assert_eq!(rig.exchange(Some("audio/mp4"), "中午吃什么"), "");
    assert!(rig.exchange(Some("audio/mp4"), "等一下，先别退").contains("已暂停"));
    assert_eq!(rig.mac.story.events_of(1).pop().unwrap()["words"], "等一下，先别退");
}

#[test]
fn a_spoken_report_of_a_manual_task_goes_to_the_owner_and_closes_nothing() {
    let manual = format!(
        "[[people]]\nid = 'sam'\nimessage = '{LIN}'\nprofile = '财务'\nrelationship = 'colleague'\n\
         [workflows.executors.pa]\nkind = 'manual'\nperson = 'sam'\n[workflows.executors.pb]"
    );
    let mut rig = desk("[workflows.executors.pa]", &manual);
    rig.exchange(None, "@退款助手 pa 订单 T-1001 退款，原因：客户取消");
    rig.exchange(None, "确认退款");
    rig.voice("T-1001 办好了");
    rig.go();
    assert_eq!(rig.mac.story.task(1).state, TaskState::NeedManual);
    assert_eq!(rig.mac.story.events_of(1).pop().unwrap()["words"], "T-1001 办好了");
}

#[test]
fn a_picture_that_speaks_of_money_or_a_code_is_urgent_only_if_it_asks_for_it() {
    for (words, fate) in [
        ("支付成功\n收款方 全家便利店\n¥12.50\n转账时间 2026-12-30", "answered"),
        ("订单详情\n订单号 20261231004588\n商家电话 021-55667788\n收货时请出示验证码\n实付 128.00", "answered"),
        ("Payment sent\n$12.50 to Corner Shop\nBank transfer", "answered"),
        ("扫码付款\n¥500.00", "escalated"),
        ("收款码\n请转账500元", "escalated"),
        ("转账成功\n再借我两千", "escalated"),
        ("Please send me $200 today", "escalated"),
        ("把验证码发我", "escalated"),
        ("验证码收不到\n我不想活了", "escalated"),
    ] {
        let mut rig = Rig::new(SEEING);
        rig.picture(words);
        rig.go();
        assert_eq!((rig.mac.story.fate(1), rig.mac.story.alerts().is_empty()), (fate, fate == "answered"), "{words}");
    }
}

fn rig_that_can_unsend() -> Rig {
    let mut rig = Rig::new(SEEING);
    rig.mac.sql("ALTER TABLE message ADD COLUMN message_summary_info BLOB");
    rig.mac.story.kill();
    rig.go();
    rig
}

/// The assignment by which Messages marks one part of a message as unsent.
fn unsending(part: u64) -> String {
    let mut summary = Vec::new();
    let unsent = plist::Dictionary::from_iter([("rp", plist::Value::Array(vec![part.into()]))]);
    plist::Value::Dictionary(unsent).to_writer_binary(&mut summary).unwrap();
    format!("message_summary_info = x'{}'", hex::encode(summary))
}

#[test]
fn an_unsent_message_or_part_takes_its_pictures_with_it() {
    for (rest, replies) in [(", text = NULL, attributedBody = NULL", 0), ("", 1)] {
        let mut rig = rig_that_can_unsend();
        let row = rig.mac.says("这是哪里？\u{FFFC}\u{FFFC}", "");
        for name in ["a.png", "b.png"] {
            rig.download(name, "西湖一日游");
            rig.mac.app.attach(row, Some("image/png"), name).unwrap();
        }
        rig.run(3);
        assert!(rig.has_files());
        rig.mac.set(row, &(unsending(1) + rest));
        rig.go();
        assert_eq!((rig.mac.sent().len(), rig.has_files(), rig.mac.story.disk_holds("西湖")), (replies, false, false));
    }
}

#[test]
fn no_agent_is_offered_what_was_unsent_or_edited_away_while_its_turn_waited() {
    let mut rig = rig_that_can_unsend();
    let (photo, words) = (rig.sends(CHAT, "image/jpeg", "体检报告"), rig.mac.says("周六去西湖吗", ""));
    rig.run(3);
    assert!(rig.has_files() && rig.candidates.lock().unwrap().is_empty());
    rig.mac.set(photo, &(unsending(0) + ", text = NULL, attributedBody = NULL"));
    rig.mac.set(words, "text = '周日去灵隐寺吗', attributedBody = NULL");
    rig.go();
    let offers = rig.candidates.lock().unwrap().clone();
    let offered: Vec<_> =
        offers.iter().flat_map(|(_, entries)| entries).map(|entry| json!(entry)["text"].clone()).collect();
    assert_eq!((offered, rig.mac.sent().len()), (vec![json!("周日去灵隐寺吗")], 1));
}

#[test]
fn a_customers_confirmation_beside_a_photo_asks_for_no_money() {
    let sam = format!("[[people]]\nid = 'sam'\nimessage = '{LIN}'\nprofile = '顾客'\nrelationship = 'colleague'\n");
    let mut rig = desk("[[workflows]]", &format!("{sam}[[workflows]]\npeople = ['sam']"));
    rig.mac.story.wait(20);
    rig.mac.says("pa 订单 T-1001 退款，原因：客户取消", "");
    rig.mac.story.wait(20);
    assert_eq!(rig.mac.story.task(1).state, TaskState::WaitConfirm);
    rig.mac.says("确认退款 #1", "");
    rig.picture("破损的包装盒");
    rig.mac.story.wait(30);
    assert!(rig.items(Language::English).iter().all(|item| !item.contains("money")));
}
