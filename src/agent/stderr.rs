//! What an agent's program writes to standard error. It may quote a chat, so it is kept only for someone who is listening.

use std::cell::Cell;
use std::sync::LazyLock;

use crate::domain::pattern::{Pattern, pattern};

const MOST_LINES: usize = 20;
const MOST_CHARACTERS: usize = 2000;

tokio::task_local! {
    static HEARD: Cell<Option<String>>;
}

/// Also gives the end of the standard error of the last program in `draft` that wrote any.
pub async fn overheard<T>(draft: impl Future<Output = T>) -> (T, Option<String>) {
    HEARD.scope(Cell::new(None), async { (draft.await, HEARD.with(Cell::take)) }).await
}

pub fn tell_any_listener(stderr: &[u8]) {
    let _ = HEARD.try_with(|heard| heard.set(end_of(stderr).or(heard.take())));
}

pub fn end_of(stderr: &[u8]) -> Option<String> {
    static COLOURS: LazyLock<Pattern> = LazyLock::new(|| pattern(r"\x1B\[[0-?]*[ -/]*[@-~]"));
    let text = String::from_utf8_lossy(stderr);
    let text = COLOURS.replace_all(&text, "");
    let lines = text.rsplit(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty());
    let mut lines: Vec<&str> = lines.take(MOST_LINES).collect();
    lines.reverse();
    let end = lines.join("\n");
    (!end.is_empty()).then(|| end.chars().skip(end.chars().count().saturating_sub(MOST_CHARACTERS)).collect())
}
