//! The binary against the stand-in for the Bot API, answering the owner's chats.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use understudy::internal::channel::telegram::Telegram;
use understudy::internal::channel::{Channel, Listed, View};
use understudy::internal::config::Config;
use understudy::internal::domain::media::{Attachment, Unopened};
use understudy::internal::domain::message::{Kind, Message};
use understudy::internal::system::clock::SystemClock;

use crate::bot_api::{BOT, BotApi, LIN, Mishap, OWNER, SAM, SECRET, STRANGER, user};
use crate::home::{BASE, Home, until};

/// Names the numbers in what it answers, so that a reply shows which messages it is for.
const AGENT: &str = r#"
import json, pathlib, re, sys
request = json.load(sys.stdin)
with open("requests.jsonl", "a") as log:
    log.write(json.dumps(request) + "\n")
said = " ".join(message["text"] for message in request["new_messages"])
fixed = pathlib.Path("answer.json")
text = "是" + "和".join(re.findall("[0-9]+", said)) + "吗？"
print(fixed.read_text() if fixed.exists() else json.dumps({"action": "reply", "text": text}))
"#;

/// `more` goes at the top of the config.
pub fn unstarted(more: &str) -> (BotApi, Home) {
    let api = BotApi::start();
    let person = |id: &str, name: &str, user: i64| {
        format!(
            "[[people]]\nid = '{id}'\nname = '{name}'\ntelegram = {user}\nprofile = '朋友'\nrelationship = 'friend'\n"
        )
    };
    let agent = "agents.default = { kind = 'command', command = ['python3', '-S', 'agent.py'] }";
    let people = person("lin", "林小雨", LIN) + &person("sam", "Samuel", SAM);
    let home = Home::new(&format!("{BASE}{}{agent}\n{more}\n{people}", api.config()));
    home.write("agent.py", AGENT);
    api.install(&home);
    (api, home.with_variable("UNDERSTUDY_LOG", "trace"))
}

/// It has run once, so what comes is new.
pub fn started(more: &str) -> (BotApi, Home) {
    let (api, home) = unstarted(more);
    assert_eq!(home.once(), 0);
    (api, home)
}

pub fn asks(api: &BotApi, person: i64, number: u32) -> Value {
    api.says(person, &format!("第{number}件事有空聊吗"))
}

pub fn reply(person: i64, numbers: &str) -> (i64, String) {
    (person, format!("是{numbers}吗？"))
}

fn alerts(home: &Home) -> String {
    let store = understudy::internal::store::Store::open_to_read(&home.path("data")).unwrap();
    json!(understudy::internal::views::alerts::latest_alerts(&store, 100).unwrap()).to_string()
}

/// The author, kind and text of each message.
fn history(home: &Home, person: &str) -> Vec<String> {
    let lines = home.json(&["history", person]).1;
    let line =
        |line: &Value| ["author", "kind", "text"].map(|field| line[field].as_str().unwrap().to_owned()).join(" ");
    lines.iter().map(line).collect()
}

#[test]
#[ignore = "needs python3"]
fn listed_people_are_answered_once_in_the_owners_name_and_nobody_else_is_stored() {
    let (api, home) = unstarted("");
    api.writes(LIN, LIN, json!({"text": "第1件事", "date": Timestamp::now().as_second() - 60}));
    assert_eq!((home.once(), api.replies()), (0, vec![]));
    api.state().echoes = true;
    let asked = asks(&api, LIN, 2);
    api.update("business_message", asked);
    api.says(STRANGER, "陌生人的话");
    api.writes(LIN, LIN, json!({"text": "别人账号里的话", "business_connection_id": STRANGER.to_string()}));
    api.connects(STRANGER, true, true);
    assert_eq!((home.once(), home.once(), api.replies()), (0, 0, vec![reply(LIN, "2")]));
    assert_eq!(history(&home, "lin"), ["them text 第1件事", "them text 第2件事有空聊吗", "agent text 是2吗？"]);
    assert!(api.state().updates.is_empty() && home.steps("takeover").is_empty());
    assert!(!home.disk_holds("陌生人的话") && !home.disk_holds("别人账号") && !home.disk_holds(SECRET));
    assert_eq!(alerts(&home), "[]");
}

