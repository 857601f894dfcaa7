//! Voice messages: how their transcripts come, and how they are drawn.
//!
//! Only the transcript below a rule, inside the bubble, is known from a screenshot. The newer look draws it as phones
//! do, in a box of its own, so that the reader is tried on both.

use super::client::{Bubble, Client};
use super::look::{Generation, ON_GREEN, RED};
use super::scene::{Sheet, as_read};
use super::speech::{Speech, Transcribing, Transcript};
use crate::channel::window::screen::{Item, Line};
use crate::domain::message::Kind;
use crate::system::geometry::Rect;

/// In points.
const HEAD_WIDTH: i32 = 96;
const HEAD_HEIGHT: i32 = 36;
const GAP_ABOVE_THE_BOX: i32 = 5;

impl Bubble {
    /// An incoming voice message.
    pub fn voice(seconds: u32, words: &str) -> Self {
        let speech = Speech { words: words.to_owned(), ..Speech::default() };
        Self { speech, ..Self::new(false, Kind::Voice, &seconds.to_string()) }
    }
}

impl Client {
    pub fn transcribe(&mut self, chat: usize, bubble: usize) {
        let is_under_way = self.transcribing.iter().any(|job| (job.chat, job.bubble) == (chat, bubble));
        if !is_under_way && !matches!(self.chats[chat].bubbles[bubble].speech.shown, Transcript::Characters(_)) {
            self.transcribing.push(Transcribing { chat, bubble, since: self.now.timestamp() });
        }
    }

    pub fn hide_transcript(&mut self, chat: usize, bubble: usize) {
        self.transcribing.retain(|job| (job.chat, job.bubble) != (chat, bubble));
        self.chats[chat].bubbles[bubble].speech.shown = Transcript::Hidden;
    }

    pub fn is_transcribing(&self) -> bool {
        !self.transcribing.is_empty()
    }

    pub(super) fn advance_transcripts(&mut self) {
        let now = self.now.timestamp();
        self.transcribing.retain(|job| {
            let speech = &mut self.chats[job.chat].bubbles[job.bubble].speech;
            // The clock may have been set back.
            let (shown, is_over) = speech.after(now.duration_since(job.since).unsigned_abs());
            speech.shown = shown;
            !is_over
        });
    }
}

impl Sheet<'_> {
    fn is_boxed_apart(&self) -> bool {
        self.look.generation == Generation::NewerFour
    }

    /// The lines under a voice bubble, and the size of the two together.
    pub(super) fn measure_voice(&self, speech: &Speech, widest: i32) -> (Vec<(String, bool)>, i32, i32) {
        let look = self.look;
        let text: String = match speech.shown {
            Transcript::Hidden => return (Vec::new(), look.px(HEAD_WIDTH), look.px(HEAD_HEIGHT)),
            Transcript::Characters(count) => speech.words.chars().take(count).collect(),
            Transcript::Failed => look.word("转换失败", "Unable to convert").into(),
        };
        let lines = self.client.font.wrap(&text, look.px(14), widest);
        let width = lines.iter().map(|(line, _)| self.width(line, 14)).max().unwrap_or(0) + look.px(24);
        let gap = if self.is_boxed_apart() { GAP_ABOVE_THE_BOX } else { 0 };
        let height = look.px(HEAD_HEIGHT + gap + 17) + lines.len() as i32 * self.pitch();
        (lines, width.max(look.px(HEAD_WIDTH)), height)
    }

    pub(super) fn voice(&mut self, bubble: &Bubble, transcript: &[(String, bool)], whole: Rect, item: &mut Item) {
        let look = self.look;
        let (fill, ink) =
            if bubble.own { (self.palette.outgoing, ON_GREEN) } else { (self.palette.incoming, self.palette.text) };
        let left = if bubble.own { whole.right - look.px(HEAD_WIDTH) } else { whole.left };
        let head = Rect::sized(left, whole.top, look.px(HEAD_WIDTH), look.px(HEAD_HEIGHT));
        self.pointed_body(if self.is_boxed_apart() { head } else { whole }, bubble.own, fill);

        let (length, middle) = (format!("{}\"", bubble.text), head.centre().y);
        let (icon, words) = match bubble.own {
            true => (head.right - look.px(24), head.right - look.px(33) - self.width(&length, 14)),
            false => (head.left + look.px(12), head.left + look.px(33)),
        };
        for (wave, half) in (0..).zip([2, 5, 8]) {
            let left = icon + look.px(4 * if bubble.own { 2 - wave } else { wave });
            self.fill(Rect::sized(left, middle - look.px(half), look.px(2), look.px(2 * half)), look.px(1), ink);
        }
        let rect = self.write(words, middle, &length, 14, ink);
        let mut lines = vec![Line { text: length, confidence: 1.0, rect, wraps: false }];

        let below = whole.with_rows(whole.bottom - transcript.len() as i32 * self.pitch() - look.px(17), whole.bottom);
        match (transcript.is_empty(), self.is_boxed_apart()) {
            (true, true) if !bubble.own => self.unplayed_marks(head),
            (true, _) => {}
            (false, true) => self.fill(below, look.px(6), self.palette.incoming),
            (false, false) => {
                let rule = below.inset(look.px(10), 0).with_rows(below.top, below.top + 1);
                self.fill(rule, 0, if look.dark { 0x3A3A3A } else { 0xE7E7E7 });
            }
        }
        let failed = bubble.speech.shown == Transcript::Failed;
        let ink = match () {
            () if failed => self.palette.secondary,
            () if self.is_boxed_apart() => self.palette.text,
            () => ink,
        };
        for (row, (text, wraps)) in (0..).zip(transcript) {
            let middle = below.top + (look.px(17) + self.pitch()) / 2 + row * self.pitch();
            let rect = self.write(below.left + look.px(12), middle, text, 14, ink);
            lines.extend((!failed).then(|| Line { text: as_read(text), confidence: 1.0, rect, wraps: *wraps }));
        }
        lines.retain(|line| line.rect.top > self.clip.top + 1 && line.rect.bottom < self.clip.bottom - 1);
        item.set_lines(lines);
        item.not_transcribed = failed;
        if failed && self.is_boxed_apart() && !item.clipped.any() {
            // A grey box is read as a quote is, apart from its message.
            item.rect = head;
        }
    }

    /// A red dot, and a button that offers the transcript.
    fn unplayed_marks(&mut self, head: Rect) {
        let (look, middle) = (self.look, head.centre().y);
        self.fill(Rect::sized(head.right + look.px(8), middle - look.px(4), look.px(8), look.px(8)), look.px(4), RED);
        let label = look.word("转文字", "To text");
        let button = Rect::sized(
            head.right + look.px(24),
            middle - look.px(11),
            self.width(label, 12) + look.px(16),
            look.px(22),
        );
        self.fill(button, look.px(11), self.palette.incoming);
        self.write_centred(button.centre(), label, 12, self.palette.secondary);
    }
}
