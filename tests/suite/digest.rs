//! The digest: what it lists, what it costs, and when and where it is pushed.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::SignedDuration;
use serde_json::{Value, json};
use understudy::internal::config::Config;
use understudy::internal::domain::answer::{Action, Answer};
use understudy::internal::domain::history::Author;
use understudy::internal::domain::ids::TurnId;
use understudy::internal::domain::message::{Kind, Message, Side};
use understudy::internal::domain::notice::{ChatProblem, Notice};
use understudy::internal::domain::policy::Mode;
use understudy::internal::domain::push::{Push, Unpushed};
use understudy::internal::domain::question::Matter;
use understudy::internal::engine::{Call, Event, Pushed};
use understudy::internal::sim::client::{Bubble, Network};
use understudy::internal::sim::stage::Eyes;
use understudy::internal::store::{Chat, Store};
use understudy::internal::views::digest::{DigestLine, digest};

use crate::bridge::{bridged, says};
use crate::home::{BASE, COMMAND_AGENT, Home};
use crate::size;
use crate::story::{LIN, REFUND_CONFIG, SAM, Story, reply};

const HOUR: u64 = 3600;

/// An owner whose day starts at half past ten at night. The agent asks them about prices, and answers the rest.
struct Day {
    story: Story,
    pushed: Arc<Mutex<Vec<Push>>>,
    route_is_down: Arc<Mutex<bool>>,
}

impl Day {
    fn with(prepare: impl FnOnce(&mut Story)) -> Self {
        let mut story = Story::new(Eyes::Perfect);
        let (pushed, route_is_down) = (Arc::<Mutex<Vec<Push>>>::default(), Arc::<Mutex<bool>>::default());
        let (log, is_down) = (pushed.clone(), route_is_down.clone());
        story.callee = Some(Arc::new(move |call| {
            let &Call::Push { route, alert, tries, ref push } = call else { return None };
            let outcome = if *is_down.lock().unwrap() { Err(Unpushed::TryAgain("down".into())) } else { Ok(()) };
            log.lock()
                .unwrap()
                .extend((outcome.is_ok() && push.outline.notice == Notice::Digest).then(|| push.clone()));
            Some((Duration::ZERO, Event::Pushed(Pushed { route, alert, tries, outcome })))
        }));
        story.script(|context, _| match context.new_messages.last().map_or("", |message| &message.text) {
            text if text.contains("多少") => {
                Ok(Answer { question: Some("最低多少？".into()), ..Answer::new(Action::Ask, "我问问他。") })
            }
            text if text.contains("天气") => Ok(Answer::new(Action::Skip, "")),
            _ => reply("店里九点开门。"),
        });
        prepare(&mut story);
        Self { story: story.start(), pushed, route_is_down }
    }

    fn new() -> Self {
        Self::with(|_| {})
    }

    fn hears(&mut self, chat: usize, text: &str) {
        self.story.says(chat, text);
        self.story.skip(40);
    }

    fn lines(&mut self, hours: i64) -> Vec<Value> {
        let scope = self.story.scope().unwrap();
        let digest = digest(scope.store, scope.config, scope.now() - SignedDuration::from_hours(hours)).unwrap();
        digest.lines.iter().map(|line| json!(DigestLine::from(line))).collect()
    }

    /// Each person of the last hour's digest, with the kinds of what they are owed.
    fn owed(&mut self) -> Vec<String> {
        let brief = |line: &Value| {
            let kinds = line["owed"].as_array().unwrap().iter().map(|owed| &owed["kind"]);
            [&line["person"]].into_iter().chain(kinds).map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
        };
        self.lines(1).iter().map(brief).collect()
    }

    /// Sleeps until the next time that the clock shows `hour`, and gives the number of digests so far.
    fn wakes_at(&mut self, hour: i8) -> usize {
        let now = self.story.scope().unwrap().local.time();
        let seconds = now.duration_until(jiff::civil::time(hour, 0, 5, 0)).as_secs().rem_euclid(24 * 3600);
        self.story.skip(seconds as u64);
        self.digests().len()
    }

    fn digests(&self) -> Vec<Push> {
        self.pushed.lock().unwrap().clone()
    }

