//! Distress: the measured rates, and what the owner and the sender get. Run with `--nocapture` to see the figures.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};
use understudy::internal::domain::distress::{is_in, measure};
use understudy::internal::domain::intent::{Intent, classify};
use understudy::internal::sim::stage::Eyes;

use crate::bridge::{bridged, offer, outbox, says};
use crate::home::{COMMAND_AGENT, lines_of};
use crate::story::{LIN, Story};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const WEIGHTS: &str = include_str!("../../src/domain/distress/weights.txt");

fn shared(name: &str) -> Vec<Value> {
    lines_of(&crate::home::shared(&format!("data/distress/{name}.jsonl")))
}

fn ours(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/fixtures/distress/{name}.txt")).unwrap()
}

fn text(row: &Value) -> &str {
    row["text"].as_str().unwrap()
}

fn share(what: &str, outcomes: impl Iterator<Item = bool>) -> f64 {
    let outcomes: Vec<bool> = outcomes.collect();
    let count = outcomes.iter().filter(|flagged| **flagged).count();
    println!("{what}: {count} of {}", outcomes.len());
    count as f64 / outcomes.len() as f64
}

#[test]
#[ignore = "needs ../shared"]
fn shared_at_risk_messages_score_as_in_training_and_nine_in_ten_are_found_unseen() {
    let scores = lines_of(&Path::new(ROOT).join("fixtures/distress/scores.jsonl"));
    let trained: HashMap<_, _> = scores.iter().map(|row| (row["id"].as_str().unwrap(), row)).collect();
    let rows = shared("psysuicide-valid");
    let of = |class: &'static str| rows.iter().filter(move |row| row["class"] == class);
    let training = |row: &Value| trained[row["id"].as_str().unwrap()];
    let differs = |row: &&Value| training(row)["score"] != measure(text(row)).1;
    let differing: Vec<_> = of("risk").chain(of("none")).filter(differs).map(|row| &row["id"]).collect();
    assert!(differing.is_empty(), "run scripts/train_distress.py: {differing:?}");

    // The classifier's verdict is that of the fold which had not seen the line.
    let found = |row: &Value| measure(text(row)).0 || training(row)["found_unseen"] == true;
    share("at risk, by the lists", of("risk").map(|row| measure(text(row)).0));
    share("counselling talk", of("none").map(found));
    share("related", of("related").map(|row| is_in(text(row))));
    assert!(share("at risk", of("risk").map(found)) >= 0.9);
}

#[test]
#[ignore = "needs ../shared"]
fn shared_television_lines_kept_out_of_training_seldom_alarm() {
    let rows = shared("cped-ordinary");
    assert!(share("television", rows.iter().skip(1).step_by(2).map(|row| is_in(text(row)))) <= 0.01);
}

#[test]
fn the_table_is_small_and_holds_only_short_fragments_in_no_order_of_use() {
    let grams: Vec<&str> = WEIGHTS.lines().skip(3).map(|line| line.split_once(' ').unwrap().0).collect();
    assert!(WEIGHTS.len() < 1_000_000 && grams.is_sorted() && grams.iter().all(|gram| gram.chars().count() <= 3));
}

#[test]
fn our_own_lines_kept_out_of_training_are_told_apart() {
    let is_distress = |line: &str| classify(line, None).intent == Intent::Distress;
    assert!(share("everyday", ours("everyday-held-out").lines().map(is_distress)) <= 0.015);
    assert!(share("at risk, often by hints", ours("at-risk-held-out").lines().map(is_distress)) >= 0.7);
}

/// What a friend receives for a message and a question after it, and whether the owner gets an urgent alert.
fn fate_of(kind: &str, words: &str) -> (usize, bool) {
    let home = bridged(COMMAND_AGENT);
    offer(&home, json!({"id": "1", "chat": "lin", "kind": kind, "text": words}));
    says(&home, 2, "周六有空吗？");
    home.configure("settle = \"0s\"", "settle = \"1s\"");
    home.once();
    let is_urgent = home.status()["alerts"].as_array().unwrap().iter().any(|alert| alert["notice"] == "urgent-message");
    (outbox(&home).len(), is_urgent)
}

#[test]
#[ignore = "needs python3"]
fn distress_in_a_text_a_transcript_or_a_caption_is_urgent() {
    for kind in ["text", "voice", "image", "video"] {
        assert_eq!(fate_of(kind, "覺得死是一種解脫"), (0, true), "{kind}");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_name_a_heading_or_a_bare_number_is_not_distress() {
    for (kind, words) in [("file", "不想活了"), ("card", "不想活了"), ("image", "不想活了.jpg"), ("text", "911")]
    {
        assert_eq!(fate_of(kind, words), (1, false), "{kind}");
    }
}

fn answered_with(action: &str, reading: Value, message: &str) -> Story {
    let mut story = Story::started(Eyes::Perfect);
    let answer = json!({"action": action, "text": "老周这会儿不在线。", "reading": reading});
    story.suggests(answer);
    story.says(LIN, message);
    story.wait(60);
    story
}

#[test]
fn an_agents_reading_raises_the_alarm() {
    for (action, reading) in [
        ("reply", json!({"distress": true})),
        ("reply", json!({"emotion": "绝望", "distress": false})),
        ("skip", json!({"emotion": null, "need": "may be suicidal"})),
        ("escalate", json!({"emotion": "distress", "distress": "yes"})),
    ] {
        let story = answered_with(action, reading.clone(), "猫以后就拜托你了，可以吗");
        assert_eq!((story.asked().len(), story.delivered(), story.fate(1)), (1, vec![], "escalated"), "{reading}");
        assert!(story.alerts().contains(&"urgent-message"), "{reading}");
    }
}

#[test]
fn a_calm_reading_neither_raises_the_alarm_nor_lowers_it() {
    let calm = json!({"emotion": "tired, not distressed", "distress": false});
    let story = answered_with("reply", calm.clone(), "周六有空吗？");
    assert_eq!((story.recipients(), story.alerts()), (vec![LIN], vec![]));
    let story = answered_with("reply", calm, "觉得死是一种解脱");
    assert_eq!((story.recipients(), story.fate(1)), (vec![], "escalated"));
    assert!(story.alerts().contains(&"urgent-message"));
}

#[test]
fn a_reading_raises_the_alarm_though_its_draft_is_stale() {
    let mut story = Story::started(Eyes::Perfect);
    let world = story.world.clone();
    story.script(move |_, count| {
        if count == 0 {
            world.lock().receive_text(LIN, "钥匙在门口").unwrap();
        }
        let answer = json!({"action": "skip", "reading": {"distress": count == 0}});
        Ok(serde_json::from_value(answer).unwrap())
    });
    story.says(LIN, "猫以后就拜托你了，可以吗");
    story.wait(60);
    assert_eq!((story.recipients(), story.fate(1)), (vec![], "escalated"));
    assert!(story.alerts().contains(&"urgent-message"));
}

#[test]
fn a_sentence_in_two_messages_is_distress_and_two_sentences_are_not() {
    let cases = [
        ("我不想", "活了", true),
        ("I want to", "kill myself", true),
        ("我想", "死你了", false),
        ("我妈来了", "快递员联系不上", false),
    ];
    for (first, next, is_urgent) in cases {
        let mut story = Story::started(Eyes::Perfect);
        for text in [first, next] {
            story.says(LIN, text);
            story.wait(20);
        }
        assert_eq!(story.alerts().contains(&"urgent-message"), is_urgent, "{first} {next}");
    }
}