#[test]
#[ignore = "needs python3"]
fn edits_deletions_and_quotes_reach_the_agent() {
    let (api, home) = started("");
    let (first, second) = (asks(&api, LIN, 1), asks(&api, LIN, 2));
    api.edits(&first, json!({"text": "第3件事有空聊吗"}));
    api.deletes(&second);
    assert_eq!((home.once(), api.replies()), (0, vec![reply(LIN, "3")]));
    api.writes(LIN, LIN, json!({"text": "第4件呢", "reply_to_message": second}));
    api.writes(
        LIN,
        LIN,
        json!({"text": "第5件呢", "reply_to_message": first, "quote": {"text": "有空", "position": 4}}),
    );
    home.once();
    let request = home.requests().pop().unwrap();
    let quotes: Vec<&Value> = request["new_messages"].as_array().unwrap().iter().map(|new| &new["quote"]).collect();
    assert_eq!(quotes, ["第2件事有空聊吗", "有空"]);
}

#[test]
#[ignore = "needs python3"]
fn an_edit_that_is_told_twice_costs_one_draft() {
    let (api, home) = started("");
    home.configure("mode = \"auto\"", "mode = \"review\"");
    let message = asks(&api, LIN, 1);
    home.once();
    for _ in 0..2 {
        api.edits(&message, json!({"text": "第3件事有空聊吗"}));
        home.once();
        assert_eq!(home.requests().len(), 2);
    }
}

#[test]
#[ignore = "needs python3"]
fn the_owner_takes_over_and_an_automatic_message_does_not() {
    let (api, home) = started("");
    asks(&api, LIN, 1);
    api.writes(LIN, OWNER, json!({"text": "我不在", "is_from_offline": true}));
    api.writes(LIN, LIN, json!({"text": "第9条自动回复", "is_from_offline": true}));
    asks(&api, SAM, 2);
    api.writes(SAM, OWNER, json!({"text": "有空"}));
    home.once();
    assert_eq!((api.replies(), home.steps("takeover").len()), (vec![reply(LIN, "1")], 1));
}

#[test]
#[ignore = "needs python3"]
fn a_dead_poll_cannot_hide_a_takeover_from_a_send() {
    let (api, home) = started("");
    home.write("agent.py", format!("import os, time\nwhile not os.path.exists('go'): time.sleep(0.05)\n{AGENT}"));
    let _daemon = home.daemon();
    asks(&api, LIN, 1);
    until("the turn", || !home.steps("loaded").is_empty() && api.state().updates.is_empty());
    api.state().long_polls_are_deaf = true;
    api.writes(LIN, OWNER, json!({"text": "有空"}));
    std::thread::sleep(Duration::from_secs(5));
    home.write("go", "");
    until("the end of the turn", || !home.steps("closed").is_empty());
    assert_eq!((api.replies(), &home.steps("closed")[0]["outcome"]), (vec![], &json!("answered-by-owner")));
}

/// All that the channel hands over, with the cursors and the files stored as the engine would.
fn read_all(channel: &mut Telegram, view: &mut View) -> Vec<Message> {
    let mut messages: Vec<Message> = Vec::new();
    let is_awaited = |message: &Message| message.attachment == Some(Attachment::Awaited);
    until("the channel", || {
        let reading = channel.read(view);
        view.cursor = reading.cursor.or(view.cursor.take());
        for update in reading.updates {
            view.chats[0].cursor = update.cursor.or(view.chats[0].cursor.take());
            for new in update.messages {
                match messages.iter_mut().find(|old| old.key == new.key && is_awaited(old)) {
                    Some(old) => *old = new,
                    None => messages.push(new),
                }
            }
        }
        !reading.more && !messages.iter().any(is_awaited)
    });
    messages
}

