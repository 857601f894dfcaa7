//! SQLite: everything that must outlive the process. `Store` has one `impl` file for each subject.

mod alerts;
mod attempts;
mod chats;
mod clock;
mod columns;
mod copies;
mod database;
mod erase;
mod faults;
mod flags;
mod forgetting;
mod ledger;
mod lock;
mod marks;
mod masking;
mod memory;
mod messages;
mod moving;
mod opening;
mod pause_notes;
mod phone;
mod proposals;
mod tasks;
mod turns;

pub use alerts::{Alert, PushStatus, RouteStatus};
pub use chats::{ChannelStatus, Chat};
pub use database::{Store, is_temporary};
pub use faults::{fault_of, is_disk_full};
pub use ledger::LedgerRow;
pub use lock::{AlreadyRunning, FileId, Lock};
pub use marks::Mark;
pub use opening::{FORMAT, back_up, exists_in};
pub use pause_notes::PauseNote;
pub use phone::Code;
pub use proposals::{Proposal, ProposalStatus};
