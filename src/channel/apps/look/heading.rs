//! The line above a message: a name, a grey time, and perhaps icons. It alone says whose the message is.

use super::sheet::{AvatarPercent, Sheet, Unit, around};
use super::style::Style;
use crate::channel::window::screen::Position;
use crate::system::geometry::Rect;
use crate::vision::emoji;
use crate::vision::units::Ratio;

/// Wider than a space, and narrower than the gap before the time or an icon.
const GAP: AvatarPercent = AvatarPercent(22);
const NARROWEST_TIME: AvatarPercent = AvatarPercent(65);

pub struct Heading {
    pub name: Option<Rect>,
    pub time: Rect,
    icons: Vec<Rect>,
}

impl Heading {
    /// `None` unless the line ends in a time.
    pub fn of(sheet: &Sheet, line: Rect, unit: Unit) -> Option<Self> {
        let parts = sheet.clusters(line, unit.of(GAP));
        let is_time = |part: &Rect| part.width() >= unit.of(NARROWEST_TIME) && sheet.is_grey(*part);
        let last = parts.iter().rposition(is_time)?;
        // A date may stand before it.
        let first = parts[..last].iter().rposition(|part| !sheet.is_grey(*part)).map_or(0, |name| name + 1);
        let icons = parts[last + 1..].to_vec();
        let is_icon = |icon: &Rect| icon.width() <= 2 * unit.0;
        icons.iter().all(is_icon).then_some(Self {
            name: around(&parts[..first]),
            time: around(&parts[first..=last])?,
            icons,
        })
    }

    /// A contact chooses their name, their avatar and their words, but cannot colour a name, nor draw beside their
    /// message. So it is the owner's only if it has an avatar and is in the owner's colour throughout.
    pub fn side(&self, sheet: &Sheet, has_avatar: bool, unit: Unit, style: &Style) -> Option<Position> {
        let Some(name) = self.name else { return Some(Position::In) };
        let emoji = emoji::find(sheet.planes, name, sheet.ground(name), unit.font());
        let mut letters = sheet.clusters(name, 0);
        letters.retain(|piece| !emoji.iter().any(|emoji| emoji.start < piece.right && piece.left < emoji.end));
        // The letters up to the first emoji among them.
        let first = letters.first().map_or(0, |first| first.left);
        letters.retain(|piece| !emoji.iter().any(|emoji| (first..piece.left).contains(&emoji.start)));
        match around(&letters) {
            None => Some(Position::In),
            Some(letters) if sheet.is_written_in(letters, &style.theirs) => Some(Position::In),
            Some(letters) if has_avatar && sheet.is_written_in(letters, &style.own) => Some(Position::Out),
            Some(_) => None,
        }
    }

    /// A coloured warning triangle.
    pub fn has_failed(&self, sheet: &Sheet) -> bool {
        const TIP_PER_FOOT: Ratio = Ratio(1, 2);
        let is_triangle = |icon: &Rect| {
            let width = |part: Rect| sheet.mask.bounds(part).map_or(0, Rect::width);
            let quarter = icon.height() / 4;
            let (tip, foot) =
                (icon.with_rows(icon.top, icon.top + quarter), icon.with_rows(icon.bottom - quarter, icon.bottom));
            Ratio(width(tip), width(foot)) < TIP_PER_FOOT
        };
        self.icons
            .iter()
            .flat_map(|icons| sheet.clusters(*icons, 0))
            .any(|icon| !sheet.is_colourless(icon) && is_triangle(&icon))
    }

    /// A grey pencil.
    pub fn is_edited(&self, sheet: &Sheet) -> bool {
        self.icons.iter().flat_map(|icons| sheet.clusters(*icons, 0)).any(|icon| sheet.is_grey(icon))
    }
}
