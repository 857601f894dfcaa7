//! Only a writer upgrades a database, and nothing that happens meanwhile loses it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use rusqlite::Connection;
use serde_json::json;
use understudy::internal::domain::turn::Writer;
use understudy::internal::store::{FORMAT, Mark, Store};

use crate::home::{Home, Running};
use crate::stored::home_with;

const KEPT: &str = "data/understudy.before-upgrade.db";

pub fn in_format_1() -> Home {
    home_with(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/databases/format-1"))
}

fn number(database: &Connection, sql: &str) -> i64 {
    database.query_row(sql, [], |row| row.get(0)).unwrap()
}

fn format_of(home: &Home) -> i64 {
    number(&home.database(), "PRAGMA user_version")
}

fn files(home: &Home) -> Vec<String> {
    let names =
        std::fs::read_dir(home.path("data")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = names.filter(|name| !name.ends_with("-wal") && !name.ends_with("-shm")).collect();
    names.sort();
    names
}

#[test]
fn readers_and_backups_leave_an_older_database_as_it_is() {
    let home = in_format_1();
    let before = std::fs::read(home.path("data/understudy.db")).unwrap();
    let (status, copy) = (home.status(), home.path("copy.db"));
    assert_eq!((home.json(&["drafts"]).1.len(), home.json(&["backup", copy.to_str().unwrap()]).0), (1, 0));
    assert!(std::fs::read(home.path("data/understudy.db")).unwrap() == before);
    assert_eq!(number(&Connection::open(copy).unwrap(), "PRAGMA user_version"), 1);

    assert_eq!(home.json(&["resume", "lin"]).0, 0);
    assert_eq!(
        (format_of(&home), home.status(), files(&home)),
        (FORMAT as i64, status, vec!["lock".into(), "understudy.db".into()])
    );
}

#[test]
fn every_kind_of_open_turn_is_upgraded_with_what_it_held() {
    let home = in_format_1();
    let (draft, asked) = ("晚点告诉你", json!({"action": "reply", "text": "", "reading": {"emotion": "高兴"}}));
    let turns = [
        ("queued", json!({"draft": draft, "by_owner": true, "request_digest": "d"})),
        ("classified", json!({"draft": draft, "template": true, "sealed": true, "task": 1})),
        ("loaded", json!({"redraft": {"draft": draft, "reasons": ["time"]}, "redrafts": 1, "failures": 2, "shown": 0})),
        ("drafted", json!({"draft": draft, "answer": asked, "marked_read": true})),
        ("gated", json!({"draft": draft, "hold": "review mode", "holds": 2, "approved": false})),
        ("gated", json!({"draft": draft, "hold": "review mode", "holds": 1, "approved": true})),
        ("gated", json!({"draft": draft, "by_owner": true, "holds": 1, "approved": true})),
        ("queued", json!({})),
    ];
    for (state, progress) in turns {
        let sql = "INSERT INTO turns (chat, party, state, mode, created_at, waiting, progress)
                   SELECT id, party, ?, 'review', 0, 'paused', ? FROM chats WHERE party = 'lin'";
        home.database().execute(sql, [state, &progress.to_string()]).unwrap();
    }
    let open = Store::open(&home.path("data")).unwrap().open_turns().unwrap();
    let [_, owners, workflows, loaded, drafted, held, approved, edited, new] = &open[..] else { panic!("{open:?}") };
    let writers = [owners, workflows, drafted, edited, new].map(|turn| turn.writer());
    assert_eq!(writers, [Some(Writer::Owner), Some(Writer::Workflow), Some(Writer::Agent), Some(Writer::Owner), None]);
    assert!([owners, workflows, drafted, held, approved, edited].iter().all(|turn| turn.draft_text() == draft));
    assert!(
        owners.progress.request_digest.is_some() && workflows.progress.accepts_no_more && drafted.progress.marked_read
    );
    assert_eq!((loaded.redraft().unwrap().draft.as_str(), loaded.stage.failures()), (draft, 2));
    assert_eq!(drafted.notes.as_ref().unwrap().reading.as_ref().unwrap().emotion, "高兴");
    assert!(approved.hold().is_none() && approved.check_held(0).is_ok() && edited.check_held(0).is_err());
    let shown = home.json(&["drafts"]).1.pop().unwrap();
    assert_eq!((&shown["id"], &shown["hold"]), (&json!(format!("{}.1", held.id)), &json!("review mode")));
}

#[test]
fn an_upgrade_that_does_not_open_whole_keeps_the_older_file_and_names_it() {
    let home = in_format_1();
    home.database().execute("UPDATE turns SET progress = json_set(progress, '$.holds', 'x') WHERE id = 7", []).unwrap();
    for _ in 0..2 {
        assert!(home.complaint(&["pause"]).contains(KEPT));
        assert_eq!(number(&Connection::open(home.path(KEPT)).unwrap(), "PRAGMA user_version"), 1);
    }
}

#[test]
fn beside_an_older_daemon_a_command_says_to_restart_it_and_a_pause_still_goes() {
    let home = in_format_1();
    let listener = std::os::unix::net::UnixListener::bind(home.path("data/control.sock")).unwrap();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let is_pause =
                BufReader::new(&stream).lines().next().is_some_and(|line| line.unwrap().contains("\"pause\""));
            let answer = match is_pause {
                true => json!({"Ok": {"person": null, "paused": true}}),
                false => json!({"Err": "the request is not a known command"}),
            };
            let _ = writeln!(&stream, "{answer}");
        }
    });
    for command in [&["status"][..], &["drafts"], &["reject", "7"], &["doctor"]] {
        assert!(home.complaint(command).contains("older than this command: restart it"), "{command:?}");
    }
    assert_eq!((home.json(&["pause"]).0, home.json(&["backup", home.path("copy.db").to_str().unwrap()]).0), (0, 0));
    assert_eq!(format_of(&home), 1);
}

