//! A crash before each commit and each effect in turn. Just after one is just before the next, since
//! nothing in between outlives the process.

use understudy::internal::sim::stage::Eyes;

use super::cast::Place;
use super::run::Run;

#[test]
fn a_crash_at_any_step_breaks_no_rule() {
    let play = |seed, steps| {
        let mut run = Run::new(seed, Eyes::Perfect, Vec::new(), 3);
        run.fuse.set(steps);
        let tally =
            run.play().unwrap_or_else(|broken| panic!("seed {seed}, step {steps:?}: {broken}\n{}", run.transcript()));
        (run, tally)
    };
    let has_both_channels = |seed: &u64| {
        let received = play(*seed, None).0.testimony().received;
        let on_wechat = received.iter().filter(|(place, _)| matches!(place, Place::WeChat(_))).count();
        (on_wechat, received.len()) == (2, 3)
    };
    let seed = (0..).find(has_both_channels).unwrap();
    let (steps, mut all_answered) = (play(seed, None).0.fuse.steps_taken(), 0);
    for step in (0..steps).step_by(crate::size(5, 1)) {
        let (run, tally) = play(seed, Some(step));
        // A crash may leave one send unknown, and loses nothing else.
        assert!(
            run.crashes == 1 && tally.answered >= 2 && tally.unconfirmed == 0,
            "step {step}: {tally:?}\n{}",
            run.transcript()
        );
        all_answered += i64::from(tally.answered == 3);
    }
    println!("{steps} crash points; after {all_answered} of them every message was still answered");
}
