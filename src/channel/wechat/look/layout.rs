//! Finds the panes of the window from its dividers, in every frame anew.

use std::ops::Range;

use crate::system::geometry::Rect;
use crate::vision::planes::Planes;
use crate::vision::tone::{Tone, differs};
use crate::vision::units::{Levels, MAJORITY, Pixels, Ratio, SOFT_EDGE, Share};

/// In brightness, against the ground.
const FAINTEST_RULE: Levels = 2;
/// The rail and the list together are never narrower, even at 0.8x.
const LEAST_SIDEBAR: Pixels = 130;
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
    const MARGIN_PER_WIDTH: Ratio = Ratio(1, 10);
    const LEAST_MARGIN: Pixels = 24;
    const LOWEST_HEADER: Pixels = 28;
    /// The top of the pane: a rule in it ends the header, and one below begins the input box.
    const HEADER_ZONE: Ratio = Ratio(3, 10);
    const MOST_MARKED_WHEN_PLAIN: Share = 0.5;
    const BAR_INDENT_PER_WIDTH: Ratio = Ratio(1, 16);
    const PINNED_BAR_PER_HEADER: Ratio = Ratio(3, 4);
    const CLEAR_BELOW_A_RULE: Pixels = 4;
    const RULE_HALO: Levels = 2;

    let frame = planes.frame.bounds();
    // Messages keep clear of the right edge, so the pane's own tone prevails there.
    let margin = frame.with_columns(frame.right - MARGIN_PER_WIDTH.of(frame.width()).max(LEAST_MARGIN), frame.right);
    let ground = planes.commonest(margin, Tone::is_neutral)?;
    let pane = find_pane(planes, ground)?;
    let list = (pane.left >= LEAST_SIDEBAR).then(|| pane.with_columns(rail_edge(planes, pane), pane.left - 1));

    let rules = find_rules(planes, pane, ground);
    let in_header = |rule: &&Range<i32>| {
        rule.start - pane.top >= LOWEST_HEADER && Ratio(rule.start - pane.top, pane.height()) < HEADER_ZONE
    };
    let has_plain_header = |rule: &&Range<i32>| {
        let header = pane.with_rows(pane.top, rule.start);
        planes.apart_from(header, ground, planes.noise()).share(header) < MOST_MARKED_WHEN_PLAIN
    };
    let header_rule = rules.iter().find(in_header).filter(has_plain_header);
    // A wide bubble with a pill beside it does not.
    let reaches_both_sides = |rule: &Range<i32>| {
        let indent = BAR_INDENT_PER_WIDTH.of(pane.width());
        let ends = [pane.left + indent, pane.right - indent].map(|x| planes.at(x, rule.end - 1));
        ends.iter().all(|end| end.is_neutral() && end.luma.abs_diff(ground.luma) >= FAINTEST_RULE)
    };
    // A pinned-message bar hangs just below the header's rule.
    let top = header_rule.map_or(pane.top, |first| {
        let reach = first.end + PINNED_BAR_PER_HEADER.of(first.start - pane.top);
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
        let below = pane.with_rows(rule.end + 1, (rule.end + CLEAR_BELOW_A_RULE).min(pane.bottom));
        rule.len() <= THICKEST_RULE
            && planes.apart_from(below, ground, planes.noise() + RULE_HALO).share(below) < MOST_MARKED_WHEN_PLAIN
    };
    let input_rule = rules
        .iter()
        .find(|rule| rule.start > top && Ratio(rule.start - pane.top, pane.height()) >= HEADER_ZONE && is_thin(rule));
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
    const DRAWER_ROW_STEP: usize = 5;
    const PAST_THE_LINE: Pixels = 4;
    /// The line may be broken in one of so many rows.
    const ROWS_PER_BREAK: usize = 25;
    const LEAST_WIDTH_BEFORE_DRAWER: Ratio = Ratio(1, 4);
    const NARROWEST_DRAWER: Ratio = Ratio(1, 6);

    let rows = (body.top + SOFT_EDGE..body.bottom - SOFT_EDGE).step_by(DRAWER_ROW_STEP);
    let is_line = |x: &i32| {
        let stands_out = |y: &i32| {
            let tone = planes.at(*x, *y);
            tone.is_neutral()
                && tone.luma.abs_diff(ground.luma) >= FAINTEST_RULE
                && tone.luma.abs_diff(planes.at(x + PAST_THE_LINE, *y).luma) >= FAINTEST_RULE
        };
        rows.clone().filter(|y| !stands_out(y)).nth(rows.len() / ROWS_PER_BREAK).is_none()
    };
    let edge = (body.left + LEAST_WIDTH_BEFORE_DRAWER.of(body.width())..body.right - NARROWEST_DRAWER.of(body.width()))
        .find(is_line)?;
    Some(body.with_columns(edge, body.right))
}