#[test]
fn a_database_killed_at_each_stage_of_its_upgrade_opens_whole() {
    assert!((0..5).any(|_| kill_an_upgrade()), "each upgrade was over before it was killed");
}

/// Gives whether the kills came in time, which on a busy machine they may not. It must open whole either way.
fn kill_an_upgrade() -> bool {
    let messages: i64 = crate::size(100_000, 1_000_000);
    let home = in_format_1();
    let before = (home.status(), home.json(&["drafts"]));
    let fill = format!(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
         WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 999 + {messages} / 2)
         INSERT INTO turns (id, chat, party, state, outcome, mode, created_at, progress)
         SELECT i, chat, party, state, outcome, mode, created_at, progress FROM n, turns WHERE id = 5;
         INSERT INTO messages (chat, party, key, author, kind, text, at, approximate, doubtful, history, forgeable, turn)
         SELECT chat, party, author || id, author, 'text', '第' || id || '件事有空聊吗', created_at, 1, 0, 0, 0, id
         FROM turns, (SELECT 'them' AS author UNION SELECT 'agent') WHERE id >= 1000;"
    );
    home.database().execute_batch(&fill).unwrap();
    let rows = |table: &str| number(&home.database(), &format!("SELECT count(*) FROM {table}"));
    let (stored, turns) = (rows("messages"), rows("turns"));
    assert!(stored >= messages);

    let size = |name: &str| home.path(name).metadata().map_or(0, |file| file.len());
    let whole = size("data/understudy.db");
    let stages: [(&str, &dyn Fn() -> bool); 2] = [
        ("the copy", &|| {
            files(&home).iter().any(|name| size(&format!("data/{name}")) > whole / 4 && name.contains("copy"))
        }),
        ("the migration", &|| size(KEPT) > 0 && size("data/understudy.db-wal") > whole / 4),
    ];
    let was_in_time = stages.into_iter().all(|(stage, is_under_way)| {
        let mut writer = Running(home.command(&["resume", "lin"]).spawn().unwrap());
        while !is_under_way() && writer.0.try_wait().unwrap().is_none() {}
        drop(writer);
        let format = format_of(&home);
        assert!(format == 1 || format == FORMAT as i64, "{stage} left format {format}");
        format == 1
    });
    assert_eq!((home.json(&["resume", "lin"]).0, format_of(&home)), (0, FORMAT as i64));
    assert_eq!((rows("messages"), rows("turns"), files(&home).len()), (stored, turns, 2));
    assert_eq!((home.status(), home.json(&["drafts"])), before);
    assert_eq!(rows("turns WHERE id >= 1000 AND products ->> '$.draft.text' IS NOT NULL"), messages / 2);
    assert_eq!(rows("pragma_integrity_check WHERE integrity_check != 'ok'") + rows("pragma_foreign_key_check"), 0);
    assert_eq!(home.json(&["approve", "7"]).0, 0);
    was_in_time
}

#[test]
fn a_copy_left_by_an_upgrade_is_not_held_against_another_database() {
    let home = in_format_1();
    std::fs::rename(home.path("data/understudy.db"), home.path(KEPT)).unwrap();
    assert_eq!((home.json(&["pause"]).0, home.json(&["resume"]).0, home.path(KEPT).exists()), (0, 0, true));
}

#[test]
fn a_backup_in_an_older_format_is_known_for_a_copy_and_a_database_in_use_is_not() {
    for (journal, is_a_copy) in [("DELETE", true), ("WAL", false)] {
        let home = in_format_1();
        home.database().execute_batch(&format!("PRAGMA journal_mode = {journal}")).unwrap();
        assert_eq!(Store::open(&home.path("data")).unwrap().mark(Mark::Copy).unwrap().is_some(), is_a_copy);
    }
}
