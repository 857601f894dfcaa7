//! Carrying out the engine's effects, for the daemon and the simulation alike. It decides nothing.

mod calls;
mod doctor;
mod forgetting;
mod knowledge_checks;
mod media_checks;
mod opening;
mod trial;
mod wiring;

pub use calls::{if_it_crashes, perform};
pub use doctor::answer_here;
pub use forgetting::tell_bridges_to_forget;
pub use knowledge_checks::of_notes as check_notes;
pub use trial::try_here;
pub use wiring::{Real, Wiring};
