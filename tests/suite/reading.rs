//! The reader on real screenshots, and on seeded frames of the simulated client.

use std::path::{Path, PathBuf};

use image::imageops::{FilterType, resize};
use image::{Rgb, RgbImage};
use serde_json::Value;
use understudy::internal::channel::wechat::look::Reader;
use understudy::internal::channel::window::annotate;
use understudy::internal::channel::window::screen::{Item, Look as _, OverlayKind, Position, Screen, Section, State};
use understudy::internal::domain::message::Kind;
use understudy::internal::domain::text::{fold, letters, same_reading};
use understudy::internal::sim::client::{Bubble, Client};
use understudy::internal::sim::font::Font;
use understudy::internal::sim::look::Style;
use understudy::internal::sim::scene::Scene;
use understudy::internal::system::frame::Frame;
use understudy::internal::system::geometry::Point;
use understudy::internal::vision::download;

use crate::home::{Home, shared};

pub fn reader() -> Reader {
    Reader::load(&download::find(None).unwrap()).unwrap()
}

fn real_pictures() -> Vec<PathBuf> {
    let files = std::fs::read_dir(shared("screens")).unwrap().map(|file| file.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|ending| ending == "png")).collect()
}

/// The summary of the scorer that comes with the real pictures.
fn score(folder: &Path) -> Value {
    let mut scorer = std::process::Command::new("python3");
    let output = scorer
        .arg(shared("tools/score_screens.py"))
        .arg(Home::new("").command(&[]).get_program())
        .arg(folder)
        .arg("-v")
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    println!("{}", report.lines().filter(|line| !line.starts_with("ok")).collect::<Vec<_>>().join("\n"));
    serde_json::from_str(report.lines().last().unwrap()).unwrap()
}

#[test]
#[ignore = "needs ../shared, python3 and the recogniser"]
fn shared_real_screenshots_are_read_right() {
    let summary = score(&shared("screens"));
    assert!(summary["screens"].as_u64() >= Some(29), "{summary}");
    assert!(summary["screens_right"].as_u64() >= summary["screens"].as_u64().map(|all| all - 2), "{summary}");
    assert!(summary["wrong_side"] == 0 && summary["extra"] == 0, "{summary}");
    assert!(summary["char_accuracy"].as_f64() >= Some(0.98), "{summary}");
}

#[test]
#[ignore = "needs ../shared, python3 and the recogniser"]
fn shared_real_screenshots_rescaled_shifted_and_recompressed_gain_no_message_and_no_wrong_side() {
    type Shift = fn([f32; 3]) -> [f32; 3];
    let (plain, warm, muted): (Shift, Shift, Shift) =
        (|rgb| rgb, |[r, g, b]| [r + 4.0, g, b * 0.96], |rgb| rgb.map(|value| value * 0.75 + rgb[1] * 0.25));
    let variants = [
        ("0.8x", 0.8, plain, None),
        ("JPEG", 1.0, plain, Some(80)),
        ("1.5x muted", 1.5, muted, None),
        ("1.25x warm", 1.25, warm, None),
        ("2x", 2.0, plain, None),
    ];
    for (name, scale, shift, quality) in variants.into_iter().take(crate::size(3, variants.len())) {
        let folder = tempfile::tempdir().unwrap();
        for picture in real_pictures() {
            let original = image::open(&picture).unwrap().into_rgb8();
            let size = |pixels: u32| (pixels as f32 * scale).round() as u32;
            let mut changed: RgbImage =
                resize(&original, size(original.width()), size(original.height()), FilterType::CatmullRom);
            changed
                .pixels_mut()
                .for_each(|pixel| *pixel = Rgb(shift(pixel.0.map(f32::from)).map(|value| value.round() as u8)));
            let path = folder.path().join(picture.file_name().unwrap());
            match quality {
                Some(quality) => changed
                    .write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(
                        std::io::BufWriter::new(std::fs::File::create(&path).unwrap()),
                        quality,
                    ))
                    .unwrap(),
                None => changed.save(&path).unwrap(),
            }
            std::fs::copy(picture.with_extension("json"), path.with_extension("json")).unwrap();
        }
        println!("{name}");
        let summary = score(folder.path());
        assert!(summary["wrong_side"] == 0 && summary["extra"] == 0, "{name}: {summary}");
        assert!(summary["screens_right"].as_u64() >= Some(24), "{name}: {summary}");
    }
}

