//! The red badge of an unread chat.

use crate::channel::wechat::look::colours::is_red;
use crate::channel::wechat::look::measures::Unit;
use crate::system::frame::{channels, colour};
use crate::system::geometry::{Point, Rect};
use crate::vision::grounds::Grounds;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};

/// A red disc on the avatar's top right corner. It overhangs, as no red avatar does.
pub fn find_badge(planes: &Planes, avatar: Rect, unit: Unit) -> Option<Rect> {
    let corner = Point { x: avatar.right, y: avatar.top };
    let around =
        Rect::new(corner.x - unit.of(50), corner.y - unit.of(30), corner.x + unit.of(42), corner.y + unit.of(32));
    let mut red = planes.colour_mask(around, is_red);
    let whole = red.bounds(around)?;
    red.clear(avatar.inset(-1, -1));
    let beyond_both_edges = |rect: &Rect| rect.top < avatar.top - 1 && rect.right > avatar.right + 1;
    let overhang =
        red.bounds(around).filter(|rect| beyond_both_edges(rect) && red.count(around) >= unit.of(7).pow(2))?;
    // On a red avatar, only the overhang says how large the disc is.
    let across = (overhang.bottom - overhang.top).max(unit.of(20));
    Some(whole.intersect(Rect::new(
        overhang.left.min(overhang.right - across),
        overhang.top,
        overhang.right,
        overhang.top + across,
    )))
}

pub fn badge_number(planes: &Planes, badge: Rect, unit: Unit, requests: &mut Requests) -> Option<LineId> {
    if badge.height() < unit.of(33) {
        return None;
    }
    let ground = planes.commonest(badge.with_columns(badge.centre().x, badge.right), |tone| tone.chroma > 80)?;
    let white = planes.sharp_mask(badge, |tone| tone.luma > ground.luma.saturating_add(35));
    // What touches the edge is the list or the avatar, showing in the disc's corners.
    let is_digit = |rect: &Rect| rect.height() * 4 > badge.height() && badge.inset(1, 1).intersect(*rect) == *rect;
    let digits = white.blobs().into_iter().map(|blob| blob.rect).filter(is_digit).reduce(Rect::union)?;
    Some(requests.add_plain(planes, digits, ground, digits.height() * 5 / 4))
}

/// A badge overhangs its avatar as far as the name, and one of two digits further. `None` if there is none.
pub fn without_badges(planes: &Planes, avatars: &[Rect], grounds: &Grounds) -> Option<Planes<'static>> {
    let mut plain: Option<Planes> = None;
    for avatar in avatars {
        let unit = Unit(avatar.width());
        let Some(badge) = find_badge(planes, *avatar, unit) else { continue };
        let overhang = badge.inset(-2, -2).with_columns(avatar.right + unit.of(12), badge.right + 2);
        let paper = colour(planes.colour_of(grounds.at(avatar.centre().y), overhang.inset(-unit.0, -2)));
        // Its digits end before the name begins, and the name may be drawn over its rim.
        let is_badge = |x: i32, y: i32| {
            let [red, green, _] = channels(planes.frame.at(x, y));
            x < avatar.right + unit.of(24) || red > green.saturating_add(12) && red > 110
        };
        plain.get_or_insert_with(|| planes.to_owned()).repaint(overhang, |x, y| is_badge(x, y).then_some(paper));
    }
    plain
}
