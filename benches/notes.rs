//! How long it takes to choose a turn's passages among 1,000 notes.

use std::hint::black_box;
use std::time::{Duration, Instant};

use understudy::internal::config::Config;
use understudy::internal::domain::knowledge::audience::Reader;

const EVERYDAY: &str = include_str!("../fixtures/distress/everyday-held-out.txt");
const CONFIG: &str = "identity = { owner = 'Zhou', agent = 'Ada' }\ndata_dir = 'data'\nknowledge.folder = 'notes'";
/// Until then, a new file is read again at each use.
const SETTLED: Duration = Duration::from_millis(2100);

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

fn main() -> anyhow::Result<()> {
    let (home, mut random) = (tempfile::tempdir()?, fastrand::Rng::with_seed(1));
    let (folder, lines) = (home.path().join("notes"), EVERYDAY.lines().collect::<Vec<_>>());
    std::fs::create_dir(&folder)?;
    let mut bytes = 0;
    for number in 0..1000 {
        let text = (0..20).map(|_| lines[random.usize(..lines.len())]).collect::<Vec<_>>().join("\n\n");
        bytes += text.len();
        let audience = ["everyone", "family"][usize::from(number % 4 == 0)];
        std::fs::write(folder.join(format!("{number}.md")), format!("---\nfor: {audience}\n---\n{text}"))?;
    }
    std::thread::sleep(SETTLED);
    let notes = Config::parse(CONFIG.as_bytes(), home.path())?.knowledge.notes.ok_or(anyhow::anyhow!("no folder"))?;
    let reader = Reader { id: "lin", group: false, relationship: None };
    println!("reading 1,000 notes of {} KB in all: {:.0?}", bytes / 1000, time(|| notes.survey(&[])));
    let median = |choose: &dyn Fn(&str) -> usize| {
        let mut times: Vec<Duration> = lines.iter().take(200).map(|line| time(|| choose(line))).collect();
        times.sort();
        times[times.len() / 2]
    };
    println!("for a request: median {:.1?}", median(&|line| notes.choose(reader, None, &[(line, 1.0)], 6000).len()));
    println!(
        "for the gates: median {:.1?}",
        median(&|line| notes.choose_again(reader, None, &[(line, 1.0)], 6000).len())
    );
    std::fs::write(folder.join("0.md"), "new")?;
    println!("after one is saved: {:.0?}", time(|| notes.survey(&[])));
    Ok(())
}
