//! The reader against RapidOCR, taking turns on the same frames. Run it through `scripts/bench`.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use understudy::internal::channel::wechat::look::Reader;
use understudy::internal::channel::window::screen::{Look as _, Position, Screen};
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::{Bubble, Client};
use understudy::internal::sim::font::Font;
use understudy::internal::sim::look::Style;
use understudy::internal::sim::scene::Scene;
use understudy::internal::system::frame::Frame;
use understudy::internal::vision::download;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const TEXTS: [&str; 6] = [
    "周六有空吗？",
    "我问一下老周再回你。\n小凝 · Agent · 2135",
    "See you at the station",
    "我刚到杭州，这边下雨了，出门记得带伞",
    "好的",
    "下午三点在公司楼下见",
];

struct RapidOcr(Child);

impl RapidOcr {
    fn start() -> Result<Self> {
        let mut python = Command::new(std::env::var_os("RAPIDOCR_PYTHON").context("run this through scripts/bench")?);
        Ok(Self(
            python
                .arg(format!("{ROOT}/benches/rapidocr_baseline.py"))
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()?,
        ))
    }

    fn time(&mut self, picture: &Path) -> Result<f64> {
        writeln!(self.0.stdin.as_mut().context("no pipe")?, "{}", picture.display())?;
        let line =
            BufReader::new(self.0.stdout.as_mut().context("no pipe")?).lines().next().context("RapidOCR ended")??;
        // Its threads spin for a while after a run, which would slow ours.
        std::thread::sleep(Duration::from_millis(500));
        Ok(line.parse()?)
    }
}

fn time(reader: &mut Reader, frame: &Frame) -> Result<(f64, Screen)> {
    let start = Instant::now();
    let screen = reader.read(frame)?;
    Ok((start.elapsed().as_secs_f64() * 1000.0, screen))
}

fn time_after(reader: &mut Reader, before: &Frame, frame: &Frame) -> Result<f64> {
    reader.forget();
    reader.read(before)?;
    Ok(time(reader, frame)?.0)
}

/// The picture as it was before its last text bubble came: the pane scrolled back by that much.
fn before_last_bubble(frame: &Frame, screen: &Screen) -> Option<Frame> {
    let pane = screen.places.messages?;
    let last = screen
        .messages
        .iter()
        .rposition(|item| item.side != Position::System && item.text.is_some() && !item.clipped.any())?;
    let shift = pane.bottom - screen.messages[last.checked_sub(1)?].rect.bottom - 6;
    let mut before = frame.clone();
    // What scrolls out of view at the top was never in the picture, so the pane's edge stands in.
    let ground = frame.at(pane.centre().x, screen.messages[last - 1].rect.bottom + 3);
    for y in pane.top..pane.bottom {
        (pane.left..pane.right)
            .for_each(|x| before.set(x, y, if y - shift < pane.top { ground } else { frame.at(x, y - shift) }));
    }
    Some(before)
}

fn busy_client(look: Style) -> Result<Client> {
    let mut client = Client::new(look, Font::find()?, "2026-12-24T21:30[+08:00]".parse()?);
    for (index, name) in [
        "林小雨",
        "Sam",
        "售后群",
        "妈妈",
        "李经理",
        "张三",
        "陈老师",
        "房东",
        "Alice",
        "周末羽毛球",
        "王",
        "Design Team",
        "小区物业",
        "快递",
    ]
    .into_iter()
    .enumerate()
    {
        let chat = client.add_chat(name, None);
        (0..14).for_each(|number| {
            client.append(
                chat,
                Bubble::new(number % 2 == 1, Kind::Text, &format!("{}{}", TEXTS[(index + number) % 6], index + number)),
            )
        });
        client.open_chat(chat);
    }
    Ok(client)
}

fn report(name: &str, pairs: &[(f64, f64)]) {
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    let [ours, theirs, ratio] = [
        pairs.iter().map(|pair| pair.0).collect(),
        pairs.iter().map(|pair| pair.1).collect(),
        pairs.iter().map(|pair| pair.1 / pair.0).collect(),
    ]
    .map(median);
    println!("{name}, {} frames: {ours:.2} ms, RapidOCR {theirs:.0} ms, median ratio {ratio:.1}x", pairs.len());
}

/// The binary's peak resident size over these pictures, from Linux's own count.
fn peak_megabytes(pictures: &[PathBuf]) -> Result<f64> {
    let mut child = Command::new(env!("CARGO_BIN_EXE_understudy"))
        .arg("read-screen")
        .args(pictures)
        .stdout(Stdio::null())
        .spawn()?;
    let mut peak = None;
    while child.try_wait()?.is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok())
            .or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(peak.context("peak memory is measured only on Linux")? * 1024.0 / 1e6)
}

fn main() -> Result<()> {
    let (mut reader, mut rapid, scratch) =
        (Reader::load(&download::find(None)?)?, RapidOcr::start()?, tempfile::tempdir()?);
    let files = std::fs::read_dir(format!("{ROOT}/../shared/screens"))
        .context("the real screenshots in ../shared are missing")?;
    let pictures: Vec<PathBuf> = files
        .flatten()
        .map(|file| file.path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "png"))
        .collect();
    rapid.time(&pictures[0])?;
    reader.read(&Frame::open(&pictures[0])?)?;

    let (mut first, mut scrolled, mut unchanged, mut simulated) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for picture in &pictures {
        let (frame, theirs) = (Frame::open(picture)?, rapid.time(picture)?);
        reader.forget();
        let (ours, screen) = time(&mut reader, &frame)?;
        first.push((ours, theirs));
        unchanged.push((time(&mut reader, &frame.clone())?.0, theirs));
        if let Some(before) = before_last_bubble(&frame, &screen) {
            scrolled.push((time_after(&mut reader, &before, &frame)?, theirs));
        }
    }
    for (index, text) in TEXTS.iter().enumerate().take(5) {
        let mut client = busy_client(Style { scale: [1.0, 2.0][index % 2], ..Style::default() })?;
        let before = Scene::of(&client).paint(&client);
        client.append(13, Bubble::new(index == 1, Kind::Text, text));
        let (frame, path) = (Scene::of(&client).paint(&client), scratch.path().join("new.png"));
        frame.save(&path)?;
        simulated.push((time_after(&mut reader, &before, &frame)?, rapid.time(&path)?));
    }
    report("first read, real", &first);
    report("one new bubble and a scroll, real", &scrolled);
    report("one new bubble, a scroll and a new list preview, simulated", &simulated);
    report("unchanged, real", &unchanged);

    let mut large = Vec::new();
    for index in 0..6 {
        let mut client =
            busy_client(Style { scale: 2.0, width: 1470, height: 923, dark: index % 2 == 0, ..Style::default() })?;
        client.append(13, Bubble::new(false, Kind::Text, &TEXTS[3].repeat(index * 3 + 1)));
        large.push(scratch.path().join(format!("{index}.png")));
        Scene::of(&client).paint(&client).save(&large[index])?;
    }
    println!("peak memory over six 2940x1846 frames: {:.0} MB", peak_megabytes(&large)?);
    Ok(())
}
