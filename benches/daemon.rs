//! The binary as a whole, as its own process, against the simulated client. Run it through
//! `scripts/bench`; an argument picks one of the parts that `main` names.
#![allow(clippy::unwrap_used)]

#[cfg(target_os = "linux")]
#[path = "daemon/crowd.rs"]
mod crowd;
#[cfg(target_os = "linux")]
#[allow(dead_code)]
#[path = "../tests/suite/display.rs"]
mod display;
#[cfg(target_os = "linux")]
#[path = "daemon/first_start.rs"]
mod first_start;
#[cfg(target_os = "linux")]
#[allow(dead_code)]
#[path = "../tests/suite/home.rs"]
mod home;
#[cfg(target_os = "linux")]
#[path = "daemon/measure.rs"]
mod measure;
#[cfg(target_os = "linux")]
#[path = "daemon/resting.rs"]
mod resting;
#[cfg(target_os = "linux")]
#[path = "daemon/rig.rs"]
mod rig;
#[cfg(target_os = "linux")]
#[path = "daemon/statement.rs"]
mod statement;

#[cfg(target_os = "linux")]
fn main() {
    let picked: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts: [(&str, fn()); 8] = [
        ("wechat", measure::wechat),
        ("first-start", first_start::first_start),
        ("imessage", measure::imessage),
        ("resting", resting::resting),
        ("crowd", crowd::crowd),
        ("statement", statement::statement),
        ("soak-imessage", measure::soak_imessage),
        ("soak-wechat", measure::soak_wechat),
    ];
    for (_, part) in parts.iter().filter(|(name, _)| picked.is_empty() || picked.iter().any(|word| word == name)) {
        part();
    }
}

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("this benchmark needs Xvfb and /proc");
}
