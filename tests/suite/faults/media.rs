//! Voice messages and pictures in a whole run. A voice message says its number, and a picture's colour is its number.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use fastrand::Rng;
use understudy::internal::domain::history::Record;
use understudy::internal::domain::ids::{MessageId, QuestionId};
use understudy::internal::domain::message::{Kind, Side};
use understudy::internal::sim::client::{Bubble, Client};
use understudy::internal::sim::speech::Transcript;
use understudy::internal::store::Store;
use understudy::internal::system::frame::{Frame, channels, colour};

use super::cast::Place;
use super::checker::{Testimony, numbers};

/// Levels of colour from one digit to the next, which is more than JPEG changes.
const STEP: u32 = 24;

pub fn words(number: u32) -> String {
    format!("第{number}件事你有空的时候跟我聊一聊好吗？")
}

pub fn picture(number: u32) -> Frame {
    let level = |digit: u32| (digit % 10 * STEP) as u8;
    Frame::filled(96, 72, colour([255 - level(number / 100), level(number / 10), level(number) + 12]))
}

pub fn number_in(file: &Path) -> u32 {
    let frame = Frame::open(file).unwrap();
    let centre = frame.bounds().centre();
    let [red, green, blue] = channels(frame.at(centre.x, centre.y)).map(u32::from);
    (255 - red + STEP / 2) / STEP * 100 + (green + STEP / 2) / STEP * 10 + blue / STEP
}

/// With `unwell`, its transcript may be late, halting, failed or missing.
pub fn voice(number: u32, unwell: Option<&mut Rng>) -> Bubble {
    // Few lengths, so that neighbours look alike.
    let mut bubble = Bubble::voice(4 + number % 2, &words(number));
    if let Some(random) = unwell {
        match random.u8(..6) {
            0 => bubble.speech.delay = Some(Duration::from_millis(random.u64(..15_000))),
            1 => bubble.speech.pause = Duration::from_millis(random.u64(..8000)),
            2 => bubble.speech.words.clear(),
            3 => bubble.speech.delay = None,
            _ => {}
        }
    }
    bubble
}

/// Shows or hides the transcript of some voice message, old or new, as the owner can. False if there is none.
pub fn toggle_a_transcript(client: &mut Client, random: &mut Rng) -> bool {
    let bubbles = client.chats.iter().enumerate().flat_map(|(chat, known)| {
        known.bubbles.iter().enumerate().map(move |(index, bubble)| (chat, index, bubble.kind, bubble.speech.shown))
    });
    let voices: Vec<_> = bubbles.filter(|bubble| bubble.2 == Kind::Voice).collect();
    match random.choice(voices) {
        Some((chat, bubble, _, Transcript::Hidden)) => client.transcribe(chat, bubble),
        Some((chat, bubble, ..)) => client.hide_transcript(chat, bubble),
        None => return false,
    }
    true
}

/// The number of each stored message, though a picture or a voice message that was not heard does not spell it.
pub struct Numbering(HashMap<MessageId, u32>);

impl Numbering {
    /// Those that spell none are matched in order with the rest of what was sent.
    pub fn of(testimony: &Testimony, store: &Store) -> Result<Self, String> {
        let mut records = store.latest_messages(100_000).unwrap();
        records.retain(|record| {
            record.message.side == Side::In
                && matches!(record.message.kind, Kind::Voice | Kind::Image)
                && !is_of_the_desk(record)
        });
        records.sort_by_key(|record| (numbers(&record.message.text).is_empty(), record.id));
        let (mut unmatched, mut matched) = (testimony.media.clone(), HashMap::new());
        for Record { id, message, address, .. } in &records {
            let party = store.party_of_message(*id).unwrap();
            let file = testimony.files.iter().find(|sent| sent.has_key(&address.channel, &message.key));
            let is_it = |(place, number, kind): &(Place, u32, Kind)| {
                (place.party(), place.channel(), *kind) == (party.as_deref(), address.channel.as_str(), message.kind)
                    && file.is_none_or(|sent| sent.number == *number)
                    && numbers(&message.text).iter().all(|spelt| spelt == number)
            };
            let Some(index) = unmatched.iter().position(is_it) else {
                return Err(format!("stored twice or invented: message {id} is {}", message.kind));
            };
            let (number, text) = (unmatched.remove(index).1, message.text.replace('？', "?"));
            let whole = words(number).replace('？', "?");
            let is_marked_as_cut = text.strip_suffix('…').is_some_and(|start| whole.starts_with(start));
            if !text.is_empty() && !(message.doubtful && (text == whole || is_marked_as_cut)) {
                return Err(format!("misheard: message {number} as {text:?}, doubtful: {}", message.doubtful));
            }
            matched.insert(*id, number);
        }
        Ok(Self(matched))
    }

    pub fn numbers(&self, record: &Record) -> Vec<u32> {
        self.0.get(&record.id).map_or_else(|| numbers(&record.message.text), |number| vec![*number])
    }

    pub fn is_media(&self, record: &Record) -> bool {
        self.0.contains_key(&record.id)
    }
}

/// A voice message in the workflow's group, which has rules of its own.
pub fn is_of_the_desk(record: &Record) -> bool {
    record.message.kind == Kind::Voice && record.address.handle == super::cast::BRIDGE_CHATS[3]
}

/// Whether an item was opened for it, and the owner told.
pub fn is_in_an_item(record: &Record, store: &Store) -> bool {
    let holds_it = |id| store.messages_of_question(id).unwrap().iter().any(|held| held.id == record.id);
    let alerts = store.latest_alerts(100_000).unwrap();
    let is_told = |id| {
        let turns = store.turns_of_question(id).unwrap();
        alerts
            .iter()
            .any(|alert| alert.cause.matter().is_some() && turns.iter().any(|(turn, _)| alert.turn == Some(*turn)))
    };
    (1..).map(QuestionId).take_while(|id| store.question(*id).is_ok()).any(|id| holds_it(id) && is_told(id))
}

#[test]
fn a_pictures_number_survives_jpeg() {
    let folder = tempfile::tempdir().unwrap();
    for number in [100, 109, 118, 190, 201] {
        let file = folder.path().join("picture.jpg");
        picture(number).to_image().save(&file).unwrap();
        assert_eq!(number_in(&file), number);
    }
}