#[test]
fn voice_and_pictures_are_downloaded_for_listed_chats_and_the_rest_is_described() {
    let (api, home) = unstarted("");
    let config = Config::load(&home.path("config.toml")).unwrap();
    let open = || Telegram::new(config.telegram.clone().unwrap(), Arc::new(SystemClock::default()));
    let address = config.parties[0].addresses[0].clone();
    let listed = Listed { address, ..Listed::default() };
    let mut view = View { chats: vec![listed], ..View::default() };
    read_all(&mut open(), &mut view);

    for (id, size) in [("small", 1), ("large", 2), ("second", 3), ("voice", 4), ("huge", (20 << 20) + 1), ("other", 5)]
    {
        api.state().files.insert(id.into(), vec![7; size]);
    }
    let size = |id: &str, width: u32| json!({"file_id": id, "file_unique_id": id, "width": width, "height": width});
    let sound = |id: &str| json!({"file_id": id, "file_unique_id": id, "duration": 2, "mime_type": "audio/ogg"});
    let file =
        |id: &str, mime: &str| json!({"file_id": id, "file_unique_id": id, "mime_type": mime, "file_name": "a.pdf"});
    let writes = |content| api.writes(LIN, LIN, content);
    writes(json!({"photo": [size("small", 90), size("large", 800)], "caption": "看这个", "media_group_id": "1"}));
    let uncaptioned = writes(json!({"photo": [size("second", 800)], "media_group_id": "1"}));
    writes(json!({"voice": sound("voice")}));
    writes(json!({"voice": sound("gone")}));
    writes(json!({"document": file("huge", "image/png")}));
    writes(json!({"document": file("other", "application/pdf")}));
    writes(json!({"venue": {"title": "老地方", "address": "湖边", "location": {"latitude": 1, "longitude": 2}}}));
    let runs = json!(["很", {"type": "bold", "text": "急"}]);
    writes(json!({"rich_message": {"blocks": [{"type": "paragraph", "text": runs}]}}));
    writes(json!({"message_auto_delete_timer_changed": {"message_auto_delete_time": 60}}));
    api.edits(&uncaptioned, json!({"caption": "还有这个"}));
    api.writes(STRANGER, STRANGER, json!({"voice": sound("other")}));
    api.befalls("file", Mishap::DroppedMidReply);

    let messages = read_all(&mut open(), &mut view);
    let outline = |message: &Message| {
        let bytes = match &message.attachment {
            Some(Attachment::Bytes { bytes, .. }) => Ok(bytes.len()),
            Some(Attachment::Unavailable(why)) => Err(*why),
            _ => Ok(0),
        };
        (message.kind, message.text.clone(), bytes)
    };
    let expected = [
        (Kind::Text, "看这个", Ok(0)),
        (Kind::Image, "", Ok(2)),
        (Kind::Image, "", Ok(3)),
        (Kind::Voice, "", Ok(4)),
        (Kind::Voice, "", Err(Unopened::Missing)),
        (Kind::Image, "", Err(Unopened::TooManyBytes)),
        (Kind::File, "a.pdf", Ok(0)),
        (Kind::Card, "老地方 湖边", Ok(0)),
        (Kind::Text, "很急", Ok(0)),
        (Kind::Notice, "", Ok(0)),
        (Kind::Text, "还有这个", Ok(0)),
    ];
    assert_eq!(
        messages.iter().map(outline).collect::<Vec<_>>(),
        expected.map(|(kind, text, bytes)| (kind, text.into(), bytes))
    );
    assert!(api.calls("getFile").iter().all(|call| call.arguments["file_id"] != "other"));

    // Nothing is confirmed before it is stored, and what waits can be seen while the store is out of order.
    let mut channel = open();
    asks(&api, LIN, 1);
    until("the message", || channel.read(&view).triggered);
    assert_eq!(channel.peek(&view).len(), 1);
    assert_eq!(read_all(&mut channel, &mut view).len(), 1);

    // After a quiet week, Telegram's numbers may start lower.
    let mut cursor: Value = serde_json::from_str(view.cursor.as_deref().unwrap()).unwrap();
    cursor["next"][1] = json!(Timestamp::now() - Duration::from_secs(7 * 24 * 3600));
    view.cursor = Some(cursor.to_string());
    drop(channel);
    api.state().last_update = 5;
    asks(&api, LIN, 2);
    assert_eq!(read_all(&mut open(), &mut view).len(), 1);
}

#[test]
#[ignore = "needs python3"]
fn a_picture_reaches_an_agent_that_may_see_it_and_one_too_large_is_left_to_the_owner() {
    let (api, home) = started("model_dir = 'none'");
    home.configure("kind = 'command'", "kind = 'command', vision = true, local = true");
    api.state().files.insert("red".into(), crate::attachments::png(64, 48));
    let photo =
        |size: u32| json!([{"file_id": "red", "file_unique_id": "red", "width": 64, "height": 48, "file_size": size}]);
    api.writes(LIN, LIN, json!({"photo": photo(200), "caption": "第1张好看吗"}));
    api.writes(SAM, SAM, json!({"photo": photo(21 << 20)}));
    home.once();
    let request = home.requests().into_iter().find(|request| request["person"]["id"] == "lin").unwrap();
    assert_eq!(request["new_messages"][1]["attachments"][0]["mime"], "image/jpeg");
    assert!(api.replies().contains(&reply(LIN, "1")) && api.calls("getFile").len() == 1);
    assert_eq!(home.json(&["questions"]).1.iter().map(|item| &item["person"]).collect::<Vec<_>>(), ["sam"]);
}

