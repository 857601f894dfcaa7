//! A restored copy does not know what was sent or run after it was made. So whatever it had under way waits
//! for the owner, and so does each message that came before the restore.

use anyhow::Result;

use super::alerts::{self, About};
use super::channels::Channels;
use super::journal;
use super::scope::Scope;
use crate::domain::cause::{Blockage, Cause};
use crate::domain::exchange::Update;
use crate::domain::ledger::TaskStep;
use crate::domain::lifecycle::Actor;
use crate::domain::policy::Mode;
use crate::domain::task::TaskState;
use crate::domain::turn::Turn;
use crate::store::{Chat, Mark};

const TASK_IN_DOUBT: &str = "the database is a restored copy, so it may or may not be done";

/// The chats that have not been read to their end since a restore. Not every message says when it came.
#[derive(Default)]
pub struct Restored(Option<Vec<Chat>>);

fn unread_flag(chat: &Chat) -> String {
    format!("unread-since-restore:{}", chat.id)
}

impl Restored {
    /// Before anything is read or moved.
    pub fn take_up(&mut self, scope: &Scope) -> Result<()> {
        if self.0.is_some() {
            return Ok(());
        }
        let (store, mut unread) = (scope.store, Vec::new());
        if let Some(ledger_end) = store.mark(Mark::Copy)? {
            store.write(|| hold_all(scope, ledger_end))?;
        }
        if store.mark(Mark::RestoredAt)?.is_some() {
            for chat in store.chats()? {
                unread.extend(store.flag(&unread_flag(&chat))?.then_some(chat));
            }
        }
        self.0 = Some(unread);
        Ok(())
    }

    pub fn take_progress(&mut self, channels: &Channels, scope: &Scope) -> Result<()> {
        let is_read =
            |chat: &Chat| channels.get(&chat.address.channel).is_some_and(|slot| slot.has_read_all_of(&chat.address));
        let Some(unread) = self.0.as_mut().filter(|unread| unread.iter().any(is_read)) else { return Ok(()) };
        let clear = |chat: &Chat| scope.store.set_flag(&unread_flag(chat), false);
        scope.store.write(|| unread.iter().filter(|chat| is_read(chat)).try_for_each(clear))?;
        unread.retain(|chat| !is_read(chat));
        Ok(())
    }
}

/// What the owner has decided since the restore stands.
fn hold_all(scope: &Scope, ledger_end: i64) -> Result<()> {
    let (store, now) = (scope.store, scope.now());
    alerts::raise(scope, About::Daemon, now, Cause::Restored)?;
    for mut turn in store.open_turns()? {
        // A held draft waits for the owner as it is.
        if may_send(&turn) && turn.hold().is_none() && !store.is_turn_decided_after(turn.id, ledger_end)? {
            journal::apply(scope, &mut turn, |turn| turn.block(Blockage::Restored))?;
        }
    }
    for mut task in store.tasks_in_states(&[TaskState::Confirmed, TaskState::Executing])? {
        if !store.is_task_decided_after(task.id, ledger_end)? {
            // The group is not told: it may have had the result already.
            let why = Some(TASK_IN_DOUBT.to_owned());
            let step = TaskStep::Result { why: why.clone() };
            store.step_task(&mut task, TaskState::NeedManual, Actor::Machine, Some(step), now)?;
            alerts::raise(scope, About::Task(&task), now, Cause::TaskNotDone { task: task.id, in_doubt: true, why })?;
        }
    }
    for chat in store.chats()?.iter().filter(|chat| chat.cursor.is_some() || chat.anchor.is_some()) {
        store.set_flag(&unread_flag(chat), true)?;
    }
    store.set_mark(Mark::RestoredTask, store.latest_tasks(1)?.first().map_or(0, |task| task.id.0))?;
    store.mark_time(Mark::RestoredAt, now)?;
    store.remove_mark(Mark::Copy)
}

fn may_send(turn: &Turn) -> bool {
    turn.is_open() && !turn.is_attempted() && turn.mode >= Mode::Review
}

/// Blocks the turns that `update`, just stored, has given a message which may have been answered already.
pub fn hold_what_may_be_answered(scope: &Scope, chat: &Chat, update: &Update) -> Result<()> {
    let store = scope.store;
    let Some(restored_at) = store.marked_time(Mark::RestoredAt)? else { return Ok(()) };
    let is_backlog = store.flag(&unread_flag(chat))?;
    for message in update.messages.iter().filter(|message| is_backlog || message.at <= restored_at) {
        let turn = store.message_by_key(chat.id, &message.key)?.and_then(|record| record.turn);
        if let Some(mut turn) = turn.map(|id| store.turn(id)).transpose()?.filter(may_send) {
            journal::apply(scope, &mut turn, |turn| turn.block(Blockage::Restored))?;
        }
    }
    Ok(())
}