/// Every column of the pane shows its ground somewhere; a divider or the list never does.
fn find_pane(planes: &Planes, ground: Tone) -> Option<Rect> {
    /// In each row and column.
    const LEAST_GROUND_IN_VIEW: Ratio = Ratio(1, 12);
    const LEAST_WIDTH_OF_WINDOW: Ratio = Ratio(1, 4);
    const NARROWEST_PANE: Pixels = 120;
    const LOWEST_PANE: Pixels = 100;

    let frame = planes.frame.bounds();
    let tolerance = planes.noise() - 1;
    let on_ground = planes.mask(frame, |tone| !differs(tone, ground, tolerance));
    let columns = on_ground.column_counts(frame).bands(LEAST_GROUND_IN_VIEW.of(frame.height()), 0);
    let columns = columns.into_iter().rfind(|band| Ratio(band.len() as i32, frame.width()) > LEAST_WIDTH_OF_WINDOW)?;
    let pane = frame.with_columns(columns.start, columns.end);
    let rows = on_ground.row_counts(pane).extent(LEAST_GROUND_IN_VIEW.of(pane.width()))?;
    Some(pane.with_rows(rows.start, rows.end))
        .filter(|pane| pane.width() >= NARROWEST_PANE && pane.height() >= LOWEST_PANE)
}

/// Where the icon rail ends: the one vertical edge that runs the sidebar's whole height.
fn rail_edge(planes: &Planes, pane: Rect) -> i32 {
    const RAIL_ROW_STEP: usize = 7;
    const EDGE_WIDTH: Pixels = 3;
    const FAINTEST_EDGE: Levels = 3;
    const ALL_PERCENT: usize = 100;
    const PARTLY_SEEN_PERCENT: usize = 40;
    const SAMPLES_IN_THE_HEAD: usize = 6;
    const NARROWEST_RAIL: Pixels = 10;
    const WIDEST_RAIL_PER_SIDEBAR: Ratio = Ratio(9, 20);
    const PLAINLY_SEEN_PERCENT: usize = 75;

    let rows = (pane.top..pane.bottom).step_by(RAIL_ROW_STEP);
    let steps = |x: i32, y: &i32| planes.at(x - EDGE_WIDTH, *y).luma.abs_diff(planes.at(x, *y).luma) >= FAINTEST_EDGE;
    let share = |x: i32| rows.clone().filter(|y| steps(x, y)).count() * ALL_PERCENT / rows.len().max(1);
    // Pinned rows can have the rail's own tone, but the head of the list has not.
    let is_partly_hidden =
        |x: &i32| share(*x) > PARTLY_SEEN_PERCENT && rows.clone().take(SAMPLES_IN_THE_HEAD).all(|y| steps(*x, &y));
    let columns = NARROWEST_RAIL..WIDEST_RAIL_PER_SIDEBAR.of(pane.left);
    columns
        .clone()
        .rfind(|x| share(*x) > PLAINLY_SEEN_PERCENT)
        .or_else(|| columns.clone().rfind(is_partly_hidden))
        .map_or(0, |x| x - 1)
}

/// Rows of one grey that cross the pane. No message is that wide, since both avatars need room.
fn find_rules(planes: &Planes, pane: Rect, ground: Tone) -> Vec<Range<i32>> {
    const COLUMNS_SAMPLED: usize = 96;
    const LEAST_CROSSED_WHEN_DITHERED: Ratio = Ratio(70, 100);
    const LEAST_CROSSED: Ratio = Ratio(86, 100);
    const END_INDENT_PER_WIDTH: Ratio = Ratio(1, 40);
    const SAME_GREY: Levels = 2;
    const SIMILAR_GREY: Levels = 8;
    const LEAST_SIMILAR: Ratio = Ratio(9, 10);
    const WIDEST_BREAK: Pixels = 2;

    let columns = (pane.left..pane.right).step_by((pane.width() as usize / COLUMNS_SAMPLED).max(1));
    let is_rule = |y: i32| {
        let off_ground = |tone: &Tone| tone.is_neutral() && tone.luma.abs_diff(ground.luma) >= FAINTEST_RULE;
        let mut lumas: Vec<u8> =
            columns.clone().map(|x| planes.at(x, y)).filter(off_ground).map(|tone| tone.luma).collect();
        let wanted =
            if planes.is_smoothed() { LEAST_CROSSED_WHEN_DITHERED } else { LEAST_CROSSED }.of(columns.len() as i32);
        // A bubble cut by the rule hides its middle, but never both its ends.
        let indent = END_INDENT_PER_WIDTH.of(pane.width());
        let ends = [pane.left + indent, pane.right - indent].map(|x| planes.at(x, y));
        let ends_agree = ends.iter().all(off_ground) && ends[0].luma.abs_diff(ends[1].luma) <= SAME_GREY;
        let like_the_ends = || lumas.iter().filter(|luma| luma.abs_diff(ends[0].luma) <= SAME_GREY).count();
        if ends_agree && Ratio(like_the_ends() as i32, columns.len() as i32) > MAJORITY {
            return true;
        }
        if (lumas.len() as i32) < wanted {
            return false;
        }
        lumas.sort_unstable();
        let middle = lumas[lumas.len() / 2];
        let alike =
            |luma: &&u8| luma.abs_diff(middle) <= SIMILAR_GREY && (**luma > ground.luma) == (middle > ground.luma);
        lumas.iter().filter(alike).count() as i32 >= LEAST_SIMILAR.of(wanted)
    };
    let mut rules: Vec<Range<i32>> = Vec::new();
    for y in (pane.top..pane.bottom).filter(|y| is_rule(*y)) {
        match rules.last_mut() {
            // Dithering breaks a rule up, but one that a wide bubble ends just above stands apart.
            Some(rule) if y == rule.end || y - rule.end <= WIDEST_BREAK && rule.len() <= THICKEST_RULE => {
                rule.end = y + 1
            }
            _ => rules.push(y..y + 1),
        }
    }
    rules
}
