//! How long the iMessage channel takes to pick up one new row, in a small and a large database.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use understudy::internal::channel::imessage::script::Osascript;
use understudy::internal::channel::imessage::{IMessage, Settings};
use understudy::internal::channel::{Channel, Listed, View};
use understudy::internal::domain::message::Address;
use understudy::internal::sim::messages_app::MessagesApp;
use understudy::internal::system::clock::SystemClock;

const HANDLE: &str = "+8613800000000";

/// The median, in microseconds.
fn pick_up(rows: u32) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let db = folder.path().join("chat.db");
    // The real schema, with its indexes and triggers.
    std::fs::write(&db, std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/apple/chat.db"))?)?;
    let messages = MessagesApp::open(&db)?;
    let first = messages.add(HANDLE, false, "hello", Timestamp::now())?;
    messages.0.execute_batch(&format!(
        "BEGIN; PRAGMA cache_size = -500000;
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
         INSERT INTO message (guid, text, handle_id, service, date) SELECT printf('old-%07d', i), 'message ' || i, 1, 'iMessage', 600000000000000000 + i FROM n;
         INSERT INTO chat_message_join (chat_id, message_id) SELECT 1, ROWID FROM message WHERE ROWID > {first};
         COMMIT; PRAGMA wal_checkpoint(TRUNCATE);"
    ))?;
    let settings = Settings { db, ..Settings::default() };
    let sender = Arc::new(Osascript::new(&settings));
    let mut channel = IMessage::new(settings, sender, Arc::new(SystemClock::default()));
    let address = Address { channel: "imessage".into(), handle: HANDLE.into(), group: false };
    let listed = Listed { address, may_mark_read: true, may_transcribe: true, ..Listed::default() };
    let mut view = View { chats: vec![listed], ..View::default() };
    let mut baseline = channel.read(&view);
    (view.cursor, view.chats[0].cursor) = (baseline.cursor, baseline.updates.remove(0).cursor);
    let mut times = Vec::new();
    for number in 0..301 {
        messages.add(HANDLE, false, &format!("新消息 {number}"), Timestamp::now())?;
        let start = Instant::now();
        let reading = channel.read(&view);
        times.push(start.elapsed());
        ensure!(
            reading.updates.iter().map(|update| update.messages.len()).sum::<usize>() == 1,
            "the new row was not picked up"
        );
        view.cursor = reading.cursor;
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64() * 1e6)
}

fn main() -> Result<()> {
    let (small, large) = (pick_up(10_000)?, pick_up(1_000_000)?);
    println!("one new row: {small:.0} µs among 10,000 rows, {large:.0} µs among 1,000,000; ratio {:.2}", large / small);
    Ok(())
}
