//! SQLite: everything that must outlive the process. `Store` has one `impl` file for each subject.

mod alerts;
mod attempts;
mod chats;
mod columns;
mod database;
mod erase;
mod flags;
mod ledger;
mod lock;
mod masking;
mod memory;
mod messages;
mod opening;
mod phone;
mod proposals;
mod tasks;
mod turns;

pub use alerts::{Alert, PushStatus, RouteStatus};
pub use chats::{ChannelStatus, Chat};
pub use database::{Store, is_temporary};
pub use ledger::LedgerRow;
pub use lock::{AlreadyRunning, Lock};
pub use opening::{FORMAT, back_up, exists_in};
pub use phone::Code;
pub use proposals::{Proposal, ProposalStatus};
