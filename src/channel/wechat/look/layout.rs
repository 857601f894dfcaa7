//! Finds the panes of the window from its dividers, in every frame anew.

use std::ops::Range;

use crate::system::geometry::Rect;
use crate::vision::planes::Planes;
use crate::vision::tone::{Tone, differs};

/// The rail and the list together are never narrower, even at 0.8x.
const LEAST_SIDEBAR: i32 = 130;
/// In pixels, on a Retina display and blurred.
const THICKEST_RULE: usize = 8;

pub struct Layout {
    pub ground: Tone,
    pub list: Option<Rect>,
    pub header: Option<Rect>,
    pub messages: Rect,
    pub input: Option<Rect>,
    /// The chat's settings, slid over the right of the pane.
    pub drawer: Option<Rect>,
}

pub fn find(planes: &Planes) -> Option<Layout> {
    let frame = planes.frame.bounds();
    // Messages keep clear of the right edge, so the pane's own tone prevails there.
    let margin = frame.with_columns(frame.right - (frame.width() / 10).max(24), frame.right);
    let ground = planes.commonest(margin, Tone::is_neutral)?;
    let pane = find_pane(planes, ground)?;
    let list = (pane.left >= LEAST_SIDEBAR).then(|| pane.with_columns(rail_edge(planes, pane), pane.left - 1));

    let rules = find_rules(planes, pane, ground);
    let in_header =
        |rule: &&Range<i32>| rule.start - pane.top >= 28 && (rule.start - pane.top) * 10 < pane.height() * 3;
    let has_plain_header = |rule: &&Range<i32>| {
        let header = pane.with_rows(pane.top, rule.start);
        planes.apart_from(header, ground, planes.noise()).share(header) < 0.5
    };
    let header_rule = rules.iter().find(in_header).filter(has_plain_header);
    // A wide bubble with a pill beside it does not.
    let reaches_both_sides = |rule: &Range<i32>| {
        let ends = [pane.left + pane.width() / 16, pane.right - pane.width() / 16].map(|x| planes.at(x, rule.end - 1));
        ends.iter().all(|end| end.is_neutral() && end.luma.abs_diff(ground.luma) >= 2)
    };
    // A pinned-message bar hangs just below the header's rule.
    let top = header_rule.map_or(pane.top, |first| {
        let reach = first.end + (first.start - pane.top) * 3 / 4;
        rules
            .iter()
            .filter(|rule| rule.start < reach && in_header(rule) && reaches_both_sides(rule))
            .map(|rule| rule.end)
            .max()
            .unwrap_or(first.end)
    });
    let drawer = header_rule.and_then(|_| find_drawer(planes, pane.with_rows(top, pane.bottom), ground));
    let header = header_rule.map(|rule| pane.with_rows(pane.top, rule.start));
    let (pane, rules) = match drawer.map(|drawer| pane.with_columns(pane.left, drawer.left)) {
        Some(rest) => (rest, find_rules(planes, rest, ground)),
        None => (pane, rules.clone()),
    };
    // In a narrow pane a bubble can be as wide as a rule, but it is thick.
    let is_thin = |rule: &Range<i32>| {
        let below = pane.with_rows(rule.end + 1, (rule.end + 4).min(pane.bottom));
        rule.len() <= THICKEST_RULE && planes.apart_from(below, ground, planes.noise() + 2).share(below) < 0.5
    };
    let input_rule = rules
        .iter()
        .find(|rule| rule.start > top && (rule.start - pane.top) * 10 >= pane.height() * 3 && is_thin(rule));
    Some(Layout {
        ground,
        list,
        header,
        messages: pane.with_rows(top, input_rule.map_or(pane.bottom, |rule| rule.start)),
        input: input_rule.map(|rule| pane.with_rows(rule.end, pane.bottom)),
        drawer,
    })
}

