//! The red badge of an unread chat.

use crate::channel::wechat::look::colours::is_red;
use crate::channel::wechat::look::measures::{AvatarPercent, Unit};
use crate::system::frame::{channels, colour};
use crate::system::geometry::{Point, Rect};
use crate::vision::grounds::Grounds;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};
use crate::vision::units::{Levels, Ratio, SOFT_EDGE};

/// A red disc on the avatar's top right corner. It overhangs, as no red avatar does.
pub fn find_badge(planes: &Planes, avatar: Rect, unit: Unit) -> Option<Rect> {
    const REACH_LEFT: AvatarPercent = AvatarPercent(50);
    const REACH_UP: AvatarPercent = AvatarPercent(30);
    const REACH_RIGHT: AvatarPercent = AvatarPercent(42);
    const REACH_DOWN: AvatarPercent = AvatarPercent(32);
    const SIDE_OF_LEAST_OVERHANG: AvatarPercent = AvatarPercent(7);
    const SMALLEST_DISC: AvatarPercent = AvatarPercent(20);

    let corner = Point { x: avatar.right, y: avatar.top };
    let around = Rect::new(
        corner.x - unit.of(REACH_LEFT),
        corner.y - unit.of(REACH_UP),
        corner.x + unit.of(REACH_RIGHT),
        corner.y + unit.of(REACH_DOWN),
    );
    let mut red = planes.colour_mask(around, is_red);
    let whole = red.bounds(around)?;
    red.clear(avatar.inset(-1, -1));
    let beyond_both_edges = |rect: &Rect| rect.top < avatar.top - 1 && rect.right > avatar.right + 1;
    let overhang = red
        .bounds(around)
        .filter(|rect| beyond_both_edges(rect) && red.count(around) >= unit.of(SIDE_OF_LEAST_OVERHANG).pow(2))?;
    // On a red avatar, only the overhang says how large the disc is.
    let across = (overhang.bottom - overhang.top).max(unit.of(SMALLEST_DISC));
    Some(whole.intersect(Rect::new(
        overhang.left.min(overhang.right - across),
        overhang.top,
        overhang.right,
        overhang.top + across,
    )))
}

pub fn badge_number(planes: &Planes, badge: Rect, unit: Unit, requests: &mut Requests) -> Option<LineId> {
    const SMALLEST_WITH_A_NUMBER: AvatarPercent = AvatarPercent(33);
    const DISC_CHROMA: Levels = 80;
    const DIGIT_CONTRAST: Levels = 35;
    const LOWEST_DIGIT_PER_DISC: Ratio = Ratio(1, 4);
    const FONT_PER_DIGIT_HEIGHT: Ratio = Ratio(5, 4);

    if badge.height() < unit.of(SMALLEST_WITH_A_NUMBER) {
        return None;
    }
    let ground =
        planes.commonest(badge.with_columns(badge.centre().x, badge.right), |tone| tone.chroma > DISC_CHROMA)?;
    let white = planes.sharp_mask(badge, |tone| tone.luma > ground.luma.saturating_add(DIGIT_CONTRAST));
    // What touches the edge is the list or the avatar, showing in the disc's corners.
    let is_digit = |rect: &Rect| {
        Ratio(rect.height(), badge.height()) > LOWEST_DIGIT_PER_DISC && badge.inset(1, 1).intersect(*rect) == *rect
    };
    let digits = white.blobs().into_iter().map(|blob| blob.rect).filter(is_digit).reduce(Rect::union)?;
    Some(requests.add_plain(planes, digits, ground, FONT_PER_DIGIT_HEIGHT.of(digits.height())))
}

/// A badge overhangs its avatar as far as the name, and one of two digits further. `None` if there is none.
pub fn without_badges(planes: &Planes, avatars: &[Rect], grounds: &Grounds) -> Option<Planes<'static>> {
    const OVERHANG_START: AvatarPercent = AvatarPercent(12);
    const DIGITS_END: AvatarPercent = AvatarPercent(24);
    const RIM_RED_LEAD: Levels = 12;
    const RIM_LEAST_RED: Levels = 110;

    let mut plain: Option<Planes> = None;
    for avatar in avatars {
        let unit = Unit(avatar.width());
        let Some(badge) = find_badge(planes, *avatar, unit) else { continue };
        let overhang = badge
            .inset(-SOFT_EDGE, -SOFT_EDGE)
            .with_columns(avatar.right + unit.of(OVERHANG_START), badge.right + SOFT_EDGE);
        let paper = colour(planes.colour_of(grounds.at(avatar.centre().y), overhang.inset(-unit.0, -SOFT_EDGE)));
        // Its digits end before the name begins, and the name may be drawn over its rim.
        let is_badge = |x: i32, y: i32| {
            let [red, green, _] = channels(planes.frame.at(x, y));
            x < avatar.right + unit.of(DIGITS_END) || red > green.saturating_add(RIM_RED_LEAD) && red > RIM_LEAST_RED
        };
        plain.get_or_insert_with(|| planes.to_owned()).repaint(overhang, |x, y| is_badge(x, y).then_some(paper));
    }
    plain
}