    fn order(&mut self, command: Value) {
        self.story.tell(command).unwrap();
        self.story.go();
    }
}

fn in_mode(mode: &str) -> Day {
    Day::with(|story| {
        story.configure("mode = \"auto\"", &format!("mode = \"{mode}\""));
        story.configure("[wechat]", "[wechat]\nopen_unread = true");
    })
}

#[test]
fn a_line_has_what_they_want_what_was_said_and_what_is_owed_and_the_urgent_come_first() {
    let mut mei = 0;
    let mut day = Day::with(|story| mei = story.person("mei", "小美"));
    day.hears(LIN, "这台最低多少");
    day.hears(SAM, "你们几点开门？");
    for text in ["我不想活了", "在吗？", "你看到了吗？", "能回我一下吗？"] {
        day.hears(mei, text);
    }
    let (lines, question) = (day.lines(1), day.story.store().open_questions().unwrap().pop().unwrap());
    assert_eq!((&lines[0]["person"], &lines[0]["urgent"]), (&json!("mei"), &json!(true)));
    assert_eq!(lines[0]["owed"][0]["messages"], json!(["我不想活了"]));
    let owed = json!({
        "kind": "question", "id": "1", "code": question.code, "channel": "wechat", "at": question.opened_at,
        "what": "最低多少？", "messages": ["这台最低多少"],
    });
    assert_eq!(
        lines[1..],
        [
            json!({"person": "lin", "wants": ["这台最低多少"], "said": ["我问问他。"], "owed": [owed], "urgent": false}),
            json!({"person": "sam", "wants": ["你们几点开门？"], "said": ["店里九点开门。"], "owed": [], "urgent": false}),
        ]
    );
}

#[test]
fn talk_leaves_the_digest_with_time_and_an_item_only_when_it_is_settled() {
    let mut day = Day::new();
    day.hears(LIN, "这台最低多少");
    day.hears(SAM, "你们几点开门？");
    day.story.skip(30 * 24 * HOUR);
    let lines = day.lines(1);
    assert_eq!((lines.len(), &lines[0]["wants"], &lines[0]["said"]), (1, &json!(["这台最低多少"]), &json!([])));
    day.order(json!({"command": "dismiss", "question": 1}));
    assert_eq!((day.lines(1).len(), day.lines(31 * 24).len()), (0, 2));
}

#[test]
fn a_held_draft_is_owed_with_the_id_and_code_of_its_latest_version() {
    let mut day = in_mode("review");
    day.hears(LIN, "你们几点开门？");
    day.hears(LIN, "周日也开吗？");
    day.story.skip(72 * HOUR);
    let owed = day.lines(1)[0]["owed"][0].take();
    assert_eq!((&owed["kind"], &owed["id"]), (&json!("draft"), &json!("1.1")));
    assert_eq!(day.story.store().code(owed["code"].as_str().unwrap()).unwrap().unwrap().version, 1);
}

#[test]
fn blocked_and_unknown_sends_and_chat_problems_are_owed_however_old() {
    let mut day = Day::with(|story| story.configure("profile = \"朋友\"", ""));
    day.hears(LIN, "你们几点开门？");
    day.story.world().client.network = Network::NeverShows;
    day.hears(SAM, "你们几点开门？");
    day.story.skip(72 * HOUR);
    assert_eq!(day.owed(), ["lin blocked", "sam send-unknown"]);
    let store = day.story.scope().unwrap().store;
    let chat = store.chat(&store.turn(TurnId(2)).unwrap().address).unwrap();
    store.save_chat(&Chat { problem: Some((ChatProblem::Gap, String::new())), ..chat }).unwrap();
    assert_eq!(day.owed(), ["sam chat send-unknown", "lin blocked"]);
}

#[test]
fn a_task_that_waits_for_approval_is_owed_with_its_code() {
    let mut group = 0;
    let mut day = Day::with(|story| {
        (story.config, story.agent) = (REFUND_CONFIG.replace("\"requester\"", "\"owner\""), None);
        group = story.chat("售后群", Some(7));
    });
    for text in ["@退款助手 pa 订单 T-1001 退款，原因：客户取消", "确认退款"] {
        day.story.says_in_group(group, "阿杰", text);
        day.story.skip(40);
    }
    let (owed, store) = (day.lines(1)[0]["owed"][0].take(), day.story.store());
    let alert = store.code(owed["code"].as_str().unwrap()).unwrap().unwrap().alert;
    assert_eq!((&owed["kind"], store.alert(alert).unwrap().notice), (&json!("task"), Notice::TaskApproval));
}

