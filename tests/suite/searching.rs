//! The binary's searches: for a turn, at the command line and over MCP, and the indexing behind them.

use rusqlite::Connection;
use serde_json::{Value, json};
use understudy::internal::sim::stage::Eyes;
use understudy::internal::store::Mark;

use crate::bridge::{bridged, offer, outbox, says};
use crate::home::{COMMAND_AGENT, Home, until};
use crate::mcp::Client;
use crate::story::{LIN, Story};

const SAM: &str = "[[people]]\nid = 'sam'\nbridges.files = 'sam'\nprofile = '同事'\nrelationship = 'colleague'\n";
const TEAM: &str = "[[groups]]\nid = 'team'\nbridges.files = 'team'\nprofile = '工作群'\nmention = '@小凝'\n";

fn number(home: &Home, sql: &str) -> i64 {
    home.database().query_row(sql, [], |row| row.get(0)).unwrap()
}

/// Stores `count` old messages of a party. `text` is SQL, in which `i` counts them.
fn old_messages(party: &str, count: i64, text: &str) -> String {
    format!(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
         INSERT INTO messages (chat, party, key, author, kind, text, at, approximate, doubtful, history, forgeable)
         SELECT id, party, hex(randomblob(8)), 'them', 'text', {text}, 1700000000000, 0, 0, 1, 0
         FROM n CROSS JOIN chats WHERE party = '{party}'"
    )
}

fn store(home: &Home, party: &str, count: i64, text: &str) {
    home.database().execute_batch(&old_messages(party, count, text)).unwrap();
}

/// Each has said something of a landlord, long ago.
fn acquainted(agents: &str) -> Home {
    let home = bridged(&format!("{agents}\n{SAM}{TEAM}"));
    for (party, text) in [("lin", "'房东电话 13912345678'"), ("sam", "'我的房东姓王'"), ("team", "'办公室房东来过'")]
    {
        store(&home, party, 1, text);
        store(&home, party, 320, "'zzz'");
    }
    home
}

