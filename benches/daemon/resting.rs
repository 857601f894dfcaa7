//! Ten minutes at rest with both channels on and the default sweeps, and the first reply after them.
//!
//! `UNDERSTUDY_REST_SECONDS` sets another length. With `UNDERSTUDY_BASELINE_BINARY`, that binary rests meanwhile, on
//! a display of its own.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::display::Display;
use crate::measure::{question, time_a_reply};
use crate::rig::{ACTIVE, Load, Rig, USUAL, handle};

const BASELINE: &str = "UNDERSTUDY_BASELINE_BINARY";
const SAMPLES: u32 = 60;

pub fn resting() {
    let baseline = std::env::var_os(BASELINE).map(rest_beside);
    let seconds = std::env::var("UNDERSTUDY_REST_SECONDS").map_or(600, |seconds| seconds.parse().unwrap());
    let mut display = Display::start();
    let mut rig = Rig::start(Load { sweep: "60s", ..USUAL }, Some(&mut display));
    for number in 1..=ACTIVE {
        time_a_reply(&rig, &display, number);
    }
    for number in ACTIVE + 1..=2 * ACTIVE {
        rig.messages.add(&handle(number), false, &question(number), Timestamp::now()).unwrap();
        rig.serve_a_send();
        rig.wait_for_confirmed(number);
    }

    let (start, before) = (Instant::now(), processor_seconds(&rig));
    let sample = |_| {
        std::thread::sleep(Duration::from_secs(seconds) / SAMPLES);
        Resident::of(&rig)
    };
    let mut sizes: Vec<Resident> = (0..SAMPLES).map(sample).collect();
    let share = (processor_seconds(&rig) - before) / start.elapsed().as_secs_f64() * 100.0;
    println!("At rest for {seconds} s, with sweeps: {share:.3}% of a core");
    println!("  resident at the end: {}", sizes[sizes.len() - 1]);
    sizes.sort_by(|one, other| one.total().total_cmp(&other.total()));
    println!("  the median: {}", sizes[sizes.len() / 2]);
    println!("  at most: {}", sizes[sizes.len() - 1]);
    let (reply, held) = time_a_reply(&rig, &display, 2 * ACTIVE + 1);
    println!("  then notification to confirmed reply {reply:.2} s, desktop held {held:.2} s");

    if let Some(baseline) = baseline {
        let output = baseline.wait_with_output().unwrap();
        assert!(output.status.success(), "the baseline's run failed");
        print!("The baseline, meanwhile. {}", String::from_utf8_lossy(&output.stdout));
    }
}

/// This benchmark once more, with another binary.
fn rest_beside(binary: std::ffi::OsString) -> Child {
    let mut bench = Command::new(std::env::current_exe().unwrap());
    bench.arg("resting").env_remove(BASELINE).env("UNDERSTUDY_TEST_BINARY", binary);
    bench.stdout(Stdio::piped()).spawn().unwrap()
}

/// In the daemon and in the kernel for it, with its threads and children that have ended. It is exact to a few
/// hundredths of a second.
fn processor_seconds(rig: &Rig) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", rig.daemon.0.id())).unwrap();
    // From `utime` to `cstime`.
    let ticks = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(4);
    ticks.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / rustix::param::clock_ticks_per_second() as f64
}

/// In megabytes.
struct Resident {
    anonymous: f64,
    /// Mostly the program's own code, which the system can drop and read again.
    of_files: f64,
}

impl Resident {
    fn of(rig: &Rig) -> Self {
        let status = std::fs::read_to_string(format!("/proc/{}/status", rig.daemon.0.id())).unwrap();
        let megabytes = |label: &str| {
            let kibibytes = status.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next());
            kibibytes.unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
        };
        Self { anonymous: megabytes("RssAnon:"), of_files: megabytes("VmRSS:") - megabytes("RssAnon:") }
    }

    fn total(&self) -> f64 {
        self.anonymous + self.of_files
    }
}

impl std::fmt::Display for Resident {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{:.1} MB ({:.1} anonymous, {:.1} backed by files)",
            self.total(),
            self.anonymous,
            self.of_files
        )
    }
}
