//! When the owner is busy, as a request gives it.

use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::domain::iso_time::local_time;

/// The characters of JSON that a span takes besides its title.
const SPAN_SIZE: usize = 85;

/// One occurrence of an event that takes the owner's time.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Appointment {
    pub start: Timestamp,
    pub end: Timestamp,
    /// `None` if the event is private.
    pub title: Option<String>,
}

/// In local time, with its offset.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub start: String,
    pub end: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// The earliest spans in `window` that fit in `room` characters, and the time up to which they are all there is.
/// Those with no title are joined where they overlap.
pub fn spans(
    mut all: Vec<Appointment>,
    window: Range<Timestamp>,
    with_titles: bool,
    room: usize,
    zone: &TimeZone,
) -> (Vec<Span>, String) {
    all.retain(|appointment| appointment.end > window.start && appointment.start < window.end);
    if !with_titles {
        all.iter_mut().for_each(|appointment| appointment.title = None);
    }
    all.sort();
    all.dedup_by(|next, last| {
        let joins = last.title.is_none() && next.title.is_none() && next.start < last.end;
        last.end = if joins { last.end.max(next.end) } else { last.end };
        joins || next == last
    });
    let local = |at: Timestamp| local_time(at, zone);
    let (mut spans, mut used) = (Vec::new(), 0);
    for Appointment { start, end, title } in all {
        used += SPAN_SIZE + title.as_ref().map_or(0, |title| title.chars().count());
        if used > room {
            return (spans, local(start.max(window.start)));
        }
        spans.push(Span { start: local(start), end: local(end), title });
    }
    (spans, local(window.end))
}