#[test]
#[ignore = "needs ../shared and the recogniser"]
fn shared_details_that_the_scorer_leaves_out_are_read_too() {
    let mut reader = reader();
    let mut read = |name: &str| reader.read(&Frame::open(&shared(&format!("screens/{name}.png"))).unwrap()).unwrap();
    let kinds = |screen: &Screen| {
        screen
            .messages
            .iter()
            .filter(|item| !item.clipped.any())
            .map(|item| item.kind.word())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(kinds(&read("win4-light-file-01")), "time image text file text");
    assert_eq!(kinds(&read("mac3-dark-group-02")), "time sticker notice time card");
    assert_eq!(kinds(&read("win3-light-voice-01")), "voice image text");
    let voice = read("win3-light-voice-01").messages.into_iter().find(|item| item.side == Position::In).unwrap();
    let words = voice.transcript().unwrap();
    assert!(
        words.starts_with("我在躺着刷手机呢") && letters(words).ends_with("聊天了") && !words.contains('\n'),
        "{words}"
    );
    let unread = read("win4-dark-unread-01");
    assert_eq!(
        (unread.chats.iter().map(|row| row.unread_count).collect::<Vec<_>>(), unread.send_enabled),
        (vec![Some(1), Some(5), None], Some(false))
    );
    let group = read("win3-light-group-01");
    assert_eq!((group.members, group.messages[1].mentions.len()), (Some(6), 1));
    assert!(read("win3-light-quote-01").messages.last().unwrap().quote.as_ref().unwrap().ends_with("只有短线可以搞"));

    let overlays = |screen: &Screen| screen.overlays.iter().map(|overlay| overlay.kind).collect::<Vec<_>>();
    let quotes = |screen: &Screen| screen.messages.iter().filter(|item| item.quote.is_some()).count();
    for name in ["mac4-dark-pill-01", "win3-light-pill-01"] {
        let screen = read(name);
        assert_eq!(
            (overlays(&screen), quotes(&screen), screen.doubtful),
            (vec![OverlayKind::Pill], 1, false),
            "{name}"
        );
    }
    let bot = read("mac4-dark-clawbot-01");
    assert_eq!((overlays(&bot), bot.doubtful, bot.input_visible), (vec![OverlayKind::Drawer], true, true));
    let menu = read("mac2-light-menu-01");
    assert!(menu.doubtful || menu.state == State::CannotSee);
    assert_eq!(read("win3-light-mention-01").messages[0].mentions, ["chatbot"]);
    let results = read("win3-light-search-02").results;
    let exact = results.iter().filter(|result| result.name == "文件传输助手").map(|result| result.section);
    assert_eq!(exact.collect::<Vec<_>>(), [Section::Contacts, Section::Other]);
    assert!(results.len() == 11 && results.iter().all(|result| result.name.starts_with("文件传输助手")));
    let cut = read("win3-light-file-01").messages.pop().unwrap();
    assert!(cut.clipped.bottom && cut.text.unwrap().ends_with("你只是个小丑"));
    // Its title is of rare characters, which bytes alone leave in too much doubt to open the chat.
    assert!(read("win3-light-voice-01").title_confidence >= understudy::internal::channel::window::screen::SURE);
    assert!(read("mac3-light-direct-01").messages.pop().unwrap().text.unwrap().contains("———From"));
    assert!(read("win3-light-input-02").input.starts_with("requirements.txt"));
    assert_eq!(read("win4-light-direct-04").messages[1].text.as_ref().unwrap().lines().count(), 12);
}

#[test]
#[ignore = "needs ../shared and the recogniser"]
fn shared_a_covered_annotation_leaves_nothing_to_read() {
    let mut reader = reader();
    for picture in real_pictures() {
        let frame = Frame::open(&picture).unwrap();
        let screen = reader.read(&frame).unwrap();
        // As if the reader had found nothing, which is when people report a frame.
        let covered = annotate::cover(&frame, &Screen::default());
        let lines =
            screen.messages.iter().flat_map(|item| &item.lines).map(|line| line.rect).chain(screen.places.title);
        for line in lines {
            let green = |frame: &Frame, x, y| (frame.at(x, y) >> 8) as u8;
            let ground = green(&frame, line.left - 2, line.top - 1);
            let pixels = (line.top..line.bottom).flat_map(|y| (line.left..line.right).map(move |x| (x, y)));
            let ink: Vec<_> = pixels.filter(|(x, y)| green(&frame, *x, *y).abs_diff(ground) > 25).collect();
            let left = ink.iter().filter(|(x, y)| covered.at(*x, *y) != annotate::COVER).count();
            // A long dash is a straight line, and stays.
            assert!(
                left * 5 <= ink.len(),
                "{}: {left} of {} pixels of ink are left in {line:?}",
                picture.display(),
                ink.len()
            );
        }
    }
}

const NAMES: [&str; 12] = [
    "林小雨",
    "王",
    "张三",
    "李经理",
    "Sam",
    "Alice Chen",
    "售后群",
    "妈妈",
    "周末羽毛球",
    "陈老师",
    "Design Team",
    "房东",
];
const TEXTS: [&str; 16] = [
    "好",
    "11",
    "10:30",
    "今天能到吗",
    "已发送给你了",
    "周六有空吗？一起吃个饭",
    "订单 T-1001 已经发货了",
    "See you at the station",
    "Could you send the slides before the meeting tomorrow morning? Thanks a lot",
    "我刚到杭州，这边下雨了，你出门记得带伞，晚上要是有空的话我们去湖边那家店坐一会儿吧",
    "我问一下老周再回你。\n小凝 · Agent · 2135",
    "哈哈哈哈",
    "没问题",
    "第一行\n第二行\n第三行",
    "@小凝 帮我查一下",
    "下午三点在公司楼下见",
];

fn fonts() -> Vec<Font> {
    Font::installed().iter().map(|path| Font::load(path).unwrap()).collect()
}

fn seeded_client(seed: u64, fonts: &[Font]) -> Client {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut client = Client::new(
        Style::random(&mut random),
        fonts[random.usize(..fonts.len())].clone(),
        "2026-12-24T21:30[+08:00]".parse().unwrap(),
    );
    let mut names = NAMES;
    random.shuffle(&mut names);
    for name in &names[..random.usize(2..=5)] {
        let chat = client.add_chat(name, (random.u8(..4) == 0).then(|| random.u32(3..500)));
        let mut at = client.now.timestamp() - jiff::SignedDuration::from_hours(random.i64(3..300));
        for _ in 0..random.usize(1..9) {
            let own = random.bool();
            let (kind, text) = match random.u8(..16) {
                0 => (Kind::Image, "图里的字"),
                1 => (Kind::Voice, "12"),
                2 => (Kind::File, "plan.pdf"),
                3 => (Kind::Sticker, "笑"),
                4 => (Kind::Notice, "对方撤回了一条消息"),
                _ => (Kind::Text, TEXTS[random.usize(..TEXTS.len())]),
            };
            at += jiff::SignedDuration::from_mins(random.i64(0..8));
            let sender = client.chats[chat].members.filter(|_| !own).map(|_| NAMES[random.usize(..6)].to_owned());
            client.append(
                chat,
                Bubble {
                    sender,
                    at,
                    failed: own && kind == Kind::Text && random.u8(..8) == 0,
                    ..Bubble::new(own, kind, text)
                },
            );
        }
        client.chats[chat].unread *= if chat.is_multiple_of(2) { 1 } else { 11 };
        (client.chats[chat].pinned, client.chats[chat].muted) = (random.u8(..5) == 0, random.u8(..5) == 0);
    }
    match random.u8(..30) {
        0 => client.logged_in = false,
        1 if !client.look.detached => {}
        _ => client.open_chat(0),
    }
    if random.u8(..4) == 0 {
        client.chats[0].input = TEXTS[random.usize(..8)].to_owned();
    }
    client
}

/// What must be read exactly, apart from white space and the width of punctuation.
fn essentials(screen: &Screen) -> Vec<String> {
    let text = |text: &Option<String>| text.as_deref().map(fold).unwrap_or_default();
    let whole = |item: &&Item| item.side != Position::System && !item.clipped.any();
    let mut facts = vec![format!(
        "{:?} {} group {} typed {} send {:?}",
        screen.state,
        text(&screen.title),
        screen.group,
        !screen.input.is_empty(),
        screen.send_enabled
    )];
    facts.extend(screen.messages.iter().filter(whole).map(|item| {
        format!("{:?} {} {}: {} failed {}", item.side, item.kind, text(&item.sender), text(&item.text), item.failed)
    }));
    facts.extend(
        screen
            .chats
            .iter()
            .filter(|row| !row.clipped)
            .map(|row| format!("row {} unread {}", text(&row.name).trim_end_matches('.'), row.unread)),
    );
    facts
}

#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn seeded_frames_are_read_right() {
    let fonts = fonts();
    let first: u64 = std::env::var("UNDERSTUDY_SEED").map_or(0, |seed| seed.parse().unwrap());
    let (mut reader, mut wrong, frames) = (reader(), 0, crate::size(60, 300));
    for seed in first..first + frames {
        let client = seeded_client(seed, &fonts);
        let scene = Scene::of(&client);
        let frame = scene.paint(&client);
        let (read, truth) = (essentials(&reader.read(&frame).unwrap()), essentials(&scene.truth));
        if read != truth {
            wrong += 1;
            let only_in = |one: &[String], other: &[String]| {
                one.iter().filter(|fact| !other.contains(fact)).take(3).cloned().collect::<Vec<_>>()
            };
            println!("seed {seed}: read {:?}, not {:?}", only_in(&read, &truth), only_in(&truth, &read));
            frame.save(&Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("seed-{seed}.png"))).unwrap();
        }
    }
    println!("{} of {frames} frames right, in {} fonts", frames - wrong, fonts.len());
    assert!(wrong <= frames.div_ceil(100));
}

