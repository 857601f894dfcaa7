//! Many seeded runs. `UNDERSTUDY_SEEDS=N` says how many and `UNDERSTUDY_FIRST_SEED=N` from where.
//! `UNDERSTUDY_MESSAGES=N` says how many messages each has in `no_rule_breaks_under_faults`.
//! `UNDERSTUDY_SEED=N` replays one and prints its transcript.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use understudy::internal::sim::stage::Eyes;

use super::mischief::{CHAT_FAULTS, FAULTS, Fault};
use super::run::Run;
use super::setting;
use super::talk::Length;
use super::tally::Tally;

pub const MESSAGES_A_RUN: usize = 12;
/// As many, and a few more for the bridge and Telegram.
pub const MESSAGES_A_WHOLE_RUN: usize = 18;
const RUNS_BETWEEN_REPORTS: usize = 250;

/// Each seed has its own few kinds of fault, or its own many: with all at once, little would get far.
pub fn faults_of(seed: u64, kinds: &[Fault]) -> Vec<Fault> {
    let mut random = fastrand::Rng::with_seed(!seed);
    let mut faults = kinds.to_vec();
    random.shuffle(&mut faults);
    faults.truncate(random.usize(2..=kinds.len()));
    faults
}

fn try_seeds(usual: u64, messages: usize, eyes: Eyes, faults: fn(u64) -> Vec<Fault>) {
    let replayed = setting("UNDERSTUDY_SEED");
    let first = replayed.or(setting("UNDERSTUDY_FIRST_SEED")).unwrap_or(0);
    let end = first + if replayed.is_some() { 1 } else { setting("UNDERSTUDY_SEEDS").unwrap_or(usual) };
    let (next, sum, broke) = (AtomicU64::new(first), Mutex::new(Tally::default()), Mutex::new(Vec::new()));
    let play = |seed| {
        let mut run = Run::whole(seed, eyes, faults(seed), messages);
        let verdict = catch_unwind(AssertUnwindSafe(|| run.play())).unwrap_or_else(|_| Err("panicked".into()));
        if replayed.is_some() {
            println!("{:?}\n{}", faults(seed), run.transcript());
        }
        match verdict {
            Ok(tally) => {
                let sum = &mut *sum.lock().unwrap();
                *sum = sum.add(tally);
                if sum.runs.is_multiple_of(RUNS_BETWEEN_REPORTS) {
                    print!("So far: {sum}");
                }
            }
            Err(broken) => {
                println!("UNDERSTUDY_SEED={seed}: {broken}");
                broke.lock().unwrap().push(seed);
            }
        }
    };
    let seeds = || std::iter::repeat_with(|| next.fetch_add(1, Ordering::SeqCst)).take_while(|seed| *seed < end);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| seeds().for_each(play));
        }
    });
    let (tally, broke) = (sum.into_inner().unwrap(), broke.into_inner().unwrap());
    print!("Of seeds {first} to {}, {} broke a rule. The others: {tally}", end - 1, broke.len());
    assert!(broke.is_empty(), "seeds broke a rule: {broke:?}");
    assert_eq!(tally.channels.iter().map(|share| share.messages).sum::<usize>(), tally.total());
    // A daemon that does nothing breaks no rule.
    assert!(replayed.is_some() || tally.answered * 2 > tally.total());
    assert!(tally.runs < 20 || tally.channels.iter().all(|share| share.replies * 2 > tally.runs));
    assert!(tally.runs < 20 || [tally.tasks_run * 3, tally.pushes].iter().all(|done| done * 2 > tally.runs));
    assert!(tally.runs < 20 || [tally.copied, tally.marked_unread].iter().all(|done| done * 2 > tally.runs));
    let media = [(tally.voices_answered, tally.voices), (tally.pictures_answered, tally.pictures)];
    assert!(tally.runs < 20 || media.iter().all(|(answered, all)| answered * 3 > *all));
    let errands = [tally.promises, tally.holding_lines, tally.answers, tally.follow_ups];
    assert!(tally.runs < 20 || errands.iter().all(|sent| sent * 5 > tally.runs));
}

#[test]
fn no_rule_breaks_under_faults() {
    let messages = setting("UNDERSTUDY_MESSAGES").map_or(MESSAGES_A_WHOLE_RUN, |messages| messages as usize);
    try_seeds(crate::size(100, 2000), messages, Eyes::Perfect, |seed| faults_of(seed, FAULTS));
}

#[test]
fn long_and_lively_runs_break_no_rule() {
    try_seeds(crate::size(4, 100), 200, Eyes::Perfect, |seed| faults_of(seed, FAULTS));
}

#[test]
fn with_no_fault_everything_is_answered() {
    try_seeds(crate::size(30, 1000), MESSAGES_A_WHOLE_RUN, Eyes::Perfect, |_| Vec::new());
}

/// One question comes again and again, so two pages nearly fit together in a second way.
#[test]
fn a_pane_that_nearly_repeats_itself_raises_no_alert() {
    for seed in [1609, 2811, 4301, 7093, 7576] {
        assert_eq!(Run::new(seed, Eyes::Perfect, Vec::new(), MESSAGES_A_RUN).play().err(), None, "seed {seed}");
    }
}

/// The client stalls with our copy or paste still to come, and in the second the daemon crashes meanwhile.
#[test]
fn what_a_stalled_client_does_late_is_waited_for() {
    for seed in [40870, 279] {
        let mut run = Run::new(seed, Eyes::Perfect, faults_of(seed, CHAT_FAULTS), MESSAGES_A_RUN);
        assert_eq!(run.play().err(), None, "seed {seed}");
    }
}

/// The owner switches chats in the instant before a paste, and the daemon crashes. A change to the daemon can change
/// what a seed does, so `leftovers.rs` plays that sequence by hand too.
#[test]
fn a_draft_that_strays_before_a_crash_is_reported_in_seed_37133() {
    let seed = 37133;
    let mut run = Run::new(seed, Eyes::Perfect, faults_of(seed, CHAT_FAULTS), MESSAGES_A_RUN);
    assert_eq!(run.play().err(), None);
    assert_eq!(Run::whole(seed, Eyes::Perfect, faults_of(seed, FAULTS), MESSAGES_A_WHOLE_RUN).play().err(), None);
}

/// In turn: a half-drawn menu outlives a crash, a banner comes over a menu, the numbers of several messages are
/// redacted as one, a scroll falls short by one of several identical messages, a scrolled pane ends on a message much
/// like the chat's last, a late scroll lands together with the next, a swallowed one stops short of the end, the owner
/// and a friend both repeat their last words, a crash leaves the pane scrolled, a namesake leaves a chat that is
/// waiting to be read again, and a picture that cannot be cut out ends the wait for a transcript.
#[test]
fn what_long_runs_have_found_stays_mended() {
    for seed in [710_036, 710_046, 710_127, 710_240, 740_435, 756_168, 756_817, 756_952, 760_634, 760_692, 768_028] {
        let mut run = Run::whole(seed, Eyes::Perfect, faults_of(seed, FAULTS), Length::LONGEST.0);
        assert_eq!(run.play().err(), None, "seed {seed}");
    }
}

#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn the_rules_hold_through_real_pixels() {
    try_seeds(crate::size(2, 20), MESSAGES_A_WHOLE_RUN, Eyes::Pixels, |seed| {
        if seed == 0 { Vec::new() } else { faults_of(seed, FAULTS) }
    });
}
