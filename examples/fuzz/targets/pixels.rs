//! Random pixels are never a window, so an input crops a drawn one and paints over it.

use std::sync::{LazyLock, Mutex, PoisonError};

use image::DynamicImage;
use understudy::internal::channel::window::screen::{Look, Screen};
use understudy::internal::channel::{apps, wechat};
use understudy::internal::domain::message::Kind;
use understudy::internal::media::parsers::find_lines;
use understudy::internal::sim::client::{Bubble, Client};
use understudy::internal::sim::font::Font;
use understudy::internal::sim::look::Style;
use understudy::internal::sim::scene::Scene;
use understudy::internal::system::frame::{Colour, Frame, channels, colour};
use understudy::internal::system::geometry::Rect;
use understudy::internal::vision::download;
use understudy::internal::vision::recognise::HEIGHT;

use super::given::{CONFIG, sure};

static WECHAT: LazyLock<Mutex<wechat::look::Reader>> =
    LazyLock::new(|| Mutex::new(sure(wechat::look::Reader::load(&sure(download::find(None))))));

/// Eight bytes choose a window and its crop, and each further eight paint a rectangle.
fn spoilt(windows: &[Frame; 2], data: &[u8]) -> Frame {
    let steps: Vec<[i32; 8]> = data.as_chunks::<8>().0.iter().map(|step| step.map(i32::from)).collect();
    let [left, top, right, bottom, which, depth, ..] = steps.first().copied().unwrap_or_default();
    let window = &windows[which as usize % 2];
    let (across, down) = (|x| x * window.bounds().width() / 256, |y| y * window.bounds().height() / 256);
    let [left, top, right, bottom] = [left, top, right, bottom].map(|cut| cut * (depth % 4) / 6);
    let mut frame = window.part(Rect::new(across(left), down(top), across(256 - right), down(256 - bottom)));
    for [x, y, width, height, from_x, from_y, scale, grey] in steps.into_iter().skip(1) {
        let rect = Rect::sized(across(x), down(y), width * (scale % 4) + 1, height * (scale / 4 % 4) + 1);
        frame.fill(rect, if grey % 2 == 0 { window.at(across(from_x), down(from_y)) } else { grey as u32 * 0x010101 });
    }
    frame
}

fn has_messages(screen: &Screen, frame: &Frame) -> bool {
    let mut rows = screen.chats.iter().filter(|row| !row.clipped);
    assert!(rows.all(|row| row.rect.intersect(frame.bounds()) == row.rect), "a click would miss the window");
    !screen.messages.is_empty()
}

pub fn screen(data: &[u8]) -> bool {
    static WINDOWS: LazyLock<[Frame; 2]> = LazyLock::new(|| clients().map(|client| Scene::of(&client).paint(&client)));
    let frame = spoilt(&WINDOWS, data);
    has_messages(&sure(WECHAT.lock().unwrap_or_else(PoisonError::into_inner).read(&frame)), &frame)
}

pub fn menu(data: &[u8]) -> bool {
    static MENUS: LazyLock<[Frame; 2]> = LazyLock::new(|| {
        clients().map(|mut client| {
            let scene = Scene::of(&client);
            client.menus.habits.has_icons = client.look.dark;
            client.right_click(&scene, scene.truth.chats[0].rect.centre());
            sure(Scene::of_menu(&client).ok_or("no menu opened")).paint(&client)
        })
    });
    let frame = spoilt(&MENUS, data);
    let rows = sure(WECHAT.lock().unwrap_or_else(PoisonError::into_inner).read_menu(&frame));
    assert!(rows.iter().all(|row| frame.bounds().contains(row.rect.centre())), "a click would miss the menu");
    !rows.is_empty()
}

pub fn app(data: &[u8]) -> bool {
    static WINDOWS: LazyLock<[Frame; 2]> = LazyLock::new(|| [false, true].map(transcript));
    static READER: LazyLock<Mutex<apps::look::Reader>> = LazyLock::new(|| {
        Mutex::new(sure(apps::look::Reader::load(&sure(download::find(None)), CONFIG.apps["gajim"].style.clone())))
    });
    let (frame, mut reader) = (spoilt(&WINDOWS, data), READER.lock().unwrap_or_else(PoisonError::into_inner));
    sure(reader.read_results(&frame.part(frame.bounds().with_columns(61, 360))));
    has_messages(&sure(reader.read(&frame)), &frame)
}

