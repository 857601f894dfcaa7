//! How long it takes to classify one message, with the word lists and the distress classifier.

use std::hint::black_box;
use std::time::{Duration, Instant};

use understudy::internal::domain::intent::classify;
use understudy::internal::domain::message::MAX_CHARACTERS;

const EVERYDAY: &str = include_str!("../fixtures/distress/everyday-held-out.txt");
const AT_RISK: &str = include_str!("../fixtures/distress/at-risk-held-out.txt");

fn time(text: &str) -> Duration {
    let start = Instant::now();
    black_box(classify(black_box(text), None));
    start.elapsed()
}

fn main() {
    let pass = || EVERYDAY.lines().chain(AT_RISK.lines()).map(time).collect::<Vec<_>>();
    println!("a first pass, which compiles the lists: {:.0?}", pass().iter().sum::<Duration>());
    let mut times = pass();
    times.sort();
    println!("one message: median {:.0?}, slowest {:.0?}", times[times.len() / 2], times[times.len() - 1]);
    for length in [MAX_CHARACTERS / 100, MAX_CHARACTERS / 10, MAX_CHARACTERS] {
        // With no break and a word to score in every window, this is the classifier's worst case.
        let text: String = "会议结束以后去吃饭".chars().cycle().take(length).collect();
        println!("{length} characters: {:.1?}", (0..5).map(|_| time(&text)).min().unwrap_or_default());
    }
}
