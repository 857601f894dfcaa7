//! Bursts, stale drafts, the owner taking over, gates and limits.

use understudy::internal::domain::answer::Failure;
use understudy::internal::domain::ids::TurnId;
use understudy::internal::domain::message::Kind;
use understudy::internal::domain::turn::Resolution;
use understudy::internal::engine::Command;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::stage::Eyes;

use crate::story::{LIN, REPLIES, SAM, Story, reply, stories};

fn started() -> Story {
    Story::started(Eyes::Perfect)
}

stories! {
    fn the_owner_answering_during_drafting_cancels_the_draft_and_takes_over(eyes) {
        let mut story = Story::started(eyes);
        let world = story.world.clone();
        story.script(move |_, count| {
            if count == 0 {
                world.lock().client.append(LIN, Bubble::new(true, Kind::Text, "有空的"));
            }
            reply(REPLIES[count])
        });
        story.says(LIN, "周六有空吗");
        story.go();
        story.says(LIN, "几点出发");
        story.go();
        assert_eq!((story.fate(1), story.fate(2)), ("answered-by-owner", "takeover"));
        story.skip(16 * 60);
        assert_eq!((story.recipients(), story.fate(2), story.alerts()), (vec![], "left-to-owner", vec!["read-but-unanswered"]));
        story.says(LIN, "人呢");
        story.go();
        assert_eq!(story.recipients(), [LIN]);
    }
}

#[test]
fn a_burst_gets_one_reply() {
    let mut story = started();
    story.configure("settle = \"2s\"", "settle = \"30s\"");
    for text in ["在吗", "周六有空吗", "一起吃饭"] {
        story.says(LIN, text);
        story.run_for(std::time::Duration::from_secs(20)).unwrap();
    }
    story.go();
    assert_eq!((story.recipients(), story.asked().len(), story.asked()[0].new_messages.len()), (vec![LIN], 1, 3));
}

#[test]
fn after_three_stale_drafts_the_owner_is_told() {
    let mut story = started();
    let world = story.world.clone();
    story.script(move |_, count| {
        world
            .lock()
            .receive_text(LIN, &format!("还有第{count}件事"))
            .map_or_else(|error| Err(Failure::outage(error)), |()| reply(REPLIES[count]))
    });
    story.says(LIN, "周六有空吗");
    story.wait(30);
    assert_eq!(
        (story.recipients(), story.fate(1), story.asked().len(), story.alerts()),
        (vec![], "stale", 3, vec!["turn-blocked"])
    );
}

#[test]
fn a_recalled_message_is_not_answered() {
    let mut story = started();
    story.configure("settle = \"2s\"", "settle = \"30s\"");
    story.says(LIN, "发错了的话");
    story.run_for(std::time::Duration::from_secs(5)).unwrap();
    story.world().client.recall(LIN, 2);
    story.wait(40);
    assert_eq!((story.recipients(), story.fate(1)), (vec![], "recalled"));
}

#[test]
fn no_draft_is_made_without_a_profile_or_relationship() {
    for part in ["profile = \"朋友\"", "relationship = \"friend\""] {
        let mut story = Story::new(Eyes::Perfect);
        story.configure(part, "");
        let mut story = story.start();
        story.says(LIN, "周六有空吗");
        story.go();
        assert_eq!((story.fate(1), story.asked().len()), ("missing-context", 0));
    }
}

#[test]
fn what_needs_no_reply_or_needs_the_owner_reaches_no_agent() {
    let cases = [
        (Kind::Text, "好的", "skipped", "read-but-unanswered"),
        (Kind::Sticker, "笑", "skipped", "read-but-unanswered"),
        (Kind::Voice, "12", "escalated", "escalated"),
        (Kind::Text, "能借我五千块吗", "escalated", "escalated"),
        (Kind::Text, "我爸晕倒了", "escalated", "urgent-message"),
    ];
    for (kind, text, fate, alert) in cases {
        let mut story = started();
        story.world().receive(LIN, Bubble::new(false, kind, text)).unwrap();
        story.go();
        assert_eq!((story.fate(1), story.asked().len(), story.alerts()), (fate, 0, vec![alert]), "{text}");
    }
}

#[test]
fn an_urgent_message_is_told_at_once_though_its_turn_waits() {
    let mut story = started();
    story.order(Command::Pause { person: None }).unwrap();
    story.says(LIN, "I was in a car accident");
    story.run_for(std::time::Duration::from_secs(1)).unwrap();
    assert_eq!(story.alerts(), ["urgent-message"]);
}

#[test]
fn a_verification_code_is_never_stored() {
    let mut story = started();
    for text in ["验证码是482913", "刚才那个验证码不对", "775104"] {
        story.says(LIN, text);
        story.go();
    }
    story.says(LIN, "周六有空吗");
    story.go();
    assert_eq!(story.heard("lin"), ["验证码是******", "刚才那个验证码不对", "******", "周六有空吗"]);
    assert!(!story.disk_holds("482913") && !story.disk_holds("775104") && story.recipients() == [LIN]);
}

