//! Fetching voice messages and pictures beside the polls, so that no update waits for a file. What is still to be
//! fetched is in its chat's cursor, and so outlasts a crash.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::api::{Bot, Line};
use super::stored::{AwaitedFile, Chats};
use super::task::Task;
use crate::channel::Bell;
use crate::domain::media::{Attachment, Unopened};

/// Each may take 20 MB, until a reading hands it over.
const AT_ONCE: usize = 4;
/// So that one person's album leaves room for another's voice message.
const AT_ONCE_IN_A_CHAT: usize = 2;

struct Download {
    task: Task,
    outcome: Arc<OnceLock<Attachment>>,
}

impl Download {
    fn begin(bot: Bot, file: AwaitedFile, bell: Option<Bell>) -> Self {
        let outcome = Arc::<OnceLock<Attachment>>::default();
        let shared = outcome.clone();
        let task = Task::begin(matches!(bot.line, Line::Simulated(_)), async move {
            let attachment = bot.download(&file.media(), &file.mime).await;
            shared.get_or_init(|| attachment);
            bell.iter().for_each(|ring| ring());
        });
        Self { task, outcome }
    }

    fn outcome(&self) -> Option<Attachment> {
        self.task.step();
        // Asked first, since one that ends well has its outcome by then.
        let has_ended = self.task.is_finished();
        self.outcome.get().cloned().or(has_ended.then_some(Attachment::Unavailable(Unopened::Missing)))
    }
}

/// By chat and message.
#[derive(Default)]
pub struct Downloads(BTreeMap<(i64, i64), Download>);

impl Downloads {
    /// Each that has ended, with its chat and its message.
    pub fn ended(&self) -> impl Iterator<Item = ((i64, i64), Attachment)> {
        self.0.iter().filter_map(|(of, download)| Some((*of, download.outcome()?)))
    }

    /// Drops those that have been handed over or deleted, or whose chat is no longer listed.
    pub fn keep_to(&mut self, chats: &Chats) {
        self.0.retain(|(chat, message), _| {
            chats.get(chat).is_some_and(|chat| chat.cursor.files.iter().any(|file| file.message == *message))
        });
    }

    pub fn begin_next(&mut self, chats: &Chats, bot: &Bot, bell: Option<&Bell>) {
        for place in 0..AT_ONCE_IN_A_CHAT {
            for (chat, file) in chats.iter().filter_map(|(id, chat)| Some((*id, chat.cursor.files.get(place)?))) {
                if self.0.len() < AT_ONCE {
                    let begin = || Download::begin(bot.clone(), file.clone(), bell.cloned());
                    self.0.entry((chat, file.message)).or_insert_with(begin);
                }
            }
        }
    }
}