#[test]
#[ignore = "needs python3"]
fn a_download_that_hangs_holds_up_no_command_and_no_other_chat_and_outlasts_a_kill() {
    let (api, home) = started("model_dir = 'none'\nalerts.telegram = true");
    home.configure("kind = 'command'", "kind = 'command', vision = true, local = true");
    api.state().files.insert("red".into(), crate::attachments::png(64, 48));
    let photo = json!([{"file_id": "red", "file_unique_id": "red", "width": 64, "height": 48}]);
    let has_a_picture = |request: &Value| request["new_messages"][1]["attachments"][0]["mime"] == "image/jpeg";
    api.befalls("file", Mishap::Silence);
    let daemon = home.daemon();
    api.writes(LIN, LIN, json!({"photo": photo, "caption": "第1张好看吗"}));
    until("the download", || api.calls("file").len() == 1);
    api.writes(SAM, SAM, json!({"photo": photo, "caption": "第2张好看吗"}));
    until("the other reply", || home.steps("closed").len() == 1);
    api.tells_the_bot(OWNER, json!({"text": "pause"}));
    until("the pause", || home.status()["paused"] == true && api.state().updates.is_empty());
    assert_eq!((api.replies(), home.steps("unopened").len()), (vec![reply(SAM, "2")], 0));

    drop(daemon);
    home.json(&["resume"]);
    home.once();
    assert_eq!((api.replies(), api.calls("file").len()), (vec![reply(SAM, "2"), reply(LIN, "1")], 3));
    assert_eq!(home.requests().iter().map(has_a_picture).collect::<Vec<_>>(), [true, true]);
}

#[test]
#[ignore = "needs python3"]
fn a_wait_that_telegram_asks_for_is_kept_also_over_a_restart() {
    let (api, home) = started("");
    api.befalls("getUpdates", Mishap::Error(429, "Too Many Requests: retry after 1".into(), Some(1)));
    api.befalls("sendMessage", Mishap::Error(429, "Too Many Requests: retry after 4".into(), Some(4)));
    api.state().calls.clear();
    asks(&api, LIN, 1);
    let daemon = home.daemon();
    until("the refusal", || !home.steps("obstacle").is_empty());
    drop(daemon);
    let _daemon = home.daemon();
    until("the reply", || !api.replies().is_empty());
    let waited = |method| api.calls(method)[1].at - api.calls(method)[0].at;
    assert!(waited("getUpdates") >= Duration::from_secs(1) && waited("sendMessage") >= Duration::from_secs(4));
    assert_eq!(api.replies(), [reply(LIN, "1")]);
}

#[test]
#[ignore = "needs python3"]
fn a_send_with_no_answer_is_never_repeated_and_counts_as_sent_only_if_it_comes_back() {
    let (api, home) = started("");
    api.befalls("sendMessage", Mishap::Silence);
    asks(&api, LIN, 1);
    // It bounds healthy calls too, so it is short for this run alone.
    home.configure("api_key_file", "timeout = '4s', api_key_file");
    assert_eq!(home.once(), 3);
    home.configure("timeout = '4s', ", "");
    assert_eq!((home.once(), api.replies()), (3, vec![reply(LIN, "1")]));
    assert!(alerts(&home).contains("send-unknown") && home.steps("sent").is_empty());

    api.state().echoes = true;
    api.befalls("sendMessage", Mishap::Silence);
    asks(&api, SAM, 2);
    let daemon = home.daemon();
    until("the send", || api.replies().len() == 2);
    drop(daemon);
    home.once();
    assert_eq!((api.calls("sendMessage").len(), home.steps("sent").len()), (2, 1));
    assert_eq!(history(&home, "sam").last().unwrap(), "agent text 是2吗？");
}