/// The frames above, scrolled, with a menu, a pinned message or selected text.
#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn no_overlay_or_edge_invents_a_message_at_any_scale_or_theme() {
    let fonts = fonts();
    let first: u64 = std::env::var("UNDERSTUDY_SEED").map_or(0, |seed| seed.parse().unwrap());
    let (mut reader, mut faults, mut believed) = (reader(), Vec::new(), 0);
    for seed in first..first + crate::size(45, 150) {
        let (mut client, mut random) = (seeded_client(seed, &fonts), fastrand::Rng::with_seed(!seed));
        let again = client.chats[0].bubbles.clone();
        (0..2).for_each(|_| client.chats[0].bubbles.extend(again.iter().cloned()));
        (client.look.pills, client.pane_scroll, client.selected_all) = (true, random.i32(0..900), true);
        let Some(pane) = Scene::of(&client).truth.places.messages else { continue };
        match seed % 3 {
            0 => client.announcement = Some("群公告：周六早上八点在东门集合".into()),
            1 => {
                let (right, bottom) = (pane.right - client.look.px(120), pane.bottom - client.look.px(130));
                client.menu = Some(Point { x: random.i32(pane.left + 9..right), y: random.i32(pane.top + 9..bottom) });
            }
            _ => client.first_unread = Some(0),
        }
        let scene = Scene::of(&client);
        let frame = scene.paint(&client);
        let read = reader.read(&frame).unwrap();
        let is_true = |item: &Item| {
            let is_it = |real: &Item| {
                let says_the_same =
                    same_reading(real.text.as_deref().unwrap_or(""), item.text.as_deref().unwrap_or(""));
                real.side == item.side
                    && real.rect.overlaps(item.rect)
                    && (says_the_same || real.clipped.any() && item.text.is_none())
            };
            scene.truth.messages.iter().any(is_it)
                || TEXTS.iter().any(|text| item.text.as_deref().is_some_and(|read| same_reading(text, read)))
        };
        let whole =
            read.messages.iter().filter(|item| item.side != Position::System && !item.clipped.any() && !read.doubtful);
        believed += whole.clone().count();
        let mut found: Vec<String> =
            whole.filter(|item| !is_true(item)).map(|item| format!("{} {:?}", item.kind, item.text)).collect();
        found.extend((read.doubtful && client.menu.is_none()).then(|| "doubtful".to_owned()));
        if read.state == State::Chat && !same_reading(&read.input, &scene.truth.input) {
            found.push(format!("input {:?}", read.input));
        }
        if !found.is_empty() {
            frame.save(&Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("overlay-{seed}.png"))).unwrap();
            faults.push(format!("seed {seed}: {found:?}"));
        }
    }
    assert!(faults.is_empty() && believed > crate::size(75, 250), "{believed} believed\n{}", faults.join("\n"));
}

