//! Channels and chats: cursors, anchors, health and what may be left in an input box.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;

use super::Store;
use super::columns::{Json, Millis, address, maybe_json, maybe_time};
use crate::domain::anchor::Anchor;
use crate::domain::health::{Condition, Health};
use crate::domain::identity::erased_handle;
use crate::domain::ids::ChatId;
use crate::domain::message::Address;
use crate::domain::notice::ChatProblem;
use crate::system::named_row::NamedRow;

#[derive(Debug, Clone)]
pub struct Chat {
    pub id: ChatId,
    pub address: Address,
    pub party: String,
    pub cursor: Option<String>,
    pub anchor: Option<Anchor>,
    pub problem: Option<(ChatProblem, String)>,
    pub takeover_until: Option<Timestamp>,
    pub pasted: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ChannelStatus {
    pub name: String,
    #[serde(skip)]
    pub cursor: Option<String>,
    #[serde(flatten)]
    pub health: Health,
    #[serde(rename = "last_knock")]
    pub last_trigger: Option<Timestamp>,
    #[serde(rename = "last_sweep")]
    pub last_scan: Option<Timestamp>,
}

fn chat(row: &NamedRow) -> rusqlite::Result<Chat> {
    Ok(Chat {
        id: row.get("id")?,
        address: address(row)?,
        party: row.get("party")?,
        cursor: row.get("cursor")?,
        anchor: maybe_json(row, "anchor")?,
        problem: row.get::<_, Option<ChatProblem>>("concern")?.zip(row.get("concern_detail")?),
        takeover_until: maybe_time(row, "takeover_until")?,
        pasted: row.get("pasted")?,
    })
}

impl Store {
    pub fn channel(&self, name: &str) -> Result<ChannelStatus> {
        let found = self.one("SELECT * FROM channels WHERE name = ?", [name], |row| {
            Ok(ChannelStatus {
                name: name.to_owned(),
                cursor: row.get("cursor")?,
                health: Health { condition: row.get("condition")?, detail: row.get("detail")? },
                last_trigger: maybe_time(row, "last_knock")?,
                last_scan: maybe_time(row, "last_sweep")?,
            })
        })?;
        Ok(found.unwrap_or_else(|| ChannelStatus {
            name: name.to_owned(),
            cursor: None,
            health: Health::new(Condition::NotStarted, ""),
            last_trigger: None,
            last_scan: None,
        }))
    }

    pub fn save_channel(&self, status: &ChannelStatus) -> Result<()> {
        let ChannelStatus { name, cursor, health, last_trigger, last_scan } = status;
        let values =
            params![name, cursor, health.condition, health.detail, last_trigger.map(Millis), last_scan.map(Millis)];
        self.run("INSERT OR REPLACE INTO channels VALUES (?, ?, ?, ?, ?, ?)", values)?;
        Ok(())
    }

    /// Makes sure that a listed chat has its row, and in it its handle.
    pub fn list_chat(&self, address: &Address, party: &str) -> Result<()> {
        let Address { channel, handle, group } = address;
        match self.find_chat(address)? {
            Some(chat) if chat.address == *address => 0,
            Some(chat) => self.run("UPDATE chats SET handle = ? WHERE id = ?", params![handle, chat.id])?,
            None => self.run(
                "INSERT INTO chats (channel, handle, is_group, party) VALUES (?, ?, ?, ?)",
                params![channel, handle, group, party],
            )?,
        };
        Ok(())
    }

    /// Also after its handle has been erased.
    fn find_chat(&self, Address { channel, handle, group }: &Address) -> Result<Option<Chat>> {
        let sql = "SELECT * FROM chats WHERE channel = ? AND handle = ? AND is_group = ?";
        let find = |handle: &str| self.one(sql, params![channel, handle, group], chat);
        find(handle)?.map_or_else(|| find(&erased_handle(handle)), |found| Ok(Some(found)))
    }

    pub fn chat(&self, address: &Address) -> Result<Chat> {
        self.find_chat(address)?.context("a chat has no row")
    }

    pub fn chats(&self) -> Result<Vec<Chat>> {
        self.all("SELECT * FROM chats ORDER BY id", [], chat)
    }

    pub fn chats_with_pastes(&self) -> Result<Vec<Chat>> {
        self.all("SELECT * FROM chats WHERE pasted IS NOT NULL ORDER BY id", [], chat)
    }

    pub fn save_chat(&self, chat: &Chat) -> Result<()> {
        let (problem, detail) = chat.problem.clone().unzip();
        self.run(
            "UPDATE chats SET cursor = ?, anchor = ?, concern = ?, concern_detail = ?, takeover_until = ? WHERE id = ?",
            params![
                chat.cursor,
                chat.anchor.as_ref().map(Json),
                problem,
                detail,
                chat.takeover_until.map(Millis),
                chat.id
            ],
        )?;
        Ok(())
    }

    /// What the chat shows when it is next read is history.
    pub fn start_chat_anew(&self, chat: &Chat) -> Result<()> {
        self.save_chat(&Chat { cursor: None, anchor: None, problem: None, ..chat.clone() })
    }

    pub fn set_pasted(&self, chat: ChatId, text: Option<&str>) -> Result<()> {
        let sql = "UPDATE chats SET pasted = ?1 WHERE id = ?2 AND pasted IS NOT ?1";
        self.write(|| self.run(sql, params![text, chat]).and_then(|_| self.set_paste_traced(chat, false)))
    }

    /// Whether the channel has said what became of the chat's recorded paste.
    pub fn is_paste_traced(&self, chat: ChatId) -> Result<bool> {
        self.flag(&format!("paste-traced:{chat}"))
    }

    pub fn set_paste_traced(&self, chat: ChatId, traced: bool) -> Result<()> {
        self.set_flag(&format!("paste-traced:{chat}"), traced)
    }
}
