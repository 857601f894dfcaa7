//! Who writes what, and when. It has random numbers of its own, so it is the same whatever the daemon does.

use std::time::Duration;

use fastrand::Rng;
use understudy::internal::domain::message::Kind;

use super::cast::{BRIDGE_CHATS, GROUP, HANDLES, Place, TELEGRAM_USERS};

const QUESTIONS: [&str; 4] = ["第#件事有空聊吗", "#", "上次在车站附近说起的第#件事后来怎么样了", "Any news on item #?"];
const LONGEST_BURST: usize = 11;

/// How much is said in a run.
#[derive(Clone, Copy)]
pub struct Length(pub usize);

impl Length {
    /// With those of namesakes, their numbers must stay below those of errands.
    pub const LONGEST: Self = Self(500);

    /// People then write in bursts and in several chats at once, and the owner does more.
    pub fn is_lively(self) -> bool {
        self.0 > 30
    }

    /// How many times a short run's share of the owner's and the workflow's doings it gets.
    pub fn scale(self) -> usize {
        1 + self.0 / 150
    }

    /// About how long its messages keep coming.
    pub fn seconds(self) -> u64 {
        (self.0 as u64).max(80)
    }
}

#[derive(Clone)]
pub struct Line {
    pub place: Place,
    pub number: u32,
    pub text: String,
    pub kind: Kind,
}

pub struct Talk {
    random: Rng,
    pub length: Length,
    /// On every channel, and with voice messages and pictures.
    pub is_whole: bool,
    pub to_come: usize,
    pub next_at: Duration,
    last: Option<Line>,
    left_in_burst: usize,
}

impl Talk {
    pub fn new(random: Rng, length: Length) -> Self {
        let (to_come, next_at) = (length.0, Duration::ZERO);
        Self { random, length, is_whole: false, to_come, next_at, last: None, left_in_burst: 0 }
    }

    /// It has this `number`, unless it is the last one again.
    pub fn next_line(&mut self, number: u32, now: Duration) -> Line {
        let text = match QUESTIONS[self.random.usize(..QUESTIONS.len())] {
            // Bare numbers in a row would often be redacted as one private number.
            "#" if self.length.is_lively() => format!("{number}呢"),
            question => question.replace('#', &number.to_string()),
        };
        let (roll, is_lively) = (self.random.u8(..10), self.length.is_lively());
        let goes_on = if is_lively { self.left_in_burst > 0 } else { roll < 3 };
        let line = match self.last.take().filter(|_| goes_on) {
            Some(identical) if roll == 0 => identical,
            last => {
                let place = last.map_or_else(|| self.place(), |last| last.place);
                Line { place, number, text, kind: self.kind(place) }
            }
        };
        self.next_at = now + self.pause();
        self.to_come -= 1;
        self.last.insert(line).clone()
    }

    fn place(&mut self) -> Place {
        // A lively run gives each channel about a quarter. The last of each three is a stranger.
        let is_lively = self.length.is_lively();
        match self.is_whole.then(|| (self.random.u8(..if is_lively { 8 } else { 12 }), self.random.usize(..15) / 7)) {
            Some((0 | 1, who)) => Place::Bridge(BRIDGE_CHATS[who]),
            Some((2 | 3, who)) => Place::Telegram(TELEGRAM_USERS[who]),
            Some((4, who)) if is_lively => Place::IMessage(HANDLES[who]),
            _ => Place::random(&mut self.random),
        }
    }

    fn kind(&mut self, place: Place) -> Kind {
        let may_be_media = self.is_whole && place != Place::WeChat(GROUP);
        match may_be_media.then(|| self.random.u8(..if self.length.is_lively() { 36 } else { 9 })) {
            Some(0 | 1) => Kind::Voice,
            Some(2) => Kind::Image,
            _ => Kind::Text,
        }
    }

    fn pause(&mut self) -> Duration {
        if !self.length.is_lively() {
            return Duration::from_secs(if self.random.u8(..3) == 0 { 0 } else { self.random.u64(8..30) });
        }
        self.left_in_burst = self.left_in_burst.checked_sub(1).unwrap_or_else(|| self.random.usize(..LONGEST_BURST));
        Duration::from_millis(match self.left_in_burst {
            0 => self.random.u64(..9000),
            // Some come just as the reply to the earlier ones is to go.
            _ if self.random.u8(..6) == 0 => self.random.u64(..3000),
            _ => 0,
        })
    }
}