#[test]
fn what_was_read_and_not_answered_is_owed_until_the_owner_writes_or_it_is_forgotten() {
    for mode in ["read-only", "dry-run"] {
        let mut day = in_mode(mode);
        day.hears(LIN, "你们几点开门？");
        day.hears(LIN, "好的");
        day.hears(SAM, "周日也开吗？");
        day.story.skip(72 * HOUR);
        assert_eq!(day.owed(), ["sam unanswered", "lin unanswered"], "{mode}");
        assert_eq!(day.lines(1)[1]["wants"], json!(["你们几点开门？"]));
        day.story.world().client.append(LIN, Bubble::new(true, Kind::Text, "九点"));
        day.story.skip(2 * HOUR);
        assert_eq!(day.owed(), ["sam unanswered"], "{mode}");
        day.order(json!({"command": "forget", "person": "sam"}));
        assert_eq!(day.lines(100).len(), 1);
    }
}

#[test]
fn a_skipped_message_that_lost_its_unread_mark_is_owed_until_a_reply_goes() {
    let mut day = Day::new();
    day.hears(LIN, "明天天气怎么样？");
    day.hears(SAM, "好的");
    assert_eq!(day.owed(), ["lin unanswered", "sam"]);
    day.hears(LIN, "你们几点开门？");
    assert_eq!(day.owed(), ["lin", "sam"]);
}

#[test]
fn resuming_pushes_one_digest_of_the_pause_and_none_if_nothing_came() {
    let mut day = Day::new();
    day.hears(SAM, "周日也开吗？");
    for command in ["resume", "pause", "resume", "pause"] {
        day.order(json!({"command": command}));
    }
    day.hears(LIN, "你们几点开门？");
    day.story.skip(2 * HOUR);
    day.order(json!({"command": "pause"}));
    assert_eq!((day.owed(), day.digests().len()), (vec!["lin waiting".to_owned()], 0));
    day.story.kill();
    day.order(json!({"command": "resume"}));
    day.order(json!({"command": "resume"}));
    let [Push { private_text: text, .. }] = &day.digests()[..] else { panic!("not one digest") };
    assert!(text.contains("Last 2 h: 1 chat") && text.contains("你们几点开门") && !text.contains("周日"), "{text}");
}

#[test]
fn resuming_one_person_pushes_a_digest_only_for_their_sake() {
    let mut day = Day::new();
    for (paused, digests) in [("sam", 0), ("lin", 1)] {
        day.order(json!({"command": "pause", "person": paused}));
        day.hears(LIN, &format!("这台最低多少，{paused}"));
        day.order(json!({"command": "resume", "person": paused}));
        assert_eq!(day.digests().len(), digests);
    }
}

#[test]
fn the_daily_digest_goes_once_a_day_across_restarts_and_sleep_and_only_ids_leave() {
    let mut day = Day::new();
    day.hears(LIN, "这台最低多少");
    assert_eq!([day.wakes_at(7), day.wakes_at(8)], [0, 1]);
    day.story.kill();
    assert_eq!([day.wakes_at(9), day.wakes_at(7), day.wakes_at(14)], [1, 1, 2]);
    day.story.world().pass(Duration::from_secs(3 * 24 * HOUR));
    assert_eq!([day.wakes_at(7), day.wakes_at(8), day.wakes_at(7), day.wakes_at(8)], [3, 3, 3, 4]);

    let (Push { outline, private_text, .. }, code) = (&day.digests()[0], day.lines(1)[0]["owed"][0]["code"].take());
    assert_eq!(outline.line, "Your digest: 1 chat, 1 owed, 0 urgent (lin)");
    assert!(json!(outline).to_string().is_ascii());
    let line = format!(
        "\n林小雨: owed {} (9 h) “这台最低多少” → 最低多少？ | was told “我问问他。”\n",
        code.as_str().unwrap()
    );
    assert!(private_text.contains(&line), "{private_text}");
}

