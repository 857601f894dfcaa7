//! The measurements.

use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::display::Display;
use crate::home::lines_of;
use crate::rig::{ACTIVE, Load, Rig, TENFOLD, USUAL, bytes_served, handle, name};

const MESSAGES: usize = 21;
const SOAK: usize = 10_000;

fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

/// So that a message comes at any point between two polls.
fn pause(least: u64) {
    std::thread::sleep(Duration::from_millis(least + fastrand::u64(..200)));
}

pub fn question(number: usize) -> String {
    format!("第{number}件事有空聊吗")
}

/// Has someone write, as the `number`th message. Gives the seconds until the reply is confirmed, and those for which
/// the window was in front.
pub fn time_a_reply(rig: &Rig, display: &Display, number: usize) -> (f64, f64) {
    let spells = || {
        let lines = lines_of(&rig.home.path("client.jsonl"));
        lines.iter().filter_map(|line| line["in_front_seconds"].as_f64()).collect::<Vec<_>>()
    };
    let (earlier, start) = (spells().len(), Instant::now());
    display.says(&name(number % ACTIVE), &question(number));
    rig.wait_for_confirmed(number);
    let reply = start.elapsed().as_secs_f64();
    pause(2000);
    assert!(spells().len() > earlier, "the client logged no spell in front");
    (reply, spells()[earlier..].iter().sum())
}

pub fn wechat() {
    let [usual, tenfold] = [USUAL, TENFOLD].map(|load| {
        let mut display = Display::start();
        let rig = Rig::start(load, Some(&mut display));
        let served = bytes_served(&display);
        let (replies, held) = (1..=MESSAGES).map(|number| time_a_reply(&rig, &display, number)).unzip();
        let (reply, held) = (median(replies), median(held));
        println!(
            "WeChat, {} chats: notification to confirmed reply {reply:.2} s, desktop held {held:.2} s",
            load.chats
        );
        println!("  the X server sent {:.0} kB a message", (bytes_served(&display) - served) / 1e3 / MESSAGES as f64);
        idle(&rig, &display);
        reply
    });
    println!("WeChat at ten times the load: {:.2}x", tenfold / usual);
}

/// A single capture would show as megabytes from the X server.
fn idle(rig: &Rig, display: &Display) {
    const SPELL: Duration = Duration::from_secs(35);
    pause(3000);
    let (served, before) = (bytes_served(display), rig.processor_time());
    std::thread::sleep(SPELL);
    let share = (rig.processor_time() - before).as_secs_f64() / SPELL.as_secs_f64() * 100.0;
    println!(
        "  idle: {share:.2}% of a core, {:.0} MB, {:.0} kB from the X server",
        rig.megabytes(),
        (bytes_served(display) - served) / 1e3
    );
}

pub fn imessage() {
    let [usual, tenfold] = [USUAL, TENFOLD].map(|load| {
        let mut rig = Rig::start(load, None);
        let times = (1..=MESSAGES * 3).map(|number| {
            pause(100);
            rig.messages.add(&handle(number * 7 % load.chats), false, &question(number), Timestamp::now()).unwrap();
            let start = Instant::now();
            let called = rig.serve_a_send();
            rig.wait_for_confirmed(number);
            (called - start).as_secs_f64()
        });
        let time = median(times.collect());
        println!("iMessage, {} chats: new row to the send call {time:.3} s", load.chats);
        time
    });
    println!("iMessage at ten times the load: {:.2}x", tenfold / usual);
}

pub fn soak_imessage() {
    const AT_ONCE: usize = 10;
    let mut rig = Rig::start(Load { stored: 1000, ..USUAL }, None);
    for sent in (AT_ONCE..=SOAK).step_by(AT_ONCE) {
        for number in sent - AT_ONCE..sent {
            rig.messages.add(&handle(number % USUAL.chats), false, &question(number % 97), Timestamp::now()).unwrap();
        }
        for _ in 0..AT_ONCE {
            rig.serve_a_send();
        }
        if sent % 1000 == 0 {
            rig.wait_for_confirmed(sent);
            report_size(&rig, "iMessage", sent);
        }
    }
}

/// Each burst is taller than the pane, and no two messages are alike, so that the reader's cache turns over.
pub fn soak_wechat() {
    const BURST: usize = 25;
    let mut display = Display::start();
    // A burst can come just as the focus goes back. It then has no notification, and waits for a sweep.
    let rig = Rig::start(Load { stored: 1000, sweep: "5s", ..USUAL }, Some(&mut display));
    for sent in (BURST..=SOAK).step_by(BURST) {
        (sent - BURST..sent).for_each(|number| display.says(&name(sent / BURST % ACTIVE), &question(number)));
        rig.wait_for_answered(sent);
        if sent % 1000 == 0 {
            report_size(&rig, "WeChat", sent);
        }
    }
}

fn report_size(rig: &Rig, channel: &str, sent: usize) {
    // Long enough for the daemon to hand back what it has freed.
    pause(3000);
    println!("{channel} soak, {sent} messages answered: {:.1} MB, {} open files", rig.megabytes(), rig.open_files());
}