#[test]
#[ignore = "needs python3"]
fn the_owner_is_told_why_telegram_takes_no_reply() {
    let (api, home) = started("");
    asks(&api, LIN, 1);
    api.state().last_incoming.insert(LIN, 0);
    assert_eq!((home.once(), api.calls("sendMessage").len()), (3, 1));
    assert!(alerts(&home).contains("within 24 hours of their last message"), "{}", alerts(&home));

    api.connects(OWNER, true, false);
    asks(&api, SAM, 2);
    assert_eq!((home.once(), api.calls("sendMessage").len()), (3, 1));
    assert!(home.steps("blocked")[1]["why"].as_str().unwrap().contains("may not reply"));
    api.connects(OWNER, false, false);
    home.once();
    assert_eq!(home.channel()["condition"], "disconnected");

    // The update that tells of the new rights has expired, which the owner hears of too.
    api.connects(OWNER, true, true);
    api.state().updates.clear();
    asks(&api, SAM, 3);
    home.once();
    assert_eq!(api.replies(), [reply(SAM, "3")]);
    assert!(alerts(&home).contains("messages may have been missed"));

    home.configure("min_gap", "max_length = 9000, min_gap");
    home.write("answer.json", json!({"action": "reply", "text": "山水很好看。".repeat(700)}).to_string());
    asks(&api, SAM, 4);
    home.once();
    assert!(alerts(&home).contains("4,096 characters") && api.replies().len() == 1, "{}", alerts(&home));
}

#[test]
fn conflicts_and_bad_tokens_are_named_and_the_token_never_is() {
    let (api, home) = started("");
    let detail = || {
        let output = home.run(&["run", "--once"]);
        assert!(!format!("{output:?}").contains(SECRET));
        home.channel()["detail"].as_str().unwrap().to_owned()
    };
    api.befalls("getUpdates", Mishap::Error(409, "Conflict: terminated by other getUpdates request".into(), None));
    assert!(detail().starts_with("another program polls"));
    api.befalls("getUpdates", Mishap::Error(403, format!("no access to /bot7000:{SECRET}/getUpdates"), None));
    assert!(detail().contains("no access to /bot7000:…"));
    api.state().has_webhook = true;
    assert!(detail().contains("has a webhook"));
    api.state().has_webhook = false;
    assert_eq!(detail(), "");
    (0..4).for_each(|_| api.befalls("getUpdates", Mishap::DroppedUnread));
    assert!(detail().contains("broke off"));
    home.write("token", format!("7000:{SECRET}x"));
    assert!(detail().contains("does not accept the bot's token"));
    home.write("token", format!("{SECRET}/../x"));
    assert!(detail().contains("not a bot's token"));
    assert!(!home.disk_holds(SECRET));
}

#[test]
#[ignore = "needs python3"]
fn doctor_and_suggestions_take_no_update_and_leave_a_running_poll_alone() {
    let (api, home) = unstarted("");
    let check = |name: &str| {
        let found = home.json(&["doctor"]).1.into_iter().find(|check| check["check"] == name).unwrap();
        format!("{} {}", found["condition"].as_str().unwrap(), found["detail"].as_str().unwrap())
    };
    api.tells_the_bot(STRANGER, json!({"text": "/start"}));
    assert!(check("telegram account").starts_with(&format!("degraded the bot has heard from user {STRANGER}")));
    asks(&api, LIN, 1);
    api.says(5_000_000_004, "在吗");
    api.writes(5_000_000_005, 5_000_000_005, json!({"text": "在吗", "business_connection_id": STRANGER.to_string()}));
    let suggested = || -> Vec<Value> { home.json(&["people", "suggest"]).1 };
    assert_eq!(check("telegram bot"), "ok the token is that of @stand_in_bot");
    assert_eq!(check("telegram account"), "ok the bot is connected to your account, and may reply");
    let [entry] = &suggested()[..] else { panic!("{:?}", suggested()) };
    let pasted = format!("{}\n{}", home.read("config.toml"), entry["entry"].as_str().unwrap());
    let person = Config::parse(pasted.as_bytes(), &home.path("")).unwrap().parties.pop().unwrap();
    assert_eq!((person.name.as_str(), person.addresses[0].handle.as_str()), ("User \"4\"", "5000000004"));
    assert_eq!(api.state().updates.len(), 4);

    let _daemon = home.daemon();
    until("a long poll", || api.calls("getUpdates").last().unwrap().arguments["timeout"] != 0);
    api.state().calls.clear();
    assert!(check("telegram account").starts_with("ok") && suggested().len() == 1);
    assert!(api.calls("getUpdates").iter().all(|call| call.arguments["offset"].is_i64()));
    assert_eq!(home.channel()["condition"], "ok");
}