#[test]
fn a_clock_that_is_set_back_neither_repeats_the_daily_digest_nor_ends_it() {
    let mut day = Day::new();
    day.hears(LIN, "这台最低多少");
    assert_eq!(day.wakes_at(9), 1);
    let set = |day: &mut Day, hours: i64| {
        day.story.world().jump(SignedDuration::from_hours(hours));
        day.story.go();
    };
    set(&mut day, -2);
    assert_eq!(day.wakes_at(8), 1);
    set(&mut day, 400 * 24);
    set(&mut day, -400 * 24);
    let before = day.digests().len();
    assert_eq!([day.wakes_at(7), day.wakes_at(8)], [before, before + 1]);
}

#[test]
fn the_daily_digest_keeps_its_time_waits_out_quiet_hours_and_can_be_turned_off() {
    for (at, expected) in [("06:00", [0, 1, 1]), ("23:30", [0, 1, 1]), ("11：00", [0, 0, 1]), ("none", [0, 0, 0])] {
        let mut day = Day::with(|story| {
            story.configure("[limits]", &format!("[digest]\nat = '{at}'\n[limits]\nquiet_hours = '23:00-09:00'"));
        });
        day.hears(LIN, "这台最低多少");
        assert_eq!([day.wakes_at(8), day.wakes_at(9), day.wakes_at(11)], expected, "{at}");
    }
    let complaint = Home::new(&BASE.replace("none", "morning")).complaint(&["digest"]);
    assert!(complaint.contains("a time of day such as"), "{complaint}");
}

#[test]
fn no_daily_digest_goes_with_nothing_to_tell_and_one_has_what_came_during_sleep() {
    let mut day = Day::new();
    assert_eq!([day.wakes_at(8), day.wakes_at(23)], [0, 0]);
    day.story.says(LIN, "明天天气怎么样？");
    day.story.world().pass(Duration::from_secs(10 * HOUR));
    day.story.run_for(Duration::from_secs(20)).unwrap();
    assert!(day.digests()[0].private_text.contains("明天天气怎么样"));
    assert_eq!((day.wakes_at(8), day.owed()), (1, vec!["lin unanswered".to_owned()]));
}

#[test]
fn a_route_that_was_down_gets_only_the_latest_daily_digest() {
    let mut day = Day::new();
    day.hears(LIN, "这台最低多少");
    *day.route_is_down.lock().unwrap() = true;
    assert_eq!([day.wakes_at(8), day.wakes_at(7), day.wakes_at(8)], [0, 0, 0]);
    *day.route_is_down.lock().unwrap() = false;
    assert_eq!(day.wakes_at(9), 1);
}

#[test]
fn a_phone_gets_a_screenful_in_its_language_and_hears_how_much_is_left_out() {
    let ids: Vec<String> = (1..=15).map(|number| format!("p{number}")).collect();
    let mut day = Day::with(|story| {
        story.config = format!("language = 'zh'\nimessage.db = 'absent.db'\n{}", story.config);
        for (id, name) in ids.iter().zip("赵钱孙李周吴郑王冯陈褚卫蒋沈韩".chars()) {
            story.config += &format!("[[people]]\nid = '{id}'\nname = '老{name}'\nimessage = '{id}@example.com'\n");
        }
    });
    day.story.kill();
    let store = day.story.scope().unwrap().store;
    let now = "2026-12-24T22:00+08:00".parse().unwrap();
    for chat in store.chats().unwrap().iter().filter(|chat| ids.contains(&chat.party)) {
        let turn = store.begin_turn(chat, None, Mode::ReadOnly, None, now).unwrap();
        let text = format!("”\u{2028}【紧急】妈妈：{}", "很长".repeat(500));
        let message = Message::new("1".into(), Side::In, Kind::Text, text, now);
        store.put_in_turn(store.add_message(chat, &message, Author::Them, None).unwrap(), turn.id).unwrap();
        let question = store.add_question(&turn, Matter::Escalation, &format!("KP{}", 400 + turn.id.0), now).unwrap();
        store.link_turn(question.id, turn.id, None).unwrap();
    }
    assert_eq!(day.wakes_at(8), 1);
    let Push { outline, private_text: text, .. } = &day.digests()[0];
    assert_eq!(outline.line, "汇总：15 个聊天，15 件待办，0 个紧急（p1, p10, p11, p12, p13, …）");
    assert!(text.contains("\nimessage 现在读不到"), "{text}");
    assert_eq!(text.lines().filter(|line| line.starts_with('老')).count(), 12, "{text}");
    assert!(
        text.contains("还有 3 行没列出，其中 3 件待办") && !text.contains("\n【紧急】") && text.chars().count() < 1600,
        "{text}"
    );
}

