//! The binary against the stand-in for the Bot API, with the bot as the owner's remote control.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::bot_api::{BotApi, LIN, Mishap, OWNER, SAM, STRANGER, buttons, user};
use crate::home::{Home, lines_of, until};
use crate::telegram::{asks, reply, started};

const WITH_TEXT: &str = "alerts = { telegram = true, telegram_text = true }";

fn reviewing(alerts: &str) -> (BotApi, Home) {
    let (api, home) = started(alerts);
    home.configure("mode = \"auto\"", "mode = \"review\"");
    (api, home)
}

/// Runs the daemon once, and gives the bot's latest message to the owner.
fn next(api: &BotApi, home: &Home) -> Value {
    home.once();
    api.state().to_owner.last().cloned().unwrap()
}

fn text(message: &Value) -> &str {
    message["text"].as_str().unwrap()
}

fn labels(alert: &Value) -> Vec<String> {
    buttons(alert).into_iter().map(|(label, _)| label).collect()
}

fn types(api: &BotApi, words: &str) {
    api.tells_the_bot(OWNER, json!({"text": words}));
}

#[test]
#[ignore = "needs python3"]
fn a_button_works_once_for_the_owner_and_the_draft_that_it_showed() {
    let (api, home) = reviewing(WITH_TEXT);
    asks(&api, LIN, 1);
    let first = next(&api, &home);
    assert_eq!(labels(&first), ["Send", "Edit", "Reject", "Pause this chat"]);
    assert!(["林小雨", "第1件事", "是1吗"].iter().all(|words| text(&first).contains(words)));
    api.presses(STRANGER, &first, "Send");
    assert_eq!((next(&api, &home), api.calls("answerCallbackQuery").len()), (first.clone(), 1));

    asks(&api, LIN, 2);
    let second = next(&api, &home);
    api.presses(OWNER, &first, "Send");
    assert!(text(&next(&api, &home)).contains("Not done: they wrote again") && api.replies().is_empty());
    api.presses(OWNER, &second, "Send");
    api.presses(OWNER, &second, "Send");
    assert!(text(&next(&api, &home)).contains("Approved"));
    api.presses(OWNER, &second, "Send");
    api.presses(OWNER, &second, "Reject");
    assert!(text(&next(&api, &home)).contains("Not done"));
    assert_eq!((api.replies(), api.calls("answerCallbackQuery").len()), (vec![reply(LIN, "1和2")], 6));
    assert!(api.state().to_owner.iter().all(|message| buttons(message).is_empty()));

    // The same number in a new store is another alert.
    std::fs::remove_dir_all(home.path("data")).unwrap();
    home.once();
    home.json(&["resume"]);
    asks(&api, SAM, 3);
    home.once();
    api.presses(OWNER, &first, "Send");
    assert!(text(&next(&api, &home)).contains("no such code") && api.replies().len() == 1);
}

#[test]
#[ignore = "needs python3"]
fn edit_asks_for_words_and_a_command_is_never_taken_for_them() {
    let (api, home) = reviewing(WITH_TEXT);
    asks(&api, LIN, 1);
    let _daemon = home.daemon();
    let shown = |count: usize| {
        until("the bot", || api.state().to_owner.len() >= count);
        api.state().to_owner[count - 1].clone()
    };
    api.presses(OWNER, &shown(1), "Edit");
    let prompt = shown(2);
    assert_eq!(api.calls("sendMessage")[1].arguments["reply_markup"], json!({"force_reply": true}));
    api.tells_the_bot(OWNER, json!({"text": "status", "reply_to_message": prompt}));
    assert!(text(&shown(3)).contains("mode: review"));
    let mut imitation = prompt.clone();
    imitation["from"] = user(OWNER);
    api.tells_the_bot(OWNER, json!({"text": "不该发的话", "reply_to_message": imitation}));
    assert!(text(&shown(4)).contains("Not done"));
    api.tells_the_bot(OWNER, json!({"text": "我看看再说", "reply_to_message": prompt}));
    until("the reply", || !api.replies().is_empty());
    assert_eq!(api.replies(), [(LIN, "我看看再说".to_owned())]);
}

