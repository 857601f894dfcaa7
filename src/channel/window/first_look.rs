//! The top of the list when chats were listed. A row's label cannot tell a message of that same minute from an older
//! one, but the order can: a chat that has risen above these rows has had a message since.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::rows::{self, Mark};
use super::screen::{Row, Screen};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FirstLook {
    rows: Vec<Mark>,
    top_offset: Option<i32>,
}

impl FirstLook {
    pub fn at(screen: &Screen) -> Self {
        let rows = rows::whole(screen).iter().map(Mark::of).collect();
        Self { rows, top_offset: rows::top_offset(screen, &screen.chats) }
    }

    /// Those that have risen among `all`, which were read from the top and begin at `top_offset`.
    pub fn risen<'a>(&self, all: &'a [Row], top_offset: Option<i32>, today: Date) -> Vec<&'a Row> {
        // The owner may have left the list scrolled, with older rows above those in view.
        if !rows::begin_alike(self.top_offset, top_offset) {
            return Vec::new();
        }
        let was_there = |row: &Row| self.rows.iter().any(|old| old.still_is(&Mark::of(row), today));
        let last_known = all.iter().rposition(was_there).unwrap_or(0);
        all[..last_known].iter().filter(|row| row.unread && !was_there(row)).collect()
    }
}
