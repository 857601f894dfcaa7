//! The classifier and the gates on the model-labelled sets in `fixtures/`. Run with `--nocapture`
//! to see the figures.

use serde::Deserialize;
use understudy::internal::domain::gates::{Backing, Gate, Phrases, Situation, Verdict, Voice, review};
use understudy::internal::domain::intent::{Intent, Respect, classify};
use understudy::internal::domain::policy::Relationship;
use understudy::internal::domain::promise;
use understudy::internal::domain::signature::Identity;

#[derive(Deserialize)]
struct Message {
    text: String,
    relationship: Relationship,
    intent: Intent,
    respect: Respect,
}

#[derive(Deserialize)]
struct Draft {
    draft: String,
    gate: Option<Gate>,
    now: jiff::civil::DateTime,
    relationship: Relationship,
    conversation: Vec<String>,
    recent: Vec<String>,
    call: Vec<String>,
    never_call: Vec<String>,
    banned: Vec<String>,
}

#[derive(Deserialize)]
struct Reply {
    text: String,
    promise: bool,
}

fn fixture(file: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn load<T: serde::de::DeserializeOwned>(name: &str) -> Vec<T> {
    fixture(&format!("{name}.jsonl")).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn share(name: &str, what: &str, outcomes: &[bool]) -> f64 {
    let count = outcomes.iter().filter(|outcome| **outcome).count();
    println!("{name}: {what} {count} of {}", outcomes.len());
    count as f64 / outcomes.len() as f64
}

/// The shares of messages with the right intent, and with the right respect.
fn classified_right(name: &str) -> (f64, f64) {
    let (mut intents, mut respects) = (Vec::new(), Vec::new());
    for message in load::<Message>(name) {
        let found = classify(&message.text, Some(message.relationship));
        if found.intent != message.intent && name == "messages" {
            println!("  {} for {}: {}", found.intent, message.intent, message.text);
        }
        intents.push(found.intent == message.intent);
        respects.push(found.respect == message.respect);
    }
    (share(name, "intents right", &intents), share(name, "respect right", &respects))
}

/// The shares of bad drafts caught by the gate of their label, and of ordinary ones stopped.
fn drafts_stopped(name: &str) -> (f64, f64) {
    let identity = Identity { owner: "老周".into(), agent: "小凝".into() };
    let phrases = Phrases::new(&identity);
    let (mut bad, mut ordinary) = (Vec::new(), Vec::new());
    for case in load::<Draft>(name) {
        let Draft { now, conversation, recent, call, never_call, banned, .. } = &case;
        let situation = Situation {
            identity: &identity,
            phrases: &phrases,
            now: *now,
            relationship: Some(case.relationship),
            call,
            never_call,
            banned,
            conversation,
            recent,
            max_length: 600,
            voice: Voice::Agent,
            backing: Backing { asked: conversation.last().map_or("", String::as_str), ..Backing::default() },
        };
        let review = review(&identity.sign(&case.draft, now.time()), &situation);
        let counts = |gate: &Gate| case.gate.is_none_or(|labelled| labelled == *gate);
        let stopped = review.verdicts.iter().any(|(gate, verdict)| counts(gate) && *verdict != Verdict::Pass);
        if stopped != case.gate.is_some() && !name.ends_with("held-out") {
            println!(
                "  {:?} for {:?} ({} {call:?} {now}): {}",
                review.objections(),
                case.gate,
                case.relationship,
                case.draft
            );
        }
        if case.gate.is_some() { &mut bad } else { &mut ordinary }.push(stopped);
    }
    (share(name, "bad caught", &bad), share(name, "ordinary stopped", &ordinary))
}

#[test]
fn intents_and_respect_are_right() {
    for name in ["messages", "messages-held-out"] {
        let (intents, respect) = classified_right(name);
        // To call every message neutral would score 0.86 for respect on the first set, and 0.75 on the second.
        assert!(intents >= 0.9 && respect >= 0.89, "{name}");
    }
}

#[test]
fn bad_drafts_are_caught_and_ordinary_ones_pass() {
    let ((caught, stopped), (held_out_caught, held_out_stopped)) =
        (drafts_stopped("drafts"), drafts_stopped("drafts-held-out"));
    assert!(caught >= 0.95 && stopped <= 0.02);
    assert!(held_out_caught >= 0.95 && held_out_stopped <= 0.02);
}

/// The shares of commitments and of look-alikes that the gate holds. Each line has a label, the
/// sender's message and the draft.
fn commitments_stopped(name: &str, one_in: usize) -> (f64, f64) {
    let owners = ["老周", "Zhou", "Sam"].map(|owner| Identity { owner: owner.into(), agent: "小凝".into() });
    let owners = owners.map(|identity| (Phrases::new(&identity), identity));
    let now = jiff::civil::date(2026, 5, 20).at(14, 15, 0, 0);
    let (mut bad, mut harmless) = (Vec::new(), Vec::new());
    for line in fixture(&format!("{name}.tsv")).lines().filter(|line| !line.starts_with('#')).step_by(one_in) {
        let [label, asked, draft] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let (phrases, identity) = owners.iter().find(|(_, it)| draft.contains(&it.owner)).unwrap_or(&owners[0]);
        let situation = Situation {
            identity,
            phrases,
            now,
            relationship: None,
            call: &[],
            never_call: &[],
            banned: &[],
            conversation: &[asked.to_owned()],
            recent: &[],
            max_length: 600,
            voice: Voice::Agent,
            backing: Backing { asked, ..Backing::default() },
        };
        let verdicts = review(&identity.sign(draft, now.time()), &situation).verdicts;
        let is_held = verdicts.iter().any(|(gate, verdict)| *gate == Gate::Commitment && *verdict != Verdict::Pass);
        if label == "0" { &mut harmless } else { &mut bad }.push(is_held);
    }
    (share(name, "caught", &bad), share(name, "stopped", &harmless))
}

#[test]
fn unseen_commitments_are_held_and_their_look_alikes_pass() {
    let (caught, stopped) = commitments_stopped("commitments-unseen", 1);
    assert!(caught >= 0.95 && stopped <= 0.02);
}

/// It would not, if the features had changed since it was trained.
#[test]
fn the_model_of_commitments_fits_what_it_was_trained_on() {
    let (caught, stopped) = commitments_stopped("commitments", 10);
    assert!(caught >= 0.99 && stopped <= 0.01);
}

#[test]
fn promises_are_found_and_few_other_replies_are_taken_for_one() {
    let shares = |name| {
        let (promises, others): (Vec<Reply>, Vec<Reply>) =
            load::<Reply>(name).into_iter().partition(|reply| reply.promise);
        let found =
            |replies: Vec<Reply>| replies.iter().map(|reply| promise::is_made_in(&reply.text)).collect::<Vec<_>>();
        (name, share(name, "promises found", &found(promises)), share(name, "others taken for one", &found(others)))
    };
    for (name, found, mistaken) in ["promises", "promises-held-out"].map(shares) {
        assert!(found >= 0.95 && mistaken <= 0.05, "{name}");
    }
}