#[test]
fn a_config_is_refused_with_its_cause_and_a_bridge_may_keep_the_name() {
    let parse = |text: &str| {
        Config::parse(format!("identity = {{ owner = 'a', agent = 'b' }}\n{text}").as_bytes(), Path::new("/"))
    };
    let table = "telegram.owner = 1\ntelegram.api_key_env = 'TOKEN'\n";
    for (text, cause) in [
        ("telegram.owner = 1".to_owned(), "needs the bot's token"),
        (format!("telegram = {{ owner = 1, api_key_env = '7:{SECRET}' }}"), "does not belong in the config"),
        (format!("telegram = {{ owner = 1, api_key_file = '7:{SECRET}' }}"), "does not belong in the config"),
        (format!("{table}telegram.url = 'http://example.com'"), "must start with https://"),
        (format!("{table}telegram.url = 'https://example.com'"), "allow_remote"),
        (format!("{table}people = [{{ id = 'a', telegram = '@lin' }}]"), "by numeric id"),
        (format!("{table}people = [{{ id = 'a', telegram = '+15555550100' }}]"), "by numeric id"),
        (format!("{table}people = [{{ id = 'a', telegram = [2, +15555550100] }}]"), "line 4: a Telegram user is"),
        (format!("{table}people = [{{ id = 'a', telegram = 8613800000000 }}]"), "by numeric id"),
        (table.replace("= 1", "= +15555550100"), "by numeric id"),
        (format!("{table}telegram.token = '7:{SECRET}'"), "here is `api_key_file`"),
        (format!("{table}people = [{{ id = 'a', telegram = 1 }}]"), "is you"),
        (
            format!("{table}people = [{{ id = 'a', telegram = 2 }}, {{ id = 'b', telegram = ['02'] }}]"),
            "listed for both",
        ),
        (format!("{table}groups = [{{ id = 'a', telegram = 2 }}]"), "only in private chats"),
        (format!("{table}bridges.telegram.command = 'x'"), "a bridge has that name"),
        ("people = [{ id = 'a', telegram = 2 }]".to_owned(), "there is no [telegram]"),
        ("alerts.telegram = true".to_owned(), "needs [telegram]"),
    ] {
        let error = format!("{:#}", parse(&text).unwrap_err());
        assert!(error.contains(cause) && !error.contains(SECRET), "{text}: {error}");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_bridge_named_telegram_still_answers() {
    let home = crate::bridge::bridged(crate::home::COMMAND_AGENT);
    home.write("config.toml", home.read("config.toml").replace("bridges.files", "bridges.telegram"));
    home.once();
    crate::bridge::says(&home, 1, "周六有空吗");
    assert_eq!((home.once(), crate::bridge::outbox(&home)), (0, vec!["reply 1".to_owned()]));
}

#[test]
#[ignore = "needs python3"]
fn an_update_that_cannot_be_read_is_reported_and_holds_up_no_other() {
    let (api, home) = started("");
    api.update("business_message", json!({"message_id": "ill-formed", "from": user(LIN)}));
    (0..150).for_each(|_| drop(api.says(STRANGER, "在吗")));
    asks(&api, LIN, 1);
    home.once();
    assert!(api.replies() == [reply(LIN, "1")] && alerts(&home).contains("may have been missed"));
}

#[test]
#[ignore = "needs python3"]
fn a_missing_or_wrong_owner_is_told_with_the_right_id() {
    let (api, home) = started("");
    let right = home.read("config.toml");
    let set_owner = |line: &str| home.write("config.toml", right.replace(&format!("owner = {OWNER},"), line));
    let doctor = || json!(home.json(&["doctor"]).1).to_string();
    set_owner("");
    assert!(doctor().contains("telegram.owner is not set"));
    asks(&api, LIN, 1);
    home.once();
    assert_eq!((home.channel()["condition"].take(), api.state().updates.len()), (json!("failing"), 1));
    assert!(doctor().contains(&format!("heard from user {OWNER}")));
    set_owner(&format!("owner = {BOT},"));
    assert!(doctor().contains("is the bot's id"));

    set_owner("owner = 1,");
    for _ in 0..2 {
        home.once();
        assert_eq!(home.channel()["condition"], "degraded");
    }
    assert!(alerts(&home).contains(&format!("write to user {OWNER}")), "{}", alerts(&home));

    assert!(api.state().updates.is_empty() && doctor().contains(&format!("write to user {OWNER}")), "{}", doctor());

    home.write("config.toml", &right);
    assert!(!doctor().contains("write to user"));
    asks(&api, LIN, 2);
    home.once();
    api.writes(LIN, LIN, json!({"text": "在吗", "business_connection_id": STRANGER.to_string()}));
    home.once();
    assert_eq!((home.channel()["condition"].take(), api.replies()), (json!("ok"), vec![reply(LIN, "2")]));
    assert!(!String::from_utf8_lossy(&home.run(&["people", "suggest"]).stdout).contains("WeChat"));
}
