//! Fuzz targets for everything that parses what others wrote. `scripts/fuzz` builds and runs them,
//! naming one in `UNDERSTUDY_FUZZ`.
#![no_main]

use std::sync::{LazyLock, Mutex, PoisonError};

use understudy::internal::channel::imessage::body;
use understudy::internal::channel::wechat::look::Reader;
use understudy::internal::channel::wechat::{find_model, notifications};
use understudy::internal::channel::window::screen::Look;
use understudy::internal::domain::message::Kind;
use understudy::internal::domain::time_label;
use understudy::internal::sim::client::{Bubble, Client};
use understudy::internal::sim::font::Font;
use understudy::internal::sim::look::Style;
use understudy::internal::sim::messages_app::archived;
use understudy::internal::sim::scene::Scene;
use understudy::internal::system::frame::Frame;
use understudy::internal::system::geometry::Rect;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("UNDERSTUDY_FUZZ").as_deref() {
    Ok("body") => message_body,
    Ok("payload") => payload,
    Ok("label") => label,
    Ok("screen") => screen,
    _ => panic!("set UNDERSTUDY_FUZZ to body, payload, label or screen"),
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));

fn message_body(data: &[u8]) {
    if let Ok(text) = body::decode(data) {
        assert_eq!(body::decode(&archived(&text)), Ok(text));
    }
}

fn payload(data: &[u8]) {
    assert!(notifications::title(data).err().is_none_or(|why| why.contains("property list")));
}

fn label(data: &[u8]) {
    let [month, day, text @ ..] = data else { return };
    let today = jiff::civil::date(2028, (month % 12 + 1) as i8, (day % 29 + 1) as i8);
    let text = String::from_utf8_lossy(text);
    // Only a label that names its year can lie in the future.
    let names_a_year = text.chars().filter(|c| c.is_numeric()).count() >= 4;
    assert!(time_label::parse(&text, today).is_none_or(|time| time.date() <= today || names_a_year));
}

/// Random pixels are never a window, so the input crops a drawn one and paints over it.
fn screen(data: &[u8]) {
    static STAGE: LazyLock<Mutex<(Reader, [Frame; 2])>> =
        LazyLock::new(|| Mutex::new(set_the_stage().unwrap_or_else(|error| panic!("{error:#}"))));
    let ([crop, strokes @ ..], _) = data.as_chunks::<8>() else { return };
    let (reader, windows) = &mut *STAGE.lock().unwrap_or_else(PoisonError::into_inner);
    let window = &windows[usize::from(crop[4] % 2)];
    let [left, top, right, bottom] =
        [crop[0], crop[1], crop[2], crop[3]].map(|cut| i32::from(cut) * i32::from(crop[5] % 4));
    let mut frame = Frame::filled(window.bounds().width() - left - right, window.bounds().height() - top - bottom, 0);
    let bounds = frame.bounds();
    for y in 0..bounds.height() {
        (0..bounds.width()).for_each(|x| frame.set(x, y, window.at(x + left, y + top)));
    }
    for [x, y, width, height, from_x, from_y, scale, grey] in strokes.iter().map(|stroke| stroke.map(i32::from)) {
        let rect = Rect::sized(x * 3, y * 2, width * (scale % 4) + 1, height * (scale / 4 % 4) + 1);
        frame.fill(rect, if grey % 2 == 0 { window.at(from_x * 3, from_y * 2) } else { grey as u32 * 0x010101 });
    }
    let screen = reader.read(&frame).unwrap_or_else(|error| panic!("{error:#}"));
    assert!(
        screen.chats.iter().all(|row| row.clipped || row.rect.intersect(bounds) == row.rect),
        "a click would miss the window"
    );
}

fn set_the_stage() -> anyhow::Result<(Reader, [Frame; 2])> {
    let mut client = Client::new(
        Style { width: 720, height: 500, ..Style::default() },
        Font::find()?,
        "2026-12-24T21:30[+08:00]".parse()?,
    );
    for (name, members) in [("林小雨", None), ("售后群", Some(7))] {
        let chat = client.add_chat(name, members);
        for (own, kind) in [(true, Kind::Text), (false, Kind::Voice), (false, Kind::Text)] {
            client.append(
                chat,
                Bubble {
                    sender: members.filter(|_| !own).map(|_| "阿杰".into()), ..Bubble::new(own, kind, "好的")
                },
            );
        }
    }
    let windows = [0, 1].map(|chat| {
        client.look.dark = chat == 1;
        client.open = Some(chat);
        Scene::of(&client).paint(&client)
    });
    Ok((Reader::load(&find_model(None)?)?, windows))
}
