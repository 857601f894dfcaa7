//! Transcripts of seeded runs, which `scripts/transcripts` keeps to show that a move of code changed nothing.

use std::sync::atomic::Ordering;

use understudy::internal::sim::stage::Eyes;

use super::mischief::{CHAT_FAULTS, FAULTS};
use super::run::Run;
use super::seeds::{MESSAGES_A_RUN, MESSAGES_A_WHOLE_RUN, faults_of};
use super::{owner, setting};

/// An odd seed has the owner in it, and every other one of those has no fault.
fn transcript(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let with_owner = seed % 2 == 1;
    let mut run = if with_owner {
        let faults = if seed % 4 == 1 { Vec::new() } else { faults_of(seed, CHAT_FAULTS) };
        Run::with_config(&owner::config(&mut random), seed, Eyes::Perfect, faults, MESSAGES_A_RUN)
    } else {
        Run::whole(seed, Eyes::Perfect, faults_of(seed, FAULTS), MESSAGES_A_WHOLE_RUN)
    };
    run.fuse.counts_commits.store(false, Ordering::SeqCst);
    let ending = if with_owner { owner::play(&mut run, &mut random) } else { run.play().map(drop) };
    format!("{}\n{ending:?}\n", run.transcript())
}

/// With `UNDERSTUDY_TRANSCRIPTS=FOLDER`, each is written there instead of being played again.
#[test]
fn a_seed_gives_the_same_transcript_each_time() {
    let folder = std::env::var_os("UNDERSTUDY_TRANSCRIPTS").map(std::path::PathBuf::from);
    let check = |seed: u64| {
        let first = transcript(seed);
        match &folder {
            Some(folder) => std::fs::write(folder.join(format!("{seed}.txt")), first).unwrap(),
            None => assert!(first == transcript(seed) && first.ends_with("Ok(())\n"), "seed {seed}: {first}"),
        }
    };
    let seeds = setting("UNDERSTUDY_SEEDS").unwrap_or(4);
    std::thread::scope(|scope| {
        scope.spawn(|| (0..seeds / 2).for_each(check));
        (seeds / 2..seeds).for_each(check);
    });
}
