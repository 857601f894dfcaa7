//! Facts and the summary, in chats that the owner answers alone.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use understudy::internal::domain::answer::{Answer, Failure};
use understudy::internal::domain::context::Context;
use understudy::internal::domain::message::Kind;
use understudy::internal::engine::{Call, CaughtUp, Command, Event};
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::system::clock::Clock;

use crate::answers::{model, story_with};
use crate::server::{completion, serve};
use crate::story::{LIN, REPLIES, Story};

const MOVED: &str = "我搬到苏州啦，新号 13912345678";
const WILLING: &str = "kind = \"command\", command = \"x\", catch_up = true";

/// Notes the first new message as a fact and as the summary, and has a reply ready.
fn noted(context: &Context, count: usize) -> Result<Answer, Failure> {
    let said = &context.new_messages[0];
    let (text, facts) = (REPLIES[count % REPLIES.len()], json!([{"text": said.text, "message": said.id}]));
    Ok(serde_json::from_value(json!({"action": "reply", "text": text, "summary": said.text, "facts": facts})).unwrap())
}

fn story(agent: &str, mode: &str) -> Story {
    let mut story = Story::new(Eyes::Perfect);
    story.configure("kind = \"rules\", rules = [{ action = \"skip\" }]", agent);
    story.configure("mode = \"auto\"", &format!("mode = \"{mode}\""));
    story.script(noted);
    story.start()
}

impl Story {
    fn owner_answers(&mut self, chat: usize, said: &str, answer: &str) {
        self.says(chat, said);
        self.world().client.append(chat, Bubble::new(true, Kind::Text, answer));
        self.go();
    }

    fn known_of_lin(&self) -> (Option<String>, Vec<String>) {
        let facts = self.store().facts("lin").unwrap().into_iter().map(|fact| fact.text);
        (self.store().current_summary("lin").unwrap(), facts.collect())
    }
}

#[test]
fn a_model_reads_the_chat_once_the_owner_has_left_it_and_nothing_is_sent() {
    let notes = json!({"action": "reply", "text": "不该发出", "summary": "她搬到了苏州",
        "facts": [{"text": "电话是[PHONE_1]", "message": 5}, {"text": "老周说的", "message": 6}]});
    let server = serve(vec![completion(notes.to_string(), "stop"); 2]);
    let mut story = story_with(&model("openai", &server));
    story.owner_answers(LIN, MOVED, "恭喜");
    story.skip(14 * 60);
    assert!(server.bodies().is_empty());
    [120, 7200].into_iter().for_each(|seconds| story.skip(seconds));
    let [body] = &server.bodies()[..] else { panic!("{:?}", server.bodies()) };
    let (prompt, data) = (body["messages"][0]["content"].to_string(), body["messages"][1]["content"].to_string());
    assert!(
        prompt.contains("nothing that you write is sent") && data.contains("新号 [PHONE_1]") && data.contains("恭喜")
    );
    assert_eq!(story.known_of_lin(), (Some("她搬到了苏州".into()), vec!["电话是13912345678".into()]));
    assert_eq!((story.recipients(), story.alerts()), (vec![], vec![]));
}

#[test]
fn no_agent_is_asked_that_does_not_expect_it_or_may_not_have_the_chat() {
    let pause = |story: &mut Story| drop(story.order(Command::Pause { person: Some("lin".into()) }).unwrap());
    let forget = |story: &mut Story| drop(story.order(Command::Forget { person: "lin".into() }).unwrap());
    type Then = fn(&mut Story);
    let cases: [(&str, &str, Then, usize); 8] = [
        (WILLING, "review", |_| {}, 1),
        ("kind = \"command\", command = \"x\"", "auto", |_| {}, 0),
        ("kind = \"openai\", url = \"http://127.0.0.1\", model = \"m\", catch_up = false", "auto", |_| {}, 0),
        ("kind = \"external\"", "auto", |_| {}, 0),
        (WILLING, "dry-run", |_| {}, 0),
        (WILLING, "auto", |story| story.configure("mode = \"auto\"", "mode = \"read-only\""), 0),
        (WILLING, "auto", pause, 0),
        (WILLING, "auto", forget, 0),
    ];
    for (number, (agent, mode, then, asked)) in cases.into_iter().enumerate() {
        let mut story = story(agent, mode);
        story.owner_answers(LIN, MOVED, "恭喜");
        then(&mut story);
        story.skip(3600);
        assert_eq!((story.asked().len(), story.recipients()), (asked, vec![]), "{number}");
        assert!(story.asked().iter().all(|context| context.catch_up));
    }
}

