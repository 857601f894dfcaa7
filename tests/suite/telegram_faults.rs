//! Kills of the real daemon and dropped connections, judged by what the stand-in for the Bot API received.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use regex::Regex;

use crate::bot_api::{BotApi, LIN, Mishap, SAM};
use crate::home::{Home, until};
use crate::telegram::{asks, started};
use understudy::internal::store::Store;

const PEOPLE: [(&str, i64); 2] = [("lin", LIN), ("sam", SAM)];

struct Run {
    api: BotApi,
    home: Home,
    random: fastrand::Rng,
    /// Each message's number, and who wrote it.
    said: BTreeMap<u32, i64>,
}

impl Run {
    fn new(seed: u64) -> Self {
        let (api, home) = started("alerts.telegram = true");
        home.configure("min_gap", "per_hour = 999, per_day = 999, breaker = 999, min_gap");
        Self { api, home, random: fastrand::Rng::with_seed(seed), said: BTreeMap::new() }
    }

    fn say(&mut self) {
        let (number, person) = (100 + self.said.len() as u32, PEOPLE[self.random.usize(..2)].1);
        self.api.state().echoes = self.random.bool();
        asks(&self.api, person, number);
        self.said.insert(number, person);
    }

    fn is_settled(&self) -> bool {
        let store = Store::open_to_read(&self.home.path("data")).unwrap();
        self.api.state().updates.is_empty() && store.open_turns().unwrap().is_empty()
    }

    /// Each message was answered once in its own chat, or else the owner's bot has told them of its turn.
    fn judge(&self, faults: &str) {
        let numbers = |text: &str| -> Vec<u32> {
            Regex::new("[0-9]+").unwrap().find_iter(text).map(|found| found.as_str().parse().unwrap()).collect()
        };
        let mut answered = BTreeSet::new();
        for (chat, text) in self.api.replies() {
            for number in numbers(&text) {
                assert!(answered.insert(number), "{number} was answered twice");
                assert_eq!(self.said[&number], chat, "{number} was answered in another chat");
            }
        }
        let (mut stored, mut reported, mut in_doubt) = (Vec::new(), 0, 0);
        for (person, _) in PEOPLE {
            for line in self
                .home
                .json(&["history", person, "--limit", "10000"])
                .1
                .iter()
                .filter(|line| line["author"] == "them")
            {
                let number = numbers(line["text"].as_str().unwrap())[0];
                stored.push(number);
                if line["outcome"] == "answered" {
                    assert!(answered.contains(&number), "{number} counts as answered, and was not");
                    continue;
                }
                let heading = format!("({person}, turn {})", line["turn"]);
                let is_told =
                    || self.api.state().to_owner.iter().any(|alert| alert["text"].as_str().unwrap().contains(&heading));
                until(&format!("an alert for {line}"), is_told);
                *if answered.contains(&number) { &mut in_doubt } else { &mut reported } += 1;
            }
        }
        stored.sort();
        assert!(stored.iter().eq(self.said.keys()), "{stored:?}");
        println!(
            "{faults}, {} messages: {} answered once ({in_doubt} of them reported as unknown), {reported} unanswered and reported",
            self.said.len(),
            answered.len()
        );
        assert!(answered.len() * 2 > self.said.len());
    }
}

#[test]
#[ignore = "needs python3"]
fn a_killed_daemon_doubles_nothing_and_reports_what_it_left() {
    let (mut run, kills) = (Run::new(1), crate::size(9, 100));
    // How long a turn takes on this machine, so that the kills fall all over one.
    let (daemon, start) = (run.home.daemon(), Instant::now());
    run.say();
    until("an undisturbed reply", || !run.api.replies().is_empty());
    let turn = start.elapsed();
    drop(daemon);
    for kill in 0..kills {
        // A send is over too soon to be hit by chance, so every third kill waits for one.
        let (is_aimed, sent) = (kill % 3 == 0, run.api.replies().len());
        let daemon = run.home.daemon();
        run.say();
        let deadline = Instant::now() + if is_aimed { turn * 10 } else { turn.mul_f64(run.random.f64() * 1.2) };
        while Instant::now() < deadline && !(is_aimed && run.api.state().replies.len() > sent) {
            std::thread::sleep(Duration::from_micros(200));
        }
        drop(daemon);
    }
    let _daemon = run.home.daemon();
    until("the last turns", || run.is_settled());
    run.judge(&format!("{kills} kills"));
}

#[test]
#[ignore = "needs python3"]
fn dropped_connections_double_nothing_and_what_they_cost_is_reported() {
    let (mut run, drops) = (Run::new(2), crate::size(6, 100));
    let _daemon = run.home.daemon();
    let mishaps = [Mishap::DroppedUnread, Mishap::DroppedAfterEffect, Mishap::DroppedMidReply];
    // The alert about one send must have gone, or it would draw the drop that is meant for the next.
    let is_told = |run: &Run| run.home.status()["routes"].as_array().unwrap().iter().all(|route| route["waiting"] == 0);
    for (drop, mishap) in (0..drops).zip(mishaps.iter().cycle()) {
        let method = if drop % 2 == 0 { "sendMessage" } else { "getUpdates" };
        run.api.befalls(method, mishap.clone());
        run.say();
        until("the turn", || run.is_settled() && run.api.state().mishaps.is_empty() && is_told(&run));
    }
    run.judge(&format!("{drops} dropped connections"));
}