fn recalled(request: &Value) -> Vec<&str> {
    request["recalled"].as_array().unwrap().iter().map(|entry| entry["text"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs python3"]
fn each_kind_of_turn_recalls_from_its_own_chats() {
    let home = acquainted(COMMAND_AGENT);
    home.write("reply.txt", "是 [PHONE_1]");
    says(&home, 1, "房东的号码是多少？");
    home.once();
    assert_eq!(outbox(&home), ["是 13912345678"]);
    std::fs::remove_file(home.path("reply.txt")).unwrap();
    offer(&home, json!({"id": "2", "chat": "team", "sender": "lin", "text": "@小凝 这是谁？", "quote": "房东"}));
    home.once();
    assert_eq!(home.json(&["remind", "sam", "1s", "问问房东的事"]).0, 0);
    until("the follow-up", || home.once() >= 0 && home.requests().len() == 3);
    let requests = home.requests();
    let expected = ["房东电话 [PHONE_1]", "办公室房东来过", "我的房东姓王"].map(|text| vec![text, "zzz"]);
    assert_eq!(requests.iter().map(recalled).collect::<Vec<_>>(), expected);
}

#[test]
#[ignore = "needs python3"]
fn a_rule_recalls_and_the_owners_answer_is_looked_for() {
    let rule = r#"{ pattern = "房东", recall = '电话 (?P<number>\d+)', reply = "是 {number}" }"#;
    let home = acquainted(&format!("agents.default = {{ kind = 'rules', rules = [{rule}] }}"));
    says(&home, 1, "房东的号码是多少？");
    offer(&home, json!({"id": "2", "chat": "sam", "text": "找谁修？"}));
    home.once();
    assert_eq!(outbox(&home), ["是 13912345678"]);
    home.configure(&format!("agents.default = {{ kind = 'rules', rules = [{rule}] }}"), COMMAND_AGENT);
    assert_eq!(home.json(&["answer", "1", "找房东"]).0, 0);
    home.once();
    assert_eq!(recalled(&home.requests()[0]), ["我的房东姓王", "zzz"]);
}

#[test]
#[ignore = "needs python3"]
fn the_owner_searches_one_person_or_all_whether_or_not_they_are_indexed() {
    let home = acquainted(COMMAND_AGENT);
    let found = |arguments: &[&str]| {
        let (status, lines) = home.json(&[&["search"], arguments].concat());
        assert_eq!(status, 0);
        lines.iter().map(|line| format!("{} {}", line["person"], line["text"]).replace('"', "")).collect::<Vec<_>>()
    };
    for is_indexed in [false, true] {
        assert_eq!(number(&home, "SELECT count(*) FROM message_index") > 0, is_indexed);
        assert_eq!(found(&["房東", "lin"]), ["lin 房东电话 13912345678"]);
        assert_eq!(found(&["房东姓什么？", "--limit", "1"]), ["sam 我的房东姓王"]);
        assert_eq!([found(&["房东"]).len(), found(&["房间"]).len(), found(&["-\"NOT (x*"]).len()], [3, 0, 0]);
        home.once();
    }
    assert_eq!(home.json(&["search", "房东", "lin"]).1[0]["after"]["text"], "zzz");
    let printed = |text: &str| home.printed(&["search", text]);
    assert!(
        printed("电话").starts_with("lin (files)\n>  2023-11-1") && printed("房间").starts_with("No stored message")
    );
    assert!(home.complaint(&["search", "？！"]).contains("no letter or digit"));
    assert!(home.complaint(&["search", "房东", "kim"]).contains("kim"));
    assert_eq!(home.json(&["forget", "lin", "--yes"]).0, 0);
    assert_eq!(found(&["房东"]).len(), 2);
}

#[test]
fn a_database_of_an_older_format_is_searched_as_it_is() {
    let home = crate::upgrading::in_format_1();
    home.database().execute_batch("UPDATE messages SET text = 'a quokka' WHERE id = 1").unwrap();
    let (status, lines) = home.json(&["search", "quokkas"]);
    assert_eq!((status, lines.len(), &lines[0]["id"], number(&home, "PRAGMA user_version")), (0, 1, &json!(1), 1));
}

#[test]
#[ignore = "needs python3"]
fn indexing_that_is_killed_halfway_completes_on_the_next_start() {
    let (home, stored) = (bridged(COMMAND_AGENT), crate::size(4000, 1_000_000));
    store(&home, "lin", stored, "'第' || i || '件事有空聊吗'");
    let indexed = || number(&home, "SELECT coalesce((SELECT value FROM marks WHERE name = 'indexed'), 0)");
    let wait_for = |count: i64| {
        while let before = indexed()
            && before < count
        {
            until("another step", || indexed() > before);
        }
    };
    // The step after the half never commits.
    let stall = format!(
        "CREATE TRIGGER stall BEFORE INSERT ON marks
         WHEN new.name = 'indexed' AND (SELECT value FROM marks WHERE name = 'indexed') >= {stored} / 2
         BEGIN SELECT count(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n); END"
    );
    home.database().execute_batch(&stall).unwrap();
    let (daemon, replies) = (home.daemon(), crate::size(0, 3));
    for count in 1..=replies {
        says(&home, count as u32, "周六有空吗？");
        until("a reply", || home.steps("closed").len() == count);
    }
    wait_for(stored / 2);
    drop(daemon);
    assert!(indexed() < stored * 3 / 4);
    home.database().execute_batch("DROP TRIGGER stall").unwrap();

    let _daemon = home.daemon();
    wait_for(stored - 50);
    says(&home, 9, "7 是哪个？");
    until("a reply", || outbox(&home).len() == replies + 1);
    assert!(recalled(&home.requests()[replies]).contains(&"第7件事有空聊吗"));
    let missing = "SELECT (SELECT value FROM marks WHERE name = 'indexed') - count(*) FROM message_index";
    let damaged = "SELECT integrity_check != 'ok' FROM pragma_integrity_check";
    assert_eq!([number(&home, missing), number(&home, damaged)], [0, 0]);
}

#[test]
fn a_reply_does_not_wait_for_the_index() {
    let mut story = Story::new(Eyes::Perfect);
    story.configure("settle = \"2s\"", "settle = \"0s\"");
    let mut story = story.start();
    story.configure("", "");
    let database = Connection::open(story.folder().join("data/understudy.db")).unwrap();
    database.execute_batch(&old_messages("sam", 20_000, "'zzz'")).unwrap();
    story.says(LIN, "周六有空吗？");
    while story.recipients().is_empty() {
        story.tick().unwrap();
    }
    assert!(story.store().is_index_behind().unwrap() && story.store().mark(Mark::Indexed).unwrap().is_some());
    story.go();
    assert!(!story.store().is_index_behind().unwrap());
}

#[test]
#[ignore = "needs python3"]
fn an_external_agent_searches_its_turns_person_and_only_the_owners_server_searches_all() {
    let home = acquainted("agents.default.kind = 'external'");
    let (_daemon, mut agent) = (home.daemon(), Client::new(&home, &["mcp"]));
    says(&home, 1, "那个号码是 13700001111 吗？");
    until("a waiting turn", || agent.call("list_waiting_turns", json!({}))["turns"][0]["turn"] == 1);
    let found = agent.call("search_history", json!({"turn": 1, "text": "房东"}));
    let [only] = &found["messages"].as_array().unwrap()[..] else { panic!("{found}") };
    let placeholder = only["text"].as_str().unwrap().strip_prefix("房东电话 ").unwrap();
    assert!(placeholder.starts_with("[PHONE_") && found["complete"] == true);
    assert_eq!(agent.call("search_history", json!({"turn": 1, "text": placeholder}))["messages"][0], *only);
    assert!(!agent.tools().iter().any(|tool| tool == "search" || tool == "digest"));

    let mut owner = Client::new(&home, &["mcp", "--owner"]);
    assert_eq!(owner.tools(), ["digest", "search"]);
    let (all, digest) = (owner.call("search", json!({"text": "房东"})), owner.call("digest", json!({"since": "2h"})));
    assert_eq!((all["messages"].as_array().unwrap().len(), &digest["people"][0]["person"]), (3, &json!("lin")));
    let given = json!([all, digest]).to_string();
    assert!(given.contains("那个号码是 [PHONE_") && !given.contains("13912345678") && !given.contains("13700001111"));

    agent.call("load_context", json!({"turn": 1}));
    agent.call("hand_in_draft", json!({"turn": 1, "text": format!("房东的是 {placeholder}")}));
    until("the reply", || outbox(&home) == ["房东的是 13912345678"]);
    let refusal = agent.call("search_history", json!({"turn": 1, "text": "房东"}));
    assert!(refusal.as_str().unwrap().contains("not waiting for an external draft"));
}
