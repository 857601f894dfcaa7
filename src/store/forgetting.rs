//! Erasing all of one person or group, wherever it has got to.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::Store;
use super::columns::{Json, Millis};
use super::erase::{TASK_WITHOUT_TEXT, rows_of_a_party};
use crate::domain::history::Author;
use crate::domain::identity::erased_handle;
use crate::domain::ids::{ChatId, MessageId, TaskId, TurnId};
use crate::domain::policy::without_mentions;
use crate::domain::redact;
use crate::domain::text::fold;
use crate::domain::traces::{Source, Traces, private_values};
use crate::system::named_row::NamedRow;

/// Among the ids in the first value.
const CHOSEN: &str = "IN (SELECT value FROM json_each(?1))";
/// Among the pairs of a chat and a sender in the second value.
const THEIR_SEATS: &str = "IN (SELECT value ->> 0, value ->> 1 FROM json_each(?2))";

/// The rows that belong to a party, in its own chats and in groups.
pub struct Belongings {
    party: String,
    handles: Vec<String>,
    /// Each group chat in which they wrote, with the name that they had there.
    pub seats: Vec<(ChatId, String)>,
    /// The ids of those groups, and of anyone who was handed a task of theirs.
    pub hosts: BTreeSet<String>,
    tasks: Vec<TaskId>,
    /// Those that answer them, or tell of a task of theirs.
    pub turns: BTreeSet<TurnId>,
    /// Theirs, and our side's in those turns.
    pub messages: Vec<MessageId>,
}

fn first<T: rusqlite::types::FromSql>(row: &NamedRow) -> rusqlite::Result<T> {
    row.get(0)
}

