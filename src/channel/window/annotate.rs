//! Draws what the reader found over the frame that it read.

use super::screen::{Position, Screen};
use crate::system::frame::{Colour, Frame};
use crate::vision::redact;
use crate::vision::units::Pixels;

pub const COVER: Colour = 0x8E8E93;
const PLACE: Colour = 0x2F7BFF;
const ROW: Colour = 0x9B59B6;
const UNREAD: Colour = 0xFF2D55;
const LINE: Colour = 0x00B8D9;

pub fn annotate(frame: &Frame, screen: &Screen) -> Frame {
    const THIN: Pixels = 1;
    const ROW_INDENT: Pixels = 3;
    const THICK: Pixels = 2;
    const INCOMING: Colour = 0xFF9500;
    const OUTGOING: Colour = 0xFF00FF;
    const SYSTEM: Colour = 0x808080;

    let mut picture = frame.clone();
    let places = &screen.places;
    for place in
        [places.title, places.search, places.list, places.messages, places.input, places.send].into_iter().flatten()
    {
        picture.outline(place, THIN, PLACE);
    }
    for row in &screen.chats {
        picture.outline(row.rect.inset(ROW_INDENT, 0), THICK, if row.unread { UNREAD } else { ROW });
    }
    for overlay in &screen.overlays {
        picture.outline(overlay.rect, THICK, UNREAD);
    }
    for result in &screen.results {
        picture.outline(result.rect, THICK, ROW);
    }
    for item in &screen.messages {
        let colour = match item.side {
            Position::In => INCOMING,
            Position::Out => OUTGOING,
            Position::System => SYSTEM,
        };
        picture.outline(item.rect.inset(-THICK, -THICK), THICK, colour);
        for line in &item.lines {
            picture.outline(line.rect.inset(-THIN, -THIN), THIN, LINE);
        }
    }
    picture
}

/// The frame with only its flat surfaces left, and a grey block wherever there was detail.
///
/// It goes by the pixels and not by the reading, because the frames that people report are those
/// in which the reader missed something.
pub fn cover(frame: &Frame, screen: &Screen) -> Frame {
    let mut covered = redact::without_detail(frame, COVER);
    let pictures = screen.messages.iter().filter(|item| item.text.is_none()).map(|item| item.rect);
    let lines = screen.messages.iter().flat_map(|item| &item.lines).map(|line| line.rect);
    let avatars = screen.places.avatars.iter().copied();
    pictures.chain(lines).chain(avatars).chain(screen.places.title).for_each(|rect| covered.fill(rect, COVER));
    covered
}
