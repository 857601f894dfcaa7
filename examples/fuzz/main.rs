//! Fuzzes everything that parses what others wrote. `scripts/fuzz` builds and runs it, naming a target in
//! `UNDERSTUDY_FUZZ`.
#![no_main]

mod targets;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use targets::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("UNDERSTUDY_FUZZ").unwrap_or_default();
    let found = TARGETS.iter().find(|(name, ..)| *name == wanted);
    *found.unwrap_or_else(|| panic!("set UNDERSTUDY_FUZZ to the name of a target"))
});

fuzz_target!(|data: &[u8]| {
    static INPUTS: AtomicU64 = AtomicU64::new(0);
    static UNDERSTOOD: AtomicU64 = AtomicU64::new(0);
    let (_, _, run) = *TARGET;
    UNDERSTOOD.fetch_add(run(data).into(), Ordering::Relaxed);
    let inputs = INPUTS.fetch_add(1, Ordering::Relaxed) + 1;
    // libFuzzer ends the process itself, so the share is given along the way.
    if inputs.is_power_of_two() {
        eprintln!("understood: {}%", UNDERSTOOD.load(Ordering::Relaxed) * 100 / inputs);
    }
});

// Most changes break the UTF-8, JSON or TOML, and so would test only another crate's parser. Those are mostly tried again.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let ((_, is_well_formed, _), before) = (*TARGET, data[..size].to_vec());
    let mut changed = fuzzer_mutate(data, size, max_size);
    for _ in 0..seed % 32 {
        if is_well_formed(&data[..changed]) {
            break;
        }
        data[..size].copy_from_slice(&before);
        changed = fuzzer_mutate(data, size, max_size);
    }
    changed
});