impl Store {
    pub fn belongings(&self, party: &str) -> Result<Belongings> {
        let chats = self.chats()?;
        let people = || chats.iter().filter(|chat| !chat.address.group);
        let handles: Vec<String> =
            people().filter(|chat| chat.party == party).map(|chat| chat.address.handle.clone()).collect();
        let owners: HashMap<_, _> =
            people().map(|chat| ((chat.address.channel.as_str(), chat.address.handle.as_str()), &chat.party)).collect();
        let (mut seats, mut hosts) = (Vec::new(), BTreeSet::new());
        let senders = "SELECT chat, sender, channel, party FROM chats JOIN (
                           SELECT chat, sender FROM messages WHERE sender IS NOT NULL
                           UNION SELECT chat, requester FROM tasks WHERE requester IS NOT NULL) ON chat = id";
        for (chat, sender, channel, group) in
            self.all(senders, [], |row| <(ChatId, String, String, String)>::try_from(row.plain))?
        {
            // On that channel, the same handle may be someone else's.
            let is_theirs = match owners.get(&(channel.as_str(), sender.as_str())) {
                Some(owner) => *owner == party,
                None => handles.iter().any(|handle| fold(handle) == fold(&sender) || *handle == erased_handle(&sender)),
            };
            if is_theirs {
                seats.push((chat, sender));
                hosts.insert(group);
            }
        }
        let sql = format!("SELECT id FROM tasks WHERE party = ?1 OR (chat, requester) {THEIR_SEATS}");
        let tasks: Vec<TaskId> = self.all(&sql, params![party, Json(&seats)], first)?;
        let sql = format!(
            "SELECT id FROM turns WHERE party = ?1 OR (chat, sender) {THEIR_SEATS}
             OR ?3 != '[]' AND progress ->> 'task' IN (SELECT value FROM json_each(?3))"
        );
        let turns = BTreeSet::from_iter(self.all(&sql, params![party, Json(&seats), Json(&tasks)], first::<TurnId>)?);
        let sql = format!(
            "SELECT id FROM messages WHERE party = ?3 OR (chat, sender) {THEIR_SEATS} OR author != 'them' AND turn {CHOSEN}"
        );
        let messages = self.all(&sql, params![Json(&turns), Json(&seats), party], first)?;
        let sql = format!("SELECT DISTINCT party FROM turns WHERE id {CHOSEN}");
        hosts.extend(self.all(&sql, [Json(&turns)], first::<String>)?);
        hosts.remove(party);
        Ok(Belongings { party: party.to_owned(), handles, seats, hosts, tasks, turns, messages })
    }

    /// Erases them, and all that was drawn from them. `mentions` are the words that address the agent.
    pub fn forget(&self, theirs: &Belongings, mentions: &[String], now: Timestamp) -> Result<()> {
        let Belongings { party, seats, hosts, tasks, turns, messages, .. } = theirs;
        let traces = self.traces(theirs, mentions)?;
        let (seats, tasks, turns, messages) = (Json(seats), Json(tasks), Json(turns), Json(messages));
        self.run(&format!("DELETE FROM facts WHERE message {CHOSEN}"), [&messages])?;
        self.spare_the_index(&format!("id {CHOSEN}"), [&messages])?;
        let words = "text = NULL, quote = NULL, sender = NULL, route = NULL";
        self.run(&format!("UPDATE messages SET {words} WHERE id {CHOSEN}"), [&messages])?;
        self.run(&format!("UPDATE tasks SET {TASK_WITHOUT_TEXT} WHERE id {CHOSEN}"), [&tasks])?;
        self.run(&format!("DELETE FROM task_events WHERE task {CHOSEN}"), [&tasks])?;
        // What they did to the tasks of others.
        let closed = format!("SELECT task FROM task_events WHERE message {CHOSEN} AND detail ->> 'event' = 'resolved'");
        self.run(
            &format!("UPDATE tasks SET progress = json_remove(progress, '$.note') WHERE id IN ({closed})"),
            [&messages],
        )?;
        self.run(&format!("UPDATE task_events SET who = NULL WHERE message {CHOSEN}"), [&messages])?;
        let sql = format!("UPDATE tasks SET confirmer = NULL WHERE party = ?1 OR (chat, confirmer) {THEIR_SEATS}");
        self.run(&sql, params![party, seats])?;
        let words = "text = '', before = '', check_at = iif(status = 'pending', 0, NULL)";
        self.run(&format!("UPDATE attempts SET {words} WHERE turn {CHOSEN}"), [&turns])?;
        self.run(&format!("UPDATE turns SET products = NULL WHERE id {CHOSEN}"), [&turns])?;
        let words = "text = NULL, status = iif(status = 'open', 'dismissed', status)";
        self.run(&format!("UPDATE questions SET {words} WHERE turn {CHOSEN}"), [&turns])?;
        let words = "about = '', status = iif(status = 'pending', 'cancelled', status)";
        let chosen = format!("set_in {CHOSEN} OR chat IN (SELECT id FROM chats WHERE party = ?2)");
        self.run(&format!("UPDATE follow_ups SET {words} WHERE {chosen}"), params![turns, party])?;
        let sql = format!("UPDATE turns SET sender = NULL WHERE party = ?1 OR (chat, sender) {THEIR_SEATS}");
        self.run(&sql, params![party, seats])?;
        for sql in [
            "DELETE FROM facts WHERE party = ?1",
            "DELETE FROM placeholders WHERE party = ?1",
            "DELETE FROM instructions WHERE party = ?1",
            "DELETE FROM relations WHERE ?1 IN (person, other)",
        ] {
            self.run(sql, [party])?;
        }
        // With `forgotten_at`, nothing older is read in again.
        for party in hosts.iter().chain([party]) {
            self.ensure_person(party)?;
            let sql = "UPDATE people SET summary = NULL, stance = NULL, forgotten_at = ? WHERE party = ?";
            self.run(sql, params![Millis(now), party])?;
            self.run("DELETE FROM corrections WHERE party = ?", [party])?;
        }
        // It may name them in any way.
        self.run("UPDATE away SET text = ''", [])?;
        self.erase_quotes(&traces)?;
        self.cut_traces_from_instructions(&traces)?;
        let mut changed = HashSet::new();
        for host in hosts {
            changed.extend(self.cut_traces(host, &traces)?);
        }
        self.seal_anchors(&changed)?;
        self.rewrite_later()
    }

    fn traces(&self, theirs: &Belongings, mentions: &[String]) -> Result<Traces> {
        let mut traces = Traces::default();
        let names = theirs.seats.iter().map(|(_, name)| name);
        theirs.handles.iter().chain(names).for_each(|handle| traces.add_handle(handle));
        let sql = format!(
            "SELECT id, author, text FROM messages WHERE id {CHOSEN} AND party != ?2 AND text IS NOT NULL ORDER BY id"
        );
        let values = params![Json(&theirs.messages), theirs.party];
        for (id, author, text) in self.all(&sql, values, |row| <(MessageId, Author, String)>::try_from(row.plain))? {
            traces.add_quotable(&text);
            if author == Author::Them {
                traces.add_words(id, &without_mentions(&text, mentions));
            }
        }
        Ok(traces)
    }

    fn erase_quotes(&self, traces: &Traces) -> Result<()> {
        let sql =
            "SELECT id, quote FROM messages WHERE quote IS NOT NULL AND chat IN (SELECT id FROM chats WHERE is_group)";
        let quotes = self.all(sql, [], |row| <(MessageId, String)>::try_from(row.plain))?;
        let theirs: Vec<_> = quotes.iter().filter(|(_, quote)| traces.are_quoted_in(quote)).map(|(id, _)| id).collect();
        self.run(&format!("UPDATE messages SET quote = NULL WHERE id {CHOSEN}"), [Json(theirs)]).map(drop)
    }

    /// Takes the traces out of what is kept under another id. Gives the messages whose text changed.
    fn cut_traces(&self, host: &str, traces: &Traces) -> Result<Vec<MessageId>> {
        const DRAFT: &str = "iif(state IN ('closed', 'blocked'), products ->> '$.draft.text', NULL)";
        let cut = |table: &str, text: &str, by_a_person: &str, change: &str| {
            let sql = format!(
                "SELECT id, {text}, {by_a_person} FROM {table} WHERE {} AND {text} IS NOT NULL",
                rows_of_a_party(table)
            );
            let mut changed = Vec::new();
            for (id, text, by_a_person) in self.all(&sql, [host], |row| <(i64, String, bool)>::try_from(row.plain))? {
                let source = if by_a_person { Source::Person(MessageId(id)) } else { Source::Agent };
                if let Some(rest) = traces.cut_from(&text, source) {
                    self.run(&format!("UPDATE {table} SET {change} WHERE id = ?2"), params![rest, id])?;
                    changed.push(id);
                }
            }
            anyhow::Ok(changed)
        };
        let changed = cut("messages", "text", "author != 'agent'", "text = ?1")?;
        cut("messages", "quote", "0", "quote = ?1")?;
        cut("attempts", "text", "0", "text = ?1")?;
        cut("facts", "text", "0", "text = ?1")?;
        cut("questions", "text", "0", "text = ?1")?;
        cut("follow_ups", "about", "0", "about = ?1")?;
        cut("turns", DRAFT, "0", "products = json_set(products, '$.draft.text', ?1)")?;
        for sql in [
            // The agent's notes in any turn may tell of them, and so may what the chat showed before a send.
            "UPDATE turns SET products = json_remove(products, '$.notes', '$.redraft') WHERE party = ? AND products IS NOT NULL",
            "UPDATE attempts SET before = '' WHERE party = ? AND status != 'pending'",
        ] {
            self.run(sql, [host])?;
        }
        self.erase_unused_placeholders(host)?;
        Ok(changed.into_iter().map(MessageId).collect())
    }

    fn erase_unused_placeholders(&self, party: &str) -> Result<()> {
        let sql = "SELECT concat_ws(char(10), sender, text, quote) FROM messages WHERE party = ? AND text IS NOT NULL";
        let texts: Vec<String> = self.all(sql, [party], first)?;
        let used: HashSet<String> =
            texts.iter().flat_map(|text| private_values(text)).map(|(_, value)| value).collect();
        let sql = "SELECT name, value, kind FROM placeholders WHERE party = ? AND value != ''";
        for (name, value, kind) in
            self.all(sql, [party], |row| <(String, String, redact::Private)>::try_from(row.plain))?
        {
            if !used.contains(&redact::identity(&value, kind)) {
                self.run("UPDATE placeholders SET value = '' WHERE party = ? AND name = ?", [party, &name])?;
            }
        }
        Ok(())
    }

    /// Erases the handle of an unlisted chat if it was forgotten, and nothing in it is still to be looked for.
    pub fn erase_handle_if_forgotten(&self, chat: ChatId, handle: &str) -> Result<()> {
        let erased = self.run(
            "UPDATE chats SET handle = ?2, cursor = NULL, anchor = NULL, concern = NULL, concern_detail = NULL
             WHERE id = ?1 AND pasted IS NULL
             AND EXISTS (SELECT 1 FROM people WHERE party = chats.party AND forgotten_at IS NOT NULL)
             AND NOT EXISTS (SELECT 1 FROM messages WHERE chat = ?1 AND text IS NOT NULL)
             AND NOT EXISTS (SELECT 1 FROM attempts WHERE chat = ?1 AND check_at IS NOT NULL)",
            params![chat, erased_handle(handle)],
        )?;
        if erased == 0 {
            return Ok(());
        }
        // A bridge may make its ids from the handle.
        let sql = "UPDATE messages SET route = NULL, key = iif(instr(key, ?2), 'erased:' || id, key) WHERE chat = ?1";
        self.run(sql, params![chat, handle])?;
        self.run("UPDATE attempts SET before = '' WHERE chat = ?", [chat])?;
        self.rewrite_later()
    }
}
