//! The window's parts, found by the thin rules between them.

use super::sheet::{AvatarPercent, Sheet, Unit, around};
use super::style::Paint;
use crate::system::geometry::Rect;
use crate::vision::median::median;
use crate::vision::planes::Planes;
use crate::vision::tone::{Tone, differs};
use crate::vision::units::{Levels, Pixels, Ratio, Share};

const RULE_CONTRAST: Levels = 3;
const SMALLEST_DOT: AvatarPercent = AvatarPercent(20);
const THICKEST_RULE: Pixels = 3;
/// Less is the gap between a rule and a scroll bar.
const NARROWEST_COLUMN: Pixels = 16;
const SAME_TONE: Levels = 2;

pub struct Columns {
    /// Of icons, left of the list. It may be empty.
    pub rail: Rect,
    pub list: Rect,
    pub chat: Rect,
}

pub struct Chat {
    pub banner: Rect,
    pub messages: Rect,
    pub has_members: bool,
    pub input: Rect,
}

/// The chat is the widest column, and the list is left of it.
pub fn columns(planes: &Planes) -> Option<Columns> {
    const SHORTEST_RULE: Ratio = Ratio(3, 4);
    let frame = planes.frame.bounds();
    let top_of = |x: i32| {
        let tone = planes.at(x, frame.centre().y);
        let end = |y: &i32| differs(planes.at(x, *y), tone, SAME_TONE);
        let top = (0..frame.bottom).rfind(end).map_or(0, |y| y + 1);
        (frame.bottom - top >= SHORTEST_RULE.of(frame.height()) && is_a_rule_down(planes, x, top, frame.bottom))
            .then_some(top)
    };
    let (mut columns, mut left) = (Vec::new(), 0);
    let mut top = 0;
    for (x, rule_top) in (0..frame.right).filter_map(|x| Some((x, top_of(x)?))) {
        columns.extend((x - left >= NARROWEST_COLUMN).then_some(left..x));
        (left, top) = (x + 1, top.max(rule_top));
    }
    columns.push(left..frame.right);
    let widest = (0..columns.len()).max_by_key(|index| columns[*index].len())?;
    let rect = |index: usize| Rect::new(columns[index].start, top, columns[index].end, frame.bottom);
    let list = rect(widest.checked_sub(1)?);
    Some(Columns { rail: list.with_columns(0, list.left), list, chat: rect(widest) })
}

fn stands_out(tone: Tone, sides: [Tone; 2]) -> bool {
    sides.into_iter().all(|side| differs(tone, side, RULE_CONTRAST))
}

fn is_a_rule_down(planes: &Planes, x: i32, top: i32, bottom: i32) -> bool {
    const LEAST_CLEAR: Ratio = Ratio(1, 2);
    let tone = planes.at(x, (top + bottom) / 2);
    let is_clear = |y: &i32| stands_out(tone, [planes.at(x - THICKEST_RULE, *y), planes.at(x + THICKEST_RULE, *y)]);
    (top..bottom).all(|y| !differs(planes.at(x, y), tone, SAME_TONE))
        && Ratio((top..bottom).filter(is_clear).count() as i32, bottom - top) > LEAST_CLEAR
}

/// `None` if no chat is open. A rule crosses the avatars' column too, where no message can draw.
pub fn chat(planes: &Planes, area: Rect, unit: Unit) -> Option<Chat> {
    const MARGIN: AvatarPercent = AvatarPercent(40);
    let span = area.inset(unit.of(MARGIN), 0);
    // A shaded row is as even, but does not begin and end the column.
    let is_rule = |y: &i32| {
        let tone = planes.at(span.left, *y);
        stands_out(tone, [-THICKEST_RULE, THICKEST_RULE].map(|step| planes.at(area.left + 1, y + step)))
            && (span.left..span.right).all(|x| planes.at(x, *y) == tone)
    };
    let rows = area.top + unit.0..area.bottom - unit.0;
    let (first, last) = (rows.clone().find(is_rule)?, rows.clone().rfind(is_rule)?);
    let is_past = |y: i32, rule: i32| !is_rule(&y) || planes.at(span.left, y) != planes.at(span.left, rule);
    let top = (first..last).find(|y| is_past(*y, first))?;
    let bottom = (first..last).rfind(|y| is_past(*y, last))? + 1;
    let between = Some(area.with_rows(top, bottom)).filter(|between| between.height() > 2 * unit.0)?;
    let has_avatars = |x: i32| {
        let beside = Sheet::plain(planes, between.with_columns(x + THICKEST_RULE, (x + 2 * unit.0).min(area.right)));
        beside
            .mask
            .blobs()
            .iter()
            .any(|blob| [blob.rect.width(), blob.rect.height()].iter().all(|side| (side - unit.0).abs() <= 1))
    };
    let members = (area.centre().x..area.right).find(|x| is_a_rule_down(planes, *x, top, bottom) && has_avatars(*x));
    Some(Chat {
        banner: area.with_rows(area.top, first),
        messages: between.with_columns(area.left, members.unwrap_or(area.right)),
        has_members: members.is_some(),
        input: area.with_rows(last + 1, area.bottom),
    })
}