#[test]
fn a_refused_draft_is_written_again_with_the_reason_at_most_twice() {
    let mut story = started();
    story.script(|context, count| {
        reply(if context.person.id == "lin" && count == 1 { "晚上好，我问问他" } else { "早上好！" })
    });
    story.says(LIN, "周六有空吗");
    story.go();
    assert!(story.asked()[1].redraft.as_ref().unwrap().reasons[0].starts_with("time:"));
    story.says(SAM, "Are the slides ready?");
    story.go();
    assert_eq!(
        (story.delivered(), story.fate(2), story.asked().len()),
        (vec![(LIN, "晚上好，我问问他".into())], "gate", 5)
    );
    let verdicts = story
        .store()
        .ledger_of(TurnId(2))
        .unwrap()
        .into_iter()
        .filter_map(|row| Some(row.detail["gates"].as_object()?.len()));
    assert_eq!(verdicts.collect::<Vec<_>>(), [8, 8, 8]);

    story.script(|_, _| reply("I'll ask him."));
    story.order(Command::Resolve { turn: TurnId(2), resolution: Resolution::Retry }).unwrap();
    story.go();
    assert_eq!(story.recipients(), [LIN, SAM]);
}

#[test]
fn a_commitment_is_held_and_a_leak_is_blocked() {
    let mut story = started();
    story.script(|context, _| {
        reply(if context.person.id == "lin" {
            "老周同意了，合同明天签"
        } else {
            "Her number is 13912345678"
        })
    });
    for (chat, text) in [(LIN, "合同的事怎么样"), (SAM, "Who is your designer?")] {
        story.says(chat, text);
        story.go();
    }
    assert_eq!((story.recipients(), story.fate(1), story.fate(2)), (vec![], "approval", "gate"));
    assert!(story.order(Command::Approve { turn: TurnId(2), version: 0 }).is_err());
    story.order(Command::Approve { turn: TurnId(1), version: 0 }).unwrap();
    story.go();
    assert_eq!(story.recipients(), [LIN]);
}

#[test]
fn limits_hold_a_reply_without_dropping_it() {
    let limits = [
        ("min_gap = \"10m\"", "gap", 600),
        ("per_hour = 1", "cap", 3600),
        ("wechat_per_hour = 1", "cap", 3600),
        ("quiet_hours = \"22:33-23:30\"", "quiet-hours", 3600),
    ];
    for (limit, wait, seconds) in limits {
        let mut story = started();
        story.configure("min_gap = \"0s\"", limit);
        story.says(LIN, "周六有空吗");
        story.wait(60);
        story.says(LIN, "几点出发");
        story.run_for(std::time::Duration::from_secs(20)).unwrap();
        assert_eq!((story.recipients(), story.fate(2)), (vec![LIN], wait), "{limit}");
        story.skip(seconds);
        assert_eq!(story.recipients(), [LIN, LIN], "{limit}");
    }
}

#[test]
fn two_bots_answering_each_other_trip_the_breaker() {
    let mut story = started();
    story.configure("settle = \"2s\"", "settle = \"0s\"");
    for number in 0..11 {
        story.says(LIN, &format!("自动回复{number}"));
        story.go();
    }
    assert_eq!((story.recipients().len(), story.fate(11)), (10, "approval"));
}

#[test]
fn a_message_from_before_a_long_sleep_is_held_for_review() {
    let mut story = started();
    story.says(LIN, "周六有空吗");
    story.skip(3 * 3600);
    assert_eq!((story.recipients(), story.fate(1)), (vec![], "approval"));
}

#[test]
fn an_outage_delays_a_message_and_does_not_lose_it() {
    let mut story = started();
    story.script(|_, count| if count < 5 { Err(Failure::outage("down")) } else { reply(REPLIES[0]) });
    story.says(LIN, "周六有空吗");
    story.wait(20);
    assert!(story.fate(1) == "agent" && story.status().unfinished && story.alerts() == ["reply-delayed"]);
    story.kill();
    story.wait(120);
    assert_eq!(story.recipients(), [LIN]);
}

#[test]
fn in_a_group_only_mentions_are_answered_one_turn_a_sender_with_nothing_private() {
    let mut story = Story::new(Eyes::Perfect);
    let group = story.group("team", "售后群");
    let mut story = story.start();
    story.says(LIN, "我下个月要辞职");
    story.go();
    for (sender, text) in
        [("阿杰", "今天真热"), ("林小雨", "@小凝 老周在吗"), ("阿杰", "@小凝 发票开了吗"), ("林小雨", "@小凝 有点急")]
    {
        story.says_in_group(group, sender, text);
    }
    story.go();
    let asked = story.asked();
    assert_eq!(
        (story.recipients(), asked[1].new_messages.len(), asked[2].new_messages.len()),
        (vec![LIN, group, group], 2, 1)
    );
    let given = serde_json::to_string(&asked[1..]).unwrap();
    assert!(given.contains("今天真热") && !given.contains("辞职"));
}

#[test]
fn an_agent_outage_is_told_after_a_send_that_met_obstacles() {
    let mut story = started();
    story.script(|_, count| if count == 0 { reply(REPLIES[0]) } else { Err(Failure::outage("it is down")) });
    story.world().client.chats[LIN].input = "我自己还没写完的话".into();
    story.says(LIN, "周六有空吗");
    story.wait(25);
    assert_eq!(story.store().ledger_of(TurnId(1)).unwrap().iter().filter(|row| row.step == "obstacle").count(), 3);
    story.says(LIN, "几点出发");
    story.wait(300);
    assert_eq!((story.fate(1), story.alerts()), ("agent", vec!["reply-delayed"]));
}
