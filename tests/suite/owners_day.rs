//! Timed pauses, absences, hours on duty, and drafts that the owner sends back, under the virtual clock.

use jiff::SignedDuration;
use serde_json::json;
use understudy::internal::domain::away::Absence;
use understudy::internal::domain::message::Kind;
use understudy::internal::engine::Command;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::views::drafts::drafts;

use crate::story::{LIN, REPLIES, SAM, Story, reply};

fn pause_for(story: &mut Story, person: Option<&str>, minutes: i64) {
    let until = story.scope().unwrap().now() + SignedDuration::from_mins(minutes);
    story.order(Command::PauseUntil { person: person.map(Into::into), until }).unwrap();
}

fn with(from: &str, to: &str) -> Story {
    let mut story = Story::new(Eyes::Perfect);
    story.configure(from, to);
    story.start()
}

#[test]
fn a_timed_pause_ends_by_itself_across_a_restart_and_brings_the_digest() {
    let mut story = Story::started(Eyes::Perfect);
    pause_for(&mut story, None, 60);
    pause_for(&mut story, Some("sam"), 90);
    story.says(LIN, "周六有空吗");
    story.says(SAM, "周日有空吗");
    story.go();
    story.kill();
    story.skip(3400);
    assert_eq!((story.recipients(), story.status().paused_until.is_some()), (vec![], true));
    story.kill();
    story.skip(300);
    assert_eq!((story.recipients(), story.status().paused_people), (vec![LIN], vec!["sam".to_owned()]));
    let count = "SELECT count(*) FROM alerts WHERE notice = 'digest'";
    assert_eq!(story.store().connection().query_row(count, [], |row| row.get::<_, i64>(0)).unwrap(), 1);
    story.skip(1800);
    assert_eq!((story.recipients(), story.status().paused_people_until.len()), (vec![LIN, SAM], 0));
}

#[test]
fn a_plain_pause_takes_away_the_end_of_a_timed_one() {
    let mut story = Story::started(Eyes::Perfect);
    pause_for(&mut story, None, 1);
    story.order(Command::Pause { person: None }).unwrap();
    story.says(LIN, "周六有空吗");
    story.skip(600);
    assert_eq!((story.recipients(), story.fate(1)), (vec![], "paused"));
}

#[test]
fn an_absence_is_told_to_friends_in_full_and_to_others_as_busy_until_it_ends() {
    let mut story = Story::new(Eyes::Perfect);
    let group = story.group("team", "项目组");
    story.configure("relationship = \"friend\"", "relationship = \"stranger\"");
    let mut story = story.start();
    story.tell(json!({"command": "away", "text": "在医院陪床到十一点半"})).unwrap();
    story.says(LIN, "老周在哪");
    story.says(SAM, "老周在哪");
    story.says_in_group(group, "阿杰", "@小凝 老周在哪");
    story.go();
    let told = |story: &Story, id| story.asked().into_iter().rfind(|asked| asked.person.id == id).unwrap().away;
    let busy = Some(Absence { text: "busy".into(), until: None });
    let whole =
        Absence { text: "在医院陪床到十一点半".into(), until: Some("2026-12-24T23:30:00+08:00".into()) };
    assert_eq!([told(&story, "lin"), told(&story, "team"), told(&story, "sam")], [busy.clone(), busy, Some(whole)]);
    story.skip(3600);
    story.says(SAM, "现在呢，回来了吗");
    story.go();
    assert!(told(&story, "sam").is_none() && story.store().away().unwrap().is_none());

    assert_eq!(story.tell(json!({"command": "away", "text": "和小雨吃饭"})).unwrap()["by_default"], true);
    story.order(Command::Forget { person: "lin".into() }).unwrap();
    assert!(!story.disk_holds("和小雨吃饭"));
}

#[test]
fn off_duty_a_message_waits_while_the_owners_own_and_the_alarm_do_not() {
    let mut story = with("[limits]", "[limits]\nduty_hours = [\"mon-fri 00:00-01:00\", \"09:00-18:00\"]");
    story.says(LIN, "周六有空吗");
    story.go();
    assert_eq!((story.fate(1), story.asked().len(), story.alerts()), ("off-duty", 0, vec!["reply-delayed"]));
    story.says(SAM, "我不想活了");
    story.go();
    assert_eq!((story.fate(2), story.alerts().contains(&"urgent-message")), ("escalated", true));
    story.tell(json!({"command": "send", "person": "sam", "text": "我马上给你打电话"})).unwrap();
    story.go();
    assert_eq!(story.recipients(), [SAM]);
    story.skip(5400);
    assert_eq!(story.recipients(), [SAM, LIN]);

    story.skip(3700);
    story.says(LIN, "几点出发？");
    story.says(SAM, "明天你来吗？");
    story.go();
    story.world().client.append(SAM, Bubble::new(true, Kind::Text, "来的"));
    story.skip(700);
    story.skip(8 * 3600);
    let held = drafts(&story.store()).unwrap();
    assert_eq!((story.recipients().len(), held.len(), &*held[0].person), (2, 1, "lin"));
}

#[test]
fn thanks_leave_a_held_draft_as_it_is_and_taking_the_question_back_does_not() {
    let mut story = with("mode = \"auto\"", "mode = \"review\"");
    let ids = |story: &Story| drafts(&story.store()).unwrap().into_iter().map(|held| held.id).collect::<Vec<_>>();
    for text in ["周六有空吗", "thx", "麻烦你了，谢谢🙏"] {
        story.says(LIN, text);
        story.go();
    }
    assert_eq!((ids(&story), story.asked().len(), story.alerts()), (vec!["1".to_owned()], 1, vec!["draft-held"]));
    story.tell(json!({"command": "approve", "turn": 1, "version": 0})).unwrap();
    story.go();
    assert_eq!(story.delivered(), [(LIN, REPLIES[0].into())]);
    for text in ["周日呢", "谢谢，不用了"] {
        story.says(SAM, text);
        story.go();
    }
    let refusal = story.tell(json!({"command": "approve", "turn": 2, "version": 0})).unwrap_err();
    assert!(refusal.to_string().contains("write again"), "{refusal}");
}

#[test]
fn a_blocked_draft_is_listed_and_can_be_redone_or_edited_but_not_approved() {
    let mut story = Story::new(Eyes::Perfect);
    story.script(|_, _| reply("打 13912345678 找他"));
    let mut story = story.start();
    story.says(LIN, "怎么联系他");
    story.go();
    let listed = json!(drafts(&story.store()).unwrap());
    assert_eq!((&listed[0]["id"], &listed[0]["blocked"]), (&json!("1"), &json!("gate")));
    assert!(listed[0]["hold"].as_str().unwrap().starts_with("privacy: "));
    assert!(story.tell(json!({"command": "approve", "turn": 1, "version": 0})).is_err());
    story.tell(json!({"command": "redo", "turn": 1, "version": 0, "text": "别给号码"})).unwrap();
    story.go();
    assert_eq!(story.asked()[1].redraft.as_ref().unwrap().reasons, ["the owner says: 别给号码"]);
    story.tell(json!({"command": "edit", "turn": 1, "version": 1, "text": "微信找我就行"})).unwrap();
    story.go();
    assert_eq!((story.delivered(), drafts(&story.store()).unwrap().len()), (vec![(LIN, "微信找我就行".into())], 0));
    story.order(Command::Forget { person: "lin".into() }).unwrap();
    assert!(!story.disk_holds("别给号码"));
}
