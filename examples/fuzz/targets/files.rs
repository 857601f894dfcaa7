//! The owner's files, and those that people send.

use std::path::Path;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use understudy::internal::channel::telegram;
use understudy::internal::config::{self, Config};
use understudy::internal::domain::knowledge::audience::{Listed, Name, Reader};
use understudy::internal::domain::knowledge::busy;
use understudy::internal::domain::knowledge::index::{Index, Note};
use understudy::internal::domain::policy::Relationship;
use understudy::internal::knowledge::parsers::{appointments, text_of};
use understudy::internal::media::parsers::{Format, Source, begin_decoding, is_silent, stated_length};
use understudy::internal::system::access::Key;

use super::given::{file_with, now_for, sure, texts};

/// A note, its file's name, and a question.
pub fn note(data: &[u8]) -> bool {
    const ROOM: usize = 400;
    let listed = [("lin", "小林"), ("sam", "Sam Lee"), ("family", "家庭群")];
    let listed = listed.map(|(id, name)| Listed { id: id.into(), name: name.into() });
    let [text, source, question] = texts(data);
    let Ok(note) = text_of(text.as_bytes()).and_then(|text| Note::read(&source, &text, &listed)) else { return false };
    for name in &note.audience.0 {
        assert_eq!(&sure(Name::of(&name.written(&listed), &listed)), name);
    }
    note.holds_a_secret();
    let reader = Reader { id: "lin", group: false, relationship: Some(Relationship::Friend), passed_on: None };
    let (is_for_them, index) =
        (note.audience.takes_in(reader), Index::new(vec![(Arc::new(note), Timestamp::UNIX_EPOCH)]));
    let chosen = index.choose(reader, &[(&question, 1.0)], ROOM, now_for(data).time_zone());
    assert!(is_for_them || chosen.is_empty());
    assert!(chosen.iter().map(|excerpt| excerpt.text.chars().count()).sum::<usize>() <= ROOM);
    true
}

pub fn calendar(data: &[u8]) -> bool {
    let now = now_for(data);
    let window = now.timestamp()..now.timestamp() + SignedDuration::from_hours(14 * 24);
    let Ok(found) = appointments(data, &window, now.time_zone()) else { return false };
    assert!(found.iter().all(|it| it.start <= it.end && it.start < window.end && window.start < it.end));
    let (spans, _) = busy::spans(found, window, false, 2000, now.time_zone());
    assert!(spans.iter().all(|span| span.title.is_none()));
    true
}

pub fn config(data: &[u8]) -> bool {
    // That key has a file read, and no input chooses which.
    if text_of(data).is_ok_and(|text| text.contains("prompt_file")) {
        return false;
    }
    let file = file_with(data);
    config::data_dir_in(file.path());
    config::language_in(file.path());
    let Ok(config) = Config::parse(data, Path::new("/nowhere")) else { return false };
    for party in &config.parties {
        let is_theirs = |address| config.party_at(address).is_some_and(|found| found.id == party.id);
        assert!(party.addresses.iter().all(is_theirs), "a chat is listed for two");
    }
    true
}

pub fn key(data: &[u8]) -> bool {
    let file = file_with(data);
    let Ok(Some(key)) = Key::named(Some(file.path().into()), None).read() else { return false };
    assert!(reqwest::header::HeaderValue::from_str(&key).is_ok());
    let settings: telegram::Settings = sure(serde_json::from_value(json!({"api_key_file": file.path()})));
    // A bot's token goes into an address.
    assert!(settings.token().ok().is_none_or(|(token, _)| !token.contains(['/', '?', '#', '%', ' '])));
    true
}

/// No converter is started, and only small pictures are decoded.
pub fn media(data: &[u8]) -> bool {
    let file = file_with(data);
    let Ok(source) = Source::open(file.path()) else { return false };
    if let Format::Sound(_) = source.format {
        is_silent(data);
        return stated_length(&source.file).is_some();
    }
    let is_small = imagesize::blob_size(data).is_ok_and(|size| size.width.max(size.height) <= 256);
    let is_decoded_here = !matches!(source.format, Format::Heif);
    let Ok(decode) = begin_decoding(source, Path::new("/nowhere")) else { return false };
    if is_small && is_decoded_here {
        assert!(decode().ok().is_none_or(|picture| !picture.is_empty()));
    }
    true
}