#[test]
fn a_group_is_not_read() {
    let mut story = Story::new(Eyes::Perfect);
    story.configure("kind = \"rules\", rules = [{ action = \"skip\" }]", WILLING);
    let group = story.group("team", "售后群");
    let mut story = story.start();
    story.says_in_group(group, "阿杰", "今天真热");
    story.world().client.append(group, Bubble::new(true, Kind::Text, "是啊"));
    [60, 3600].into_iter().for_each(|seconds| story.skip(seconds));
    assert!(story.disk_holds("是啊") && story.asked().is_empty());
}

#[test]
fn with_any_agent_the_summary_shows_what_the_owner_has_answered_since() {
    let mut story = story("kind = \"command\", command = \"x\"", "auto");
    story.says(LIN, "周六有空吗");
    story.go();
    story.skip(60);
    story.owner_answers(LIN, "我搬到苏州啦", "恭喜");
    let expected = "周六有空吗\nthem: 我搬到苏州啦 / owner: 恭喜";
    assert_eq!(story.known_of_lin().0.unwrap(), expected);
    story.skip(3600);
    story.says(LIN, "那周日呢");
    story.go();
    assert_eq!(story.asked()[1].summary, format!("{expected} / them: 那周日呢"));
    assert_eq!(story.known_of_lin().0.unwrap(), "那周日呢");
}

#[test]
fn the_facts_of_a_draft_that_the_owner_overtook_are_kept() {
    let mut story = story("kind = \"command\", command = \"x\"", "review");
    story.says(LIN, "我搬到苏州啦");
    story.go();
    assert!(story.known_of_lin().1.is_empty());
    story.world().client.append(LIN, Bubble::new(true, Kind::Text, "恭喜"));
    story.skip(3600);
    assert_eq!((story.fate(1), story.known_of_lin().1), ("answered-by-owner", vec!["我搬到苏州啦".into()]));
}

#[test]
fn a_long_stretch_is_read_in_parts_and_a_failing_agent_is_asked_three_times() {
    let mut story = story(WILLING, "auto");
    (0..20).for_each(|number| story.owner_answers(LIN, &format!("第{number}件事"), &format!("知道{number}")));
    story.skip(3600);
    let read: Vec<_> = story.asked().into_iter().map(|context| (context.new_messages.len(), context.summary)).collect();
    assert_eq!(read, [(25, String::new()), (17, "到家了".into())]);

    story.script(|_, _| Err(Failure::outage("down")));
    story.owner_answers(LIN, MOVED, "恭喜");
    (0..6).for_each(|_| story.skip(3700));
    assert_eq!(story.asked().iter().skip(2).map(|context| context.new_messages.len()).collect::<Vec<_>>(), [2; 3]);
}

#[test]
fn what_was_forgotten_while_the_agent_read_is_not_kept() {
    let mut story = story(WILLING, "auto");
    story.callee = Some(Arc::new(|call| {
        let Call::CatchUp(candidate) = call else { return None };
        let answer = CaughtUp { agent: "default".into(), outcome: noted(&candidate.context, 0) };
        Some((Duration::from_secs(600), Event::CaughtUp(answer.into())))
    }));
    story.kill();
    story.owner_answers(LIN, MOVED, "恭喜");
    story.run_for(Duration::from_secs(16 * 60)).unwrap();
    assert!(story.store().due_catch_ups(story.world.now()).unwrap().is_empty());
    story.order(Command::Forget { person: "lin".into() }).unwrap();
    story.go();
    assert_eq!(story.known_of_lin(), (None, vec![]));
}

#[test]
fn a_message_that_is_taken_back_leaves_the_excerpt() {
    let mut story = Story::started(Eyes::Perfect);
    story.says(LIN, "其实我在苏州");
    story.go();
    let said = story.world().client.chats[LIN].bubbles.len() - 2;
    story.world().client.recall(LIN, said);
    story.says(LIN, "周六有空吗");
    story.go();
    let requests: Vec<_> = story.asked().iter().map(|request| json!(request).to_string().contains("苏州")).collect();
    assert_eq!(requests, [true, false]);
}