/// What lies right of a thin line that runs from the header to the window's foot.
fn find_drawer(planes: &Planes, body: Rect, ground: Tone) -> Option<Rect> {
    let rows = (body.top + 2..body.bottom - 2).step_by(5);
    let is_line = |x: &i32| {
        let stands_out = |y: &i32| {
            let tone = planes.at(*x, *y);
            tone.is_neutral()
                && tone.luma.abs_diff(ground.luma) >= 2
                && tone.luma.abs_diff(planes.at(x + 4, *y).luma) >= 2
        };
        rows.clone().filter(|y| !stands_out(y)).nth(rows.len() / 25).is_none()
    };
    let edge = (body.left + body.width() / 4..body.right - body.width() / 6).find(is_line)?;
    Some(body.with_columns(edge, body.right))
}

/// Every column of the pane shows its ground somewhere; a divider or the list never does.
fn find_pane(planes: &Planes, ground: Tone) -> Option<Rect> {
    let frame = planes.frame.bounds();
    let tolerance = planes.noise() - 1;
    let on_ground = planes.mask(frame, |tone| !differs(tone, ground, tolerance));
    let columns = on_ground.column_counts(frame).bands(frame.height() / 12, 0);
    let columns = columns.into_iter().rfind(|band| band.len() as i32 * 4 > frame.width())?;
    let pane = frame.with_columns(columns.start, columns.end);
    let rows = on_ground.row_counts(pane).extent(pane.width() / 12)?;
    Some(pane.with_rows(rows.start, rows.end)).filter(|pane| pane.width() >= 120 && pane.height() >= 100)
}

/// Where the icon rail ends: the one vertical edge that runs the sidebar's whole height.
fn rail_edge(planes: &Planes, pane: Rect) -> i32 {
    let rows = (pane.top..pane.bottom).step_by(7);
    let steps = |x: i32, y: &i32| planes.at(x - 3, *y).luma.abs_diff(planes.at(x, *y).luma) >= 3;
    let share = |x: i32| rows.clone().filter(|y| steps(x, y)).count() * 100 / rows.len().max(1);
    // Pinned rows can have the rail's own tone, but the head of the list has not.
    let is_partly_hidden = |x: &i32| share(*x) > 40 && rows.clone().take(6).all(|y| steps(*x, &y));
    let columns = 10..pane.left * 9 / 20;
    columns.clone().rfind(|x| share(*x) > 75).or_else(|| columns.clone().rfind(is_partly_hidden)).map_or(0, |x| x - 1)
}

/// Rows of one grey that cross the pane. No message is that wide, since both avatars need room.
fn find_rules(planes: &Planes, pane: Rect, ground: Tone) -> Vec<Range<i32>> {
    let columns = (pane.left..pane.right).step_by((pane.width() as usize / 96).max(1));
    let is_rule = |y: i32| {
        let off_ground = |tone: &Tone| tone.is_neutral() && tone.luma.abs_diff(ground.luma) >= 2;
        let mut lumas: Vec<u8> =
            columns.clone().map(|x| planes.at(x, y)).filter(off_ground).map(|tone| tone.luma).collect();
        let wanted = columns.len() * if planes.is_smoothed() { 70 } else { 86 } / 100;
        // A bubble cut by the rule hides its middle, but never both its ends.
        let ends = [pane.left + pane.width() / 40, pane.right - pane.width() / 40].map(|x| planes.at(x, y));
        let ends_agree = ends.iter().all(off_ground) && ends[0].luma.abs_diff(ends[1].luma) <= 2;
        if ends_agree && lumas.iter().filter(|luma| luma.abs_diff(ends[0].luma) <= 2).count() * 2 > columns.len() {
            return true;
        }
        if lumas.len() < wanted {
            return false;
        }
        lumas.sort_unstable();
        let middle = lumas[lumas.len() / 2];
        let alike = |luma: &&u8| luma.abs_diff(middle) <= 8 && (**luma > ground.luma) == (middle > ground.luma);
        lumas.iter().filter(alike).count() >= wanted * 9 / 10
    };
    let mut rules: Vec<Range<i32>> = Vec::new();
    for y in (pane.top..pane.bottom).filter(|y| is_rule(*y)) {
        match rules.last_mut() {
            // Dithering breaks a rule up, but one that a wide bubble ends just above stands apart.
            Some(rule) if y == rule.end || y - rule.end <= 2 && rule.len() <= THICKEST_RULE => rule.end = y + 1,
            _ => rules.push(y..y + 1),
        }
    }
    rules
}
