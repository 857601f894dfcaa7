//! A scroll as wheel events. Qt counts each event as one notch, however many lines it names.

use std::time::Duration;

/// Events that come faster may be merged.
const SPACING: Duration = Duration::from_millis(12);

/// The pause before each event, and its lines, which macOS counts upwards.
pub fn events(notches: i32) -> impl Iterator<Item = (Duration, i32)> {
    (0..notches.unsigned_abs()).map(move |index| (SPACING * index.min(1), -notches.signum()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_notch_is_one_line_in_an_event_of_its_own() {
        let planned = |notches| events(notches).map(|(pause, lines)| (pause.as_millis(), lines)).collect::<Vec<_>>();
        assert_eq!(planned(3), [(0, -1), (12, -1), (12, -1)]);
        assert_eq!(planned(-2), [(0, 1), (12, 1)]);
        assert!(planned(0).is_empty());
    }
}
