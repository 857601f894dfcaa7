//! Voice messages and pictures that come as files, on every channel but WeChat, and the rules for the daemon's copies.
//! A voice message's file holds its words.

use std::io::Cursor;
use std::path::Path;

use understudy::internal::domain::media::{MediaFile, Unopened};
use understudy::internal::domain::message::Kind;
use understudy::internal::engine::Candidate;
use understudy::internal::store::Store;

use super::checker::Testimony;
use super::media;

/// An agent that may not see pictures. `Echo` stands in for it too.
pub const FALLBACK: &str = "default-fallback";

/// One that was sent as a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Sent {
    pub channel: &'static str,
    /// What its key starts with: the message's id, or the row's date.
    pub id: String,
    pub number: u32,
    /// Its file was there before the message, and stayed for as long as it had to.
    pub is_on_time: bool,
}

impl Sent {
    pub fn has_key(&self, channel: &str, key: &str) -> bool {
        self.channel == channel && key.split(['-', '#']).next() == Some(&self.id)
    }
}

pub fn mime_of(kind: Kind) -> &'static str {
    if kind == Kind::Voice { "audio/ogg" } else { "image/png" }
}

pub fn bytes_of(number: u32, kind: Kind) -> Vec<u8> {
    if kind == Kind::Voice {
        return media::words(number).into_bytes();
    }
    let mut bytes = Cursor::new(Vec::new());
    media::picture(number).to_image().write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The daemon must have its own copy of a file before the bridge may delete it, whatever crashes.
pub fn check_copies(testimony: &Testimony, store: &Store) -> Result<(), String> {
    let records = store.latest_messages(100_000).unwrap();
    for record in records.iter().filter(|record| record.unopened() == Some(Unopened::Missing)) {
        let is_it = |sent: &Sent| sent.is_on_time && sent.has_key(&record.address.channel, &record.message.key);
        if testimony.files.iter().any(is_it) {
            return Err(format!("file lost: message {} came with its file", record.id));
        }
    }
    Ok(())
}

pub fn check_folders(data: &Path, store: &Store) -> Result<(), String> {
    for folder in std::fs::read_dir(data.join("media")).into_iter().flatten() {
        let name = folder.unwrap().file_name().into_string().unwrap();
        if store.open_turn(name.parse().unwrap()).unwrap().is_none() {
            return Err(format!("file left behind: turn {name} is not open"));
        }
    }
    Ok(())
}

pub fn check_candidates(candidates: &[Candidate]) -> Result<(), String> {
    for Candidate { agent, context } in candidates {
        let entries = context.new_messages.iter().chain(&context.history).chain(&context.recalled);
        let is_its_turns =
            |file: &MediaFile| file.path.to_str().unwrap().contains(&format!("/media/{}/", context.turn));
        if let Some(file) =
            entries.flat_map(|entry| &entry.attachments).find(|file| agent == FALLBACK || !is_its_turns(file))
        {
            return Err(format!("picture leaked: {agent} was given {:?} in turn {}", file.path, context.turn));
        }
    }
    Ok(())
}

#[test]
fn the_checker_names_each_broken_rule_of_files() {
    let mut story = crate::story::Story::started(understudy::internal::sim::stage::Eyes::Perfect);
    story.says(crate::story::LIN, "周六有空吗");
    story.go();
    let data = story.folder().join("data");
    assert_eq!(check_folders(&data, &story.store()), Ok(()));
    std::fs::create_dir_all(data.join("media/1")).unwrap();
    assert!(check_folders(&data, &story.store()).unwrap_err().starts_with("file left behind"));

    let leaks = |agent: &str, turn: u32| {
        let (mut context, path) = (story.asked().remove(0), data.join(format!("media/{turn}/5/picture.jpg")));
        context.new_messages[0].attachments.push(MediaFile { path, mime: String::new() });
        check_candidates(&[Candidate { agent: agent.to_owned(), context }]).is_err()
    };
    assert_eq!([leaks("default", 1), leaks("default", 2), leaks(FALLBACK, 1)], [false, true, true]);

    let record = story.store().latest_messages(100).unwrap().remove(0);
    let missing = understudy::internal::domain::media::Media::Unopened(Unopened::Missing);
    story.scope().unwrap().store.set_media(record.id, Some(missing)).unwrap();
    let is_lost = |is_on_time| {
        let id = record.message.key.split('-').next().unwrap().to_owned();
        let files = vec![Sent { channel: "wechat", id, number: 100, is_on_time }];
        check_copies(&Testimony { files, ..Testimony::default() }, &story.store()).is_err()
    };
    assert_eq!([is_lost(true), is_lost(false)], [true, false]);
}