/// Finding the lines of text in a picture that somebody sent.
pub fn picture(data: &[u8]) -> bool {
    static PICTURES: LazyLock<[Frame; 2]> =
        LazyLock::new(|| [false, true].map(|dark| transcript(dark).part(Rect::new(360, 40, 660, 240))));
    let picture = DynamicImage::from(spoilt(&PICTURES, data).to_image()).into_luma8();
    let cuts: Vec<_> = find_lines(&picture).iter().filter_map(|line| line.cut_from(&picture)).collect();
    assert!(cuts.iter().all(|cut| cut.height() == HEIGHT));
    !cuts.is_empty()
}

/// A light WeChat with a person's chat open, and a dark one with a group's.
fn clients() -> [Client; 2] {
    let font = sure(Font::find());
    [0, 1].map(|open| {
        let look = Style { width: 720, height: 500, dark: open == 1, ..Style::default() };
        let mut client = Client::new(look, font.clone(), sure("2026-12-24T21:30[+08:00]".parse()));
        for (name, members) in [("林小雨", None), ("售后群", Some(7))] {
            let chat = client.add_chat(name, members);
            for (own, kind) in [(true, Kind::Text), (false, Kind::Voice), (false, Kind::Text)] {
                let sender = members.filter(|_| !own).map(|_| "阿杰".into());
                client.append(chat, Bubble { sender, ..Bubble::new(own, kind, "好的") });
            }
        }
        client.open = Some(open);
        client
    })
}

/// A window of the `transcript` look, in Gajim's colours. The dark one shows a group.
fn transcript(dark: bool) -> Frame {
    let [paper, ink, rule, own, theirs] = match dark {
        false => [0xFFFFFF, 0x101010, 0xCFCFCF, 0x325A8C, 0xC82828],
        true => [0x2D2D2D, 0xFAFAFA, 0x555555, 0x288CD2, 0xD24B4B],
    };
    let (grey, avatar, mut frame) = (0x909090, 0x3C9A5F, Frame::filled(860, 500, paper));
    let mut words = vec![(425, 37, "Lin", ink), (425, 472, "See you", ink)];
    for line in [(60, 0, 1, 500), (360, 0, 1, 500), (361, 60, 499, 1), (361, 430, 499, 1), (428, 262, 3, 22)] {
        frame.fill(Rect::sized(line.0, line.1, line.2, line.3), if line.2 == 3 { grey } else { rule });
    }
    for outlined in [Rect::new(70, 8, 350, 42), Rect::new(410, 446, 810, 486), Rect::new(428, 340, 620, 400)] {
        frame.outline(outlined, 1, rule);
    }
    for (top, name) in [(60, "Lin"), (120, "售后群")] {
        frame.fill(Rect::sized(72, top, 40, 40), avatar);
        words.extend([(124, top + 16, name, ink), (305, top + 16, "21:30", grey), (124, top + 37, "好的", grey)]);
    }
    let messages = [(80, theirs, "周六见"), (160, own, "好的"), (235, theirs, "  Friday"), (312, own, "")];
    for (top, paint, text) in messages {
        frame.fill(Rect::sized(376, top, 40, 40), avatar);
        words.extend([(428, top + 15, "Lin", paint), (470, top + 15, "21:30", grey), (428, top + 43, text, ink)]);
    }
    words.push((445, 376, "plan.pdf", ink));
    frame.fill(Rect::sized(371, 10, 40, 40), avatar);
    frame.fill(Rect::sized(325, 143, 18, 18), own);
    if dark {
        frame.fill(Rect::new(740, 61, 741, 430), rule);
        frame.fill(Rect::sized(752, 80, 40, 40), avatar);
    }
    let font = sure(Font::find());
    words.into_iter().for_each(|word| write(&mut frame, &font, word));
    frame
}

fn write(frame: &mut Frame, font: &Font, (left, baseline, text, paint): (i32, i32, &str, Colour)) {
    const SIZE: i32 = 16;
    let mut pen = left as f32;
    for c in text.chars() {
        font.draw(c, SIZE, pen, baseline, |x, y, cover| {
            let [ground, paint] = [frame.at(x, y), paint].map(|colour| channels(colour).map(f32::from));
            frame.set(x, y, colour([0, 1, 2].map(|at| (ground[at] + (paint[at] - ground[at]) * cover) as u8)));
        });
        pen += font.advance(c, SIZE);
    }
}
