//! Waiting for the pointer to get where it was sent.

use std::time::Duration;

use super::{Fault, Result};
use crate::system::geometry::Point;

const READINGS: usize = 50;
const PAUSE: Duration = Duration::from_millis(4);

/// Wheel and button events go wherever the system says the pointer is, which can lag behind a move.
pub fn await_arrival(to: Point, mut position: impl FnMut() -> Result<Point>) -> Result<()> {
    for _ in 0..READINGS {
        let now = position()?;
        if (now.x - to.x).abs() <= 1 && (now.y - to.y).abs() <= 1 {
            return Ok(());
        }
        std::thread::sleep(PAUSE);
    }
    Err(Fault::Failed("the pointer does not go where it is sent; is the window partly off screen?".into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TARGET: Point = Point { x: -300, y: 200 };

    #[test]
    fn a_lagging_pointer_is_awaited_until_it_is_within_a_point() {
        let mut readings = [(0, 0), (-300, 202), (-299, 201), (7, 7)].into_iter().map(|(x, y)| Point { x, y });
        await_arrival(TARGET, || Ok(readings.next().unwrap())).unwrap();
        assert_eq!(readings.next(), Some(Point { x: 7, y: 7 }));
    }

    #[test]
    fn readings_shifted_by_another_display_height_are_no_arrival() {
        let mut asked = 0;
        let arrival = await_arrival(TARGET, || {
            asked += 1;
            Ok(Point { y: TARGET.y + 180, ..TARGET })
        });
        assert!(matches!(arrival, Err(Fault::Failed(_))));
        assert_eq!(asked, 50);
    }
}
