//! Carrying out the owner's commands, from the command line, the phone or an external agent.

mod buttons;
mod corrections;
mod dispatch;
mod external;
mod held_pauses;
mod pauses;
mod phone;
mod phone_codes;
mod remarks;
mod starting;
mod teaching;

pub use dispatch::{channels_to_wait_for, obey};
pub use held_pauses::HeldPauses;
pub use pauses::end_timed_states;
pub use phone::{holds_a_command, take_phone_messages};
