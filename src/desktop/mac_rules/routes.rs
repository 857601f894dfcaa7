//! Choosing among the ways to capture a window.

use std::time::{Duration, Instant};

use crate::desktop::{Fault, Result, Window};
use crate::system::frame::Frame;

/// Trying a route that hangs costs its whole deadline, and piles a request on the one that is stuck.
const SKIP: Duration = Duration::from_secs(60);

pub enum Miss {
    Hung,
    /// With the reason.
    Nothing(String),
}

pub type Attempt<T> = std::result::Result<T, Miss>;

pub trait Route: Send {
    fn capture(&mut self, window: &Window) -> Attempt<Frame>;
}

/// Best first, each with when it last hung.
pub struct Routes(Vec<(Box<dyn Route>, Option<Instant>)>);

impl Routes {
    pub fn new(best_first: Vec<Box<dyn Route>>) -> Self {
        Self(best_first.into_iter().map(|route| (route, None)).collect())
    }

    pub fn capture(&mut self, window: &Window, now: Instant) -> Result<Frame> {
        let mut reason = "the system does not answer".to_owned();
        for (route, hung) in &mut self.0 {
            if hung.is_some_and(|hung| now < hung + SKIP) {
                continue;
            }
            match route.capture(window) {
                Ok(frame) => return Ok(frame),
                Err(Miss::Hung) => *hung = Some(now),
                Err(Miss::Nothing(why)) => reason = why,
            }
        }
        Err(Fault::from("capture the chat app's window", reason))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::desktop::Presence;
    use crate::system::geometry::Rect;

    /// The width of the frame that each call gives.
    struct Scripted(Vec<Attempt<i32>>);

    impl Route for Scripted {
        fn capture(&mut self, _: &Window) -> Attempt<Frame> {
            self.0.remove(0).map(|width| Frame::filled(width, 1, 0))
        }
    }

    fn outcomes(first: Vec<Attempt<i32>>, second: Vec<Attempt<i32>>, seconds: &[u64]) -> Vec<String> {
        let (mut routes, start) =
            (Routes::new(vec![Box::new(Scripted(first)), Box::new(Scripted(second))]), Instant::now());
        let window = Window {
            id: 1,
            title: String::new(),
            bounds: Rect::default(),
            presence: Presence::Shown,
            protected: false,
            is_pop_up: false,
        };
        let outcome = |second: &u64| match routes.capture(&window, start + Duration::from_secs(*second)) {
            Ok(frame) => frame.bounds().width().to_string(),
            Err(fault) => fault.to_string(),
        };
        seconds.iter().map(outcome).collect()
    }

    #[test]
    fn a_route_that_hung_is_skipped_for_a_minute() {
        assert_eq!(outcomes(vec![Err(Miss::Hung), Ok(1)], vec![Ok(2), Ok(3)], &[0, 59, 60]), ["2", "3", "1"]);
    }

    #[test]
    fn a_route_that_gave_nothing_is_tried_again_at_once() {
        assert_eq!(outcomes(vec![Err(Miss::Nothing("no image".into())), Ok(1)], vec![Ok(2)], &[0, 0]), ["2", "1"]);
    }

    #[test]
    fn with_no_route_left_the_reason_is_given() {
        assert_eq!(
            outcomes(vec![Err(Miss::Hung)], vec![Err(Miss::Nothing("no image".into())), Err(Miss::Hung)], &[0, 1]),
            [
                "cannot capture the chat app's window: no image",
                "cannot capture the chat app's window: the system does not answer"
            ]
        );
    }
}
