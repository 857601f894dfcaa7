//! Running the day from the self-chat, through the binary.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::phone::{LIN, OWN, Phone, minutes_ago};

const ASKING_AGENT: &str = r#"
import json, sys
words = json.load(sys.stdin).get("owner_answer")
print(json.dumps({"action": "reply", "text": "老周说：" + words} if words else {"action": "ask", "question": "最低多少？"}))
"#;

pub fn named() -> Phone {
    let phone = Phone::new();
    phone.home.configure("id = \"lin\"", "id = \"lin\"\nname = \"林小雨\"");
    phone
}

/// Types `text`, and checks that the answer has every one of `parts`.
pub fn hears(phone: &Phone, text: &str, parts: &[&str]) -> String {
    let before = phone.sent_to(OWN).len();
    phone.types(text);
    let answer = phone.sent_to(OWN).split_off(before).join("\n");
    assert!(parts.iter().all(|part| answer.contains(part)), "{text}: {answer}");
    answer
}

fn minutes_until(time: &Value) -> i64 {
    let left = time.as_str().unwrap().parse::<Timestamp>().unwrap().duration_since(Timestamp::now());
    (left + SignedDuration::from_mins(5)).as_mins() / 10 * 10
}

#[test]
#[ignore = "needs python3"]
fn a_question_is_listed_answered_once_and_dismissed() {
    let phone = named();
    phone.home.configure("mode = \"review\"", "");
    phone.home.write("agent.py", ASKING_AGENT);
    let open_code = || phone.home.json(&["questions"]).1[0]["code"].as_str().unwrap().to_owned();
    phone.friend_says("这台最低多少");
    let code = open_code();
    hears(&phone, "status", &["open questions: 1", "林小雨", "最低多少？", "> 这台最低多少", &code]);
    hears(&phone, &format!("ok {code}"), &["Not done", "CODE your answer"]);
    hears(&phone, &format!("{code}7 2550"), &["no such code"]);
    hears(&phone, &format!("{}：2550，周一前有效", code.to_lowercase()), &["your answer to 林小雨"]);
    hears(&phone, &format!("{code} 2500"), &["no longer open"]);
    phone.friend_says("那台呢，最低多少");
    hears(&phone, "问题", &[&open_code(), "> 那台呢"]);
    hears(&phone, &format!("完成{}。", open_code()), &["is closed"]);
    assert_eq!(phone.sent_to(LIN), ["老周说：2550，周一前有效"]);
    assert_eq!(phone.home.status()["questions"], 0);
    let database = phone.home.database();
    let stored: String = database.query_row("SELECT group_concat(cause) FROM alerts", [], |row| row.get(0)).unwrap();
    assert!(stored.is_ascii(), "{stored}");
}

#[test]
#[ignore = "needs python3"]
fn a_draft_is_listed_redone_and_rejected_with_a_reason_and_a_blocked_one_is_edited() {
    let phone = named();
    phone.friend_says("周六有空吗");
    let first = phone.code();
    hears(&phone, "drafts", &["林小雨", "> 周六有空吗", "Draft: reply 1", &first]);
    hears(&phone, &format!("重写{first}客气一点"), &["Draft: reply 2"]);
    assert_eq!(
        phone.home.requests()[1]["redraft"],
        json!({"draft": "reply 1", "reasons": ["the owner says: 客气一点"]})
    );
    hears(&phone, &format!("no {} 太生硬了", phone.code()), &["Rejected"]);

    phone.home.write("reply.txt", "打 13912345678 找他");
    phone.friend_says("怎么联系他");
    assert!(phone.home.requests()[2]["history"].to_string().contains("太生硬了"));
    let listed = hears(&phone, "草稿", &["blocked (privacy: ", "13912345678"]);
    let code = listed.split("Answer: edit ").nth(1).unwrap().split(' ').next().unwrap();
    hears(&phone, &format!("ok {code}"), &["Not done", "cannot go as it is"]);
    hears(&phone, &format!("改 {code} 微信找我就行"), &["Edited"]);
    assert_eq!(phone.sent_to(LIN), ["微信找我就行"]);
}

#[test]
#[ignore = "needs python3"]
fn free_text_needs_its_slash_and_a_near_miss_says_that_nothing_was_done() {
    let phone = named();
    phone.home.configure("mode = \"auto\"", "mode = \"auto\"\nlanguage = \"zh\"");
    phone.friend_says("嗯嗯");
    assert_eq!(hears(&phone, "tell lin about dinner", &[]), "");
    hears(&phone, "暂停一下下", &["未执行：没有暂停", "暂停 1小时"]);
    hears(&phone, "/告诉 小王 到了", &["未执行：名单里没有这个人"]);
    hears(&phone, "／告诉林小雨晚饭改七点。", &["你的消息将发给林小雨"]);
    hears(&phone, "/提醒 林小雨 两小时后 问到了没有", &["联系林小雨"]);
    hears(&phone, "/离开 开会两小时", &["已记下，到"]);
    hears(&phone, "汇总", &["林小雨"]);
    let (status, set) = (phone.home.status(), phone.home.json(&["remind"]).1.remove(0));
    assert_eq!((&status["paused"], &status["away"]["text"]), (&json!(false), &json!("开会两小时")));
    assert_eq!((minutes_until(&status["away"]["until"]), minutes_until(&set["at"])), (120, 120));
    assert_eq!((phone.sent_to(LIN), &set["about"]), (vec!["晚饭改七点。".to_owned()], &json!("问到了没有")));
    hears(&phone, "/back", &["欢迎回来"]);
    assert_eq!(phone.home.status()["away"], Value::Null);
}

#[test]
#[ignore = "needs python3"]
fn a_late_timed_pause_counts_from_when_it_was_typed_and_cuts_no_other_short() {
    let phone = named();
    let after = |text: &str, minutes| {
        phone.messages.add(OWN, true, text, minutes_ago(minutes)).unwrap();
        phone.home.once();
        phone.home.status()
    };
    assert!(after("pause 1h", 70)["paused"] == false && phone.answer().contains("already over"));
    assert_eq!(minutes_until(&after("暂停一小时", 20)["paused_until"]), 40);
    assert_eq!(minutes_until(&phone.home.json(&["pause", "lin", "--for", "2h"]).1[0]["until"]), 120);
    assert_eq!(minutes_until(&after("pause lin 1h", 10)["paused_people_until"]["lin"]), 120);
    hears(&phone, "status", &["paused until ", "paused: 林小雨 until "]);
    assert_eq!(phone.home.run(&["pause", "--for", "soon"]).status.code(), Some(2));
}

#[test]
#[ignore = "needs python3"]
fn a_blocked_send_says_why() {
    let phone = Phone::new();
    let _daemon = phone.home.daemon();
    let (status, lines) = phone.home.json(&["send", "lin", "我就是老周本人"]);
    assert!(status == 3 && lines[0]["why"].as_str().unwrap().starts_with("honesty: "), "{lines:?}");
    assert!(phone.sent_to(LIN).is_empty());
}

#[test]
#[ignore = "needs python3"]
fn a_message_that_closes_an_item_says_so() {
    let phone = named();
    phone.home.write("agent.py", ASKING_AGENT);
    assert!(!hears(&phone, "/tell lin 到了", &["queued"]).contains("what is open"));
    phone.friend_says("这台最低多少");
    hears(&phone, "/tell lin 两千五", &["queued", "what is open in that chat (1)"]);
}
