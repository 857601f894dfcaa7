//! What is known of the owner's clipboard while we have it.

use std::collections::BTreeSet;

/// It outlasts a visit if the client has stalled.
#[derive(Default)]
pub(super) struct Loan {
    /// What we have put there or had copied there. Empty while the owner has their clipboard.
    pub texts: BTreeSet<String>,
    /// A paste or a copy has been pressed, and the client has answered nothing since.
    pub is_awaited: bool,
    /// A copy never came, and the owner has touched nothing since. So whatever turns up there is that copy.
    pub copy_is_late: bool,
}

impl Loan {
    pub fn end(&mut self) {
        (self.texts, self.copy_is_late) = (BTreeSet::new(), false);
    }
}