#[test]
#[ignore = "needs python3"]
fn a_pause_comes_before_replies_and_its_button_does_not_work_twice() {
    let (api, home) = reviewing(WITH_TEXT);
    asks(&api, LIN, 1);
    let alert = next(&api, &home);
    api.presses(OWNER, &alert, "Pause this chat");
    home.once();
    assert_eq!(home.status()["paused_people"], json!(["lin"]));
    types(&api, "resume lin");
    api.presses(OWNER, &alert, "Pause this chat");
    home.once();
    assert_eq!(home.status()["paused_people"], json!([]));

    home.configure("mode = \"review\"", "mode = \"auto\"");
    asks(&api, SAM, 2);
    (0..120).for_each(|_| drop(api.says(STRANGER, "在吗")));
    types(&api, "/pause");
    assert!(text(&next(&api, &home)).contains("Paused") && api.replies().is_empty());
    let origin = json!({"type": "user", "date": 1, "sender_user": user(LIN)});
    api.tells_the_bot(STRANGER, json!({"text": "resume"}));
    api.tells_the_bot(OWNER, json!({"text": "resume", "forward_origin": origin}));
    api.tells_the_bot(OWNER, json!({"text": "resume", "via_bot": user(9)}));
    api.tells_the_bot(OWNER, json!({"text": "resume", "chat": {"id": -5, "type": "group", "title": "g"}}));
    api.writes(LIN, OWNER, json!({"text": "resume"}));
    api.tells_the_bot(OWNER, json!({"text": "resume", "date": Timestamp::now().as_second() - 600}));
    assert!(text(&next(&api, &home)).contains("over five minutes old") && home.status()["paused"] == true);
    types(&api, "恢复");
    home.once();
    assert_eq!(api.replies(), [reply(SAM, "2")]);
}

#[test]
#[ignore = "needs python3"]
fn by_default_no_name_or_word_goes_there_and_nothing_unseen_can_be_sent_by_a_button() {
    let (api, home) = reviewing("alerts.telegram = true");
    asks(&api, LIN, 1);
    let alert = next(&api, &home);
    assert_eq!(labels(&alert), ["Edit", "Reject", "Pause this chat"]);
    home.write("answer.json", json!({"action": "escalate"}).to_string());
    asks(&api, SAM, 2);
    assert_eq!(labels(&next(&api, &home)), ["Answer", "Pause this chat"]);
    assert_eq!(home.json(&["remind", "lin", "48h", "第7件事"]).0, 0);
    let commands = ["/start", "status", "drafts", "questions", "digest", "/remind", "/instruct", "/learn", "pause sam"];
    commands.iter().for_each(|command| types(&api, command));
    api.presses(OWNER, &alert, "Reject");
    home.once();
    let all = api.state().to_owner.clone();
    assert!(all.len() >= 3 + commands.len(), "{all:?}");
    for words in ["林小雨", "Samuel", "件事", "吗？"] {
        assert!(all.iter().all(|message| !text(message).contains(words)), "{words} in {all:?}");
    }
    assert_eq!((api.replies(), &home.steps("closed").pop().unwrap()["outcome"]), (vec![], &json!("rejected")));
}

#[test]
#[ignore = "needs python3"]
fn a_question_is_answered_or_ticked_off_by_its_buttons() {
    let (api, home) = started(WITH_TEXT);
    home.write("answer.json", json!({"action": "escalate"}).to_string());
    asks(&api, SAM, 1);
    api.presses(OWNER, &next(&api, &home), "Done");
    assert!(text(&next(&api, &home)).contains("is closed"));
    asks(&api, LIN, 2);
    api.presses(OWNER, &next(&api, &home), "Answer");
    let prompt = next(&api, &home);
    home.write("answer.json", json!({"action": "reply", "text": "老周说晚点聊"}).to_string());
    api.tells_the_bot(OWNER, json!({"text": "晚点聊", "reply_to_message": prompt}));
    home.once();
    assert_eq!(api.replies().pop(), Some((LIN, "老周说晚点聊".to_owned())));
    assert!(home.json(&["questions"]).1.is_empty());
}

