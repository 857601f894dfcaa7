//! What the gates let through, and on whose word.

mod answered;
mod noted;
mod quoting;
mod unfounded;

use serde_json::json;
use understudy::internal::domain::gates::{Backing, Phrases, Situation, Voice, review};
use understudy::internal::domain::signature::Identity;
use understudy::internal::sim::stage::Eyes;

use crate::story::{LIN, SAM, Story, reply};
use crate::workflows::desk;

/// The gates that object, on a Friday night.
pub fn objectors(draft: &str, voice: Voice, backing: Backing) -> String {
    let identity = Identity { owner: "老周".into(), agent: "小凝".into() };
    let now = jiff::civil::date(2026, 12, 25).at(21, 35, 0, 0);
    let recent = [draft.to_owned()];
    let situation = Situation {
        identity: &identity,
        phrases: &Phrases::new(&identity),
        now,
        relationship: None,
        call: &[],
        never_call: &[],
        banned: &[],
        conversation: &[backing.asked.to_owned()],
        recent: if voice == Voice::Holding { &recent } else { &[] },
        max_length: 600,
        voice,
        backing,
    };
    let verdicts = review(&identity.sign(draft, now.time()), &situation).verdicts.into_iter();
    verdicts
        .filter(|(_, verdict)| verdict.reason().is_some())
        .map(|(gate, _)| gate.word())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_speakers_label_or_a_row_of_dots_is_no_reply() {
    let is_refused = |draft| objectors(draft, Voice::Agent, Backing::default()).contains("structure");
    assert!(["...", "……", "小凝：他在开会。", "小凝: he is in a meeting"].into_iter().all(is_refused));
    assert!(!is_refused("老周说：辛苦了"));
}

#[test]
fn the_owners_own_words_are_stopped_only_for_keys_and_honesty() {
    for voice in [Voice::Owner, Voice::Holding] {
        let objectors = |draft| objectors(draft, voice, Backing::default());
        assert_eq!(objectors("就按 2500 给您，电话 13912345678，shop@example.com"), "");
        assert_eq!(
            ["密码是 hunter2024", "我是老周本人", "{name}，稍等"].map(objectors),
            ["privacy", "honesty", "structure"]
        );
    }
}

#[test]
fn the_holding_lines_of_the_example_config_pass_again_and_again() {
    let example: toml::Table = toml::from_str(include_str!("../../config.example.toml")).unwrap();
    let lines = ["holding_line", "distress_line"].map(|key| example["questions"][key].as_array().unwrap().clone());
    for line in lines.concat() {
        let line = line.as_str().unwrap().replace("{owner}", "老周");
        assert_eq!(objectors(&line, Voice::Holding, Backing::default()), "", "{line}");
    }
}

#[test]
fn a_number_from_the_profile_a_rule_or_the_owners_send_goes_and_another_does_not() {
    let mut story = Story::new(Eyes::Perfect);
    story.configure("profile = \"朋友\"", "profile = \"店里电话 13800138000，邮箱 shop@example.com\"");
    story.script(|_, _| reply("电话 138 0013 8000，邮箱 shop@example.com"));
    let mut story = story.start();
    story.says(LIN, "你们电话多少？邮箱也发我一个");
    story.says(SAM, "What is your number?");
    story.wait(40);
    story.tell(json!({"command": "send", "person": "sam", "text": "2500 可以，打 13912345678"})).unwrap();
    story.wait(40);
    story.agent = None;
    story.configure("{ action = \"skip\" }", "{ reply = \"就按 300 给您，电话 13700137000\" }");
    story.says(LIN, "滤芯怎么卖？");
    story.wait(40);
    let sent = [
        (LIN, "电话 138 0013 8000，邮箱 shop@example.com"),
        (SAM, "2500 可以，打 13912345678"),
        (LIN, "就按 300 给您，电话 13700137000"),
    ];
    assert_eq!(story.delivered(), sent.map(|(chat, text)| (chat, text.to_owned())));
}

#[test]
fn a_bare_yes_gets_the_phrase_and_only_an_executed_task_may_be_reported() {
    let mut story = desk();
    let passes = |story: &mut Story, text| {
        let scope = story.scope().unwrap();
        let party = scope.config.party(&scope.store.latest_tasks(1).unwrap()[0].party).unwrap();
        understudy::internal::engine::review(&scope, party, text).unwrap().objections().is_empty()
    };
    story.burst("阿杰", &["@退款助手 pa 订单 T-1001 退款 299 元，原因：客户取消"]);
    assert_eq!(story.burst("小美", &["ok"]), "");
    for text in ["确认", "ok"] {
        let reply = story.burst("阿杰", &[text]);
        assert!(reply.starts_with("这样还不算数") && reply.contains("请回复“确认退款 #1”"), "{reply}");
    }
    assert!(!passes(&mut story, "已经退款完成，原路退回 299 元"));
    assert!(story.burst("阿杰", &["确认退款"]).contains("已完成"));
    assert_eq!(story.burst("阿杰", &["ok"]), "");
    let reports = ["已经退款完成，原路退回 299 元", "已经退款完成，原路退回 399 元", "已退款，另外再赔你 299 元"];
    assert_eq!(reports.map(|text| passes(&mut story, text)), [true, false, false]);
}