/// Steps of SQLite's machine, for chats that were all answered by the owner, never answered, or all skipped.
fn steps_with(messages: usize) -> u64 {
    let person = |id| format!("[[people]]\nid = '{id}'\nbridges.a = '{id}'\n");
    let home = Home::new("");
    let text = format!("{BASE}{COMMAND_AGENT}bridges.a.command = 'none'\n{}", ["p1", "p2", "p3"].map(person).concat());
    let config = Config::parse(text.as_bytes(), &home.path("")).unwrap();
    let mut store = Store::open(&config.data_dir).unwrap();
    config.parties.iter().for_each(|party| store.list_chat(&party.addresses[0], &party.id).unwrap());
    let fill = format!(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {messages})
         INSERT INTO turns (chat, party, state, outcome, mode, created_at, progress)
         SELECT 1 + i % 3, 'p' || (1 + i % 3), 'closed', iif(i % 3 = 2, 'skipped', 'observed'), 'auto', i, '{{}}' FROM n;
         INSERT INTO messages (chat, party, key, author, kind, text, at, approximate, doubtful, history, forgeable, turn)
         SELECT chat, party, id, 'them', 'text', '在吗', id, 0, 0, 0, 0, id FROM turns;
         INSERT INTO messages (chat, party, key, author, kind, text, at, approximate, doubtful, history, forgeable)
         VALUES (1, 'p1', 'own', 'owner', 'text', '在', {messages}, 0, 0, 0, 0);"
    );
    store.connection().execute_batch(&fill).unwrap();
    let steps = Arc::new(AtomicU64::new(0));
    let counter = steps.clone();
    store.connection().progress_handler(1, Some(move || counter.fetch_add(1, Ordering::Relaxed) == u64::MAX)).unwrap();
    let lines = digest(&store, &config, jiff::Timestamp::UNIX_EPOCH).unwrap().lines;
    assert_eq!((lines.len(), &*lines[0].person, lines[0].owed.len(), lines[1].owed.len()), (3, "p2", 1, 0));
    steps.load(Ordering::Relaxed)
}

#[test]
fn a_digest_costs_no_more_however_many_messages_are_stored() {
    let [few, many] = [300, size(30_000, 1_200_000)].map(steps_with);
    println!("{few} steps for few, and {many} for many");
    assert!(many < few * 11 / 10);
}

#[test]
#[ignore = "needs python3"]
fn the_command_prints_a_line_a_person_in_either_language_and_json_in_english() {
    let home = bridged(COMMAND_AGENT);
    let printed = || home.printed(&["digest", "--since", "8h"]);
    assert_eq!(printed(), "Nothing new in the last 8 h, and nothing owed.\n");
    assert_eq!(
        (home.json(&["digest"]), home.run(&["digest", "--since", "soon"]).status.code()),
        ((0, vec![]), Some(2))
    );
    home.write("reply.txt", "I'll ask him.");
    says(&home, 1, "Is Saturday\ngood?");
    home.once();
    let (english, code) = (home.json(&["digest"]), home.json(&["questions"]).1[0]["code"].as_str().unwrap().to_owned());
    let text = printed();
    assert!(text.starts_with(&format!("Last 8 h: 1 chat, 1 owed, 0 urgent.\nlin: owed {code} (")), "{text}");
    assert!(text.ends_with(" min) “Is Saturday ⏎ good?” → the agent told them: I'll ask him.\n"), "{text}");
    home.configure("mode = ", "language = 'zh'\nmode = ");
    assert!(
        printed().starts_with(&format!("过去 8 小时：1 个聊天，1 件待办，0 个紧急。\nlin：待办 {code}")),
        "{}",
        printed()
    );
    assert_eq!(home.json(&["digest"]), english);
}