/// The chat's name, without the avatar before it and the lighter words after it, such as "is composing".
pub fn title(banner: &Sheet, unit: Unit) -> Option<Rect> {
    const NAME_FROM: AvatarPercent = AvatarPercent(100);
    const DOT_FROM: AvatarPercent = AvatarPercent(150);
    const WIDEST_SPACE: AvatarPercent = AvatarPercent(60);
    const GAP_IN_A_WORD: AvatarPercent = AvatarPercent(10);
    const THIN_STROKE: AvatarPercent = AvatarPercent(5);
    const LIGHTER: Share = 0.9;

    let area = banner.area;
    let words = banner.clusters(area, unit.of(GAP_IN_A_WORD));
    let is_avatar = |word: &&Rect| word.left < area.left + unit.of(NAME_FROM) && word.height() >= unit.0;
    // An avatar may be blank, and then only the dot at its foot shows.
    let is_its_dot = |word: &&Rect| {
        word.left < area.left + unit.of(DOT_FROM)
            && word.top > area.centre().y
            && word.width().min(word.height()) >= unit.of(SMALLEST_DOT)
    };
    let avatar = words.iter().find(is_avatar).or(words.first().filter(is_its_dot));
    let after = avatar.map_or(area.left, |avatar| avatar.right);
    let line = *banner.lines(area.with_columns(after, area.centre().x), unit.0).first()?;
    let words = banner.clusters(line.with_columns(after, area.right), unit.of(GAP_IN_A_WORD));
    let first = *words.first()?;
    let (full, is_bold) = (banner.strength(first), stroke(banner, first) > unit.of(THIN_STROKE));
    let is_lighter = |word: Rect| {
        let is_thin = is_bold && stroke(banner, word) <= unit.of(THIN_STROKE);
        (is_thin || banner.strength(word) < full * LIGHTER) && banner.is_colourless(word)
    };
    let count = 1 + words
        .windows(2)
        .take_while(|pair| pair[1].left - pair[0].right <= unit.of(WIDEST_SPACE) && !is_lighter(pair[1]))
        .count();
    around(&words[..count])
}

/// How wide a word's strokes mostly are.
fn stroke(sheet: &Sheet, word: Rect) -> Pixels {
    const CORE: Levels = 100;
    let core = sheet.planes.apart_from(word, sheet.ground(word), CORE);
    let runs = (word.top..word.bottom).flat_map(|y| core.column_counts(word.with_rows(y, y + 1)).bands(1, 0));
    median(runs.map(|run| run.end - run.start)).unwrap_or(0)
}

/// Whether the account's avatar, at the foot of the rail, has a dot of one of these colours.
pub fn shows_a_dot(planes: &Planes, rail: Rect, unit: Unit, paints: &[Paint]) -> bool {
    const TOLERANCE: Levels = 4;
    const LARGEST: AvatarPercent = AvatarPercent(45);
    let corner = Rect::new(rail.centre().x, rail.bottom - unit.0, rail.right, rail.bottom);
    let painted = planes.colour_mask(corner, |pixel| paints.iter().any(|paint| paint.is_within(pixel, TOLERANCE)));
    painted.blobs().iter().any(|dot| {
        [dot.rect.width(), dot.rect.height()]
            .iter()
            .all(|side| (unit.of(SMALLEST_DOT)..=unit.of(LARGEST)).contains(side))
    })
}