/// In both layouts, whole or cut by an edge, with a transcript, a notice of failure or neither.
#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn a_transcript_is_read_with_its_voice_message_and_is_never_a_message() {
    let fonts = fonts();
    let (mut reader, mut faults, mut transcripts, frames) = (reader(), Vec::new(), 0, crate::size(40, 200));
    for seed in 0..frames {
        let (mut client, mut random) = (seeded_client(seed, &fonts), fastrand::Rng::with_seed(!seed));
        for _ in 0..8 {
            let words = if random.u8(..5) == 0 { "" } else { TEXTS[random.usize(3..10)] };
            let sender = client.chats[0].members.map(|_| NAMES[0].to_owned());
            client.append(0, Bubble { sender, ..Bubble::voice(random.u32(1..=60), words) });
            if random.u8(..4) > 0 {
                client.transcribe(0, client.chats[0].bubbles.len() - 1);
            }
        }
        client.set_time(&client.now + jiff::SignedDuration::from_mins(1));
        client.pane_scroll = random.i32(0..200);
        let scene = Scene::of(&client);
        let frame = scene.paint(&client);
        let read = reader.read(&frame).unwrap();
        let is_whole = |item: &&Item| item.side != Position::System && !item.clipped.any();
        // An edge may hide that there is more below.
        let pane = scene.truth.places.messages.unwrap_or_default();
        let is_inside =
            |item: &&Item| item.rect.bottom < pane.bottom - client.look.px(14) && item.rect.top > pane.top + 3;
        let facts = |screen: &Screen| -> Vec<_> {
            let fact = |item: &Item| (item.kind, letters(item.transcript().unwrap_or_default()), item.not_transcribed);
            screen.messages.iter().filter(is_whole).filter(is_inside).map(fact).collect()
        };
        transcripts += facts(&read).iter().filter(|fact| !fact.1.is_empty()).count();
        if facts(&read) != facts(&scene.truth) || read.doubtful {
            frame.save(&Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("voice-{seed}.png"))).unwrap();
            faults.push(format!("seed {seed}: {:?}, not {:?}", facts(&read), facts(&scene.truth)));
        }
    }
    println!("{transcripts} transcripts; {} of {frames} frames wrong\n{}", faults.len(), faults.join("\n"));
    assert!(faults.len() as u64 <= frames.div_ceil(50) && transcripts as u64 > frames);
}

#[test]
#[ignore = "needs the recogniser"]
fn noise_and_odd_sizes_are_cannot_see() {
    let (mut reader, mut random) = (reader(), fastrand::Rng::with_seed(1));
    for (width, height) in [(1, 1), (2, 900), (900, 2), (121, 101), (640, 480)] {
        let mut noise = Frame::filled(width, height, 0xF3F3F3);
        assert_eq!(reader.read(&noise).unwrap().state, State::CannotSee);
        (0..width * height).for_each(|index| noise.set(index % width, index / width, random.u32(..0xFF_FFFF)));
        assert_eq!(reader.read(&noise).unwrap().state, State::CannotSee);
    }
}
