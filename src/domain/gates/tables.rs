//! A table as lines that each give one cell, with its row and its column.

use std::sync::LazyLock;

use crate::domain::pattern::{Pattern, pattern};
use crate::domain::text::shorten;

/// A name is repeated for each cell, so this keeps the work linear.
const LONGEST_NAME: usize = 80;

/// The trimmed lines of `text`. Under `| | 6寸 | 8寸 |`, `| 草莓 | 168 | 238 |` is "草莓 : 6寸 : 168" and one more.
pub fn lines(text: &str) -> Vec<String> {
    static AMOUNT: LazyLock<Pattern> = LazyLock::new(|| pattern(r"^\**[$£€¥￥]? ?[0-9][0-9,.]* ?[元块]?\**$"));
    let (mut all, mut columns) = (Vec::new(), None::<Vec<&str>>);
    for line in text.lines().map(str::trim) {
        let cells: Vec<&str> = line.trim_matches(['|', '｜']).split(['|', '｜', '\t']).map(str::trim).collect();
        let first_amount = cells.iter().position(|cell| AMOUNT.is_match(cell));
        match &columns {
            _ if line.contains('|') && line.chars().all(|c| "|-: ".contains(c)) => {}
            Some(names) if names.len() == cells.len() => {
                let lead = first_amount.unwrap_or(1).max(1);
                let row = shorten(&cells[..lead].join(" : "), LONGEST_NAME);
                let cell = |(name, cell): (&&str, &&str)| format!("{row} : {} : {cell}", shorten(name, LONGEST_NAME));
                all.extend(names.iter().zip(&cells).skip(lead).map(cell));
            }
            _ => {
                // A first row with a price or an hour in it names no columns.
                let names_columns = cells.len() > 1 && first_amount.is_none() && !line.contains([':', '$', '¥']);
                columns = names_columns.then_some(cells);
                all.push(line.to_owned());
            }
        }
    }
    all
}