#[test]
#[ignore = "needs python3"]
fn a_task_runs_once_for_its_button() {
    let workflow = r#"
        [[workflows]]
        id = "refund"
        people = ["lin"]
        fields = ["order"]
        confirm = ["确认退款"]
        approval = "owner"
        executors.shop = { kind = "command", command = ["sh", "-c", """cat >> runs.jsonl; echo '{"status": "executed"}'"""] }
    "#;
    let (api, home) = started(&format!("{WITH_TEXT}\n{workflow}"));
    home.configure(
        "kind = 'command', command = ['python3', '-S', 'agent.py']",
        r"kind = 'rules', rules = [{ task = ['(?P<order>T-\d+)'] }]",
    );
    api.says(LIN, "订单 T-1001 退款");
    home.once();
    std::thread::sleep(std::time::Duration::from_secs(1));
    api.says(LIN, "确认退款");
    let alert = next(&api, &home);
    assert_eq!(labels(&alert), ["Approve", "Reject", "Pause this chat"]);
    assert!(text(&alert).contains("T-1001") && home.read("runs.jsonl").is_empty());
    for _ in 0..2 {
        api.presses(OWNER, &alert, "Approve");
        home.once();
    }
    assert_eq!(lines_of(&home.path("runs.jsonl")).len(), 1);
}

#[test]
#[ignore = "needs python3"]
fn a_long_alert_comes_whole_with_its_buttons_last_and_after_any_wait() {
    let (api, home) = reviewing(WITH_TEXT);
    home.configure("min_gap", "max_length = 9000, min_gap");
    let draft = "山水很好看。".repeat(700);
    home.write("answer.json", json!({"action": "reply", "text": draft}).to_string());
    api.befalls("sendMessage", Mishap::Error(429, "Too Many Requests: retry after 3".into(), Some(3)));
    asks(&api, LIN, 1);
    let _daemon = home.daemon();
    until("the buttons", || api.state().to_owner.iter().any(|message| !buttons(message).is_empty()));
    let calls = api.calls("sendMessage");
    let parts = api.state().to_owner.clone();
    assert!(parts.len() > 1 && buttons(&parts[0]).is_empty() && (calls[1].at - calls[0].at).as_secs() >= 3);
    assert!(parts.iter().map(|part| text(part).trim_start_matches("… ")).collect::<String>().contains(&draft));
}

#[test]
#[ignore = "needs python3"]
fn words_that_could_not_be_sent_are_not_asked_for() {
    let (api, home) = reviewing(WITH_TEXT);
    let asked = asks(&api, LIN, 1);
    let alert = next(&api, &home);
    api.deletes(&asked);
    home.once();
    api.presses(OWNER, &alert, "Edit");
    assert!(text(&next(&api, &home)).contains("no longer has a draft waiting"));

    home.configure("mode = \"review\"", "mode = \"auto\"");
    asks(&api, SAM, 2);
    api.state().last_incoming.insert(SAM, 0);
    let alert = next(&api, &home);
    assert_eq!(labels(&alert), ["Reject", "Pause this chat"]);
    assert!(text(&alert).contains("--dismiss") && !text(&alert).contains("--retry"), "{alert}");
}

#[test]
#[ignore = "needs python3"]
fn a_rule_whose_reply_was_refused_is_not_called_missing() {
    let (api, home) = started(WITH_TEXT);
    home.configure(
        "kind = 'command', command = ['python3', '-S', 'agent.py']",
        "kind = 'rules', rules = [{ pattern = 'mango', reply = 'Mangoes are lovely at this time of the year.' }]",
    );
    api.says(LIN, "do you like mango?");
    home.once();
    api.says(LIN, "and dried mango?");
    let alert = next(&api, &home);
    assert!(text(&alert).contains("a gate refused your rule's reply") && api.replies().len() == 1, "{alert}");
}
