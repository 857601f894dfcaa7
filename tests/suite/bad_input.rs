//! Bad input gets a message that names the cause, and nothing stored is lost.

use jiff::Timestamp;
use understudy::internal::config::Config;
use understudy::internal::sim::messages_app::MessagesApp;
use understudy::internal::sim::notifications::NotificationCentre;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::vision::download::FILE_NAME;

use crate::home::Home;
use crate::notes::utf16;
use crate::story::{LIN, Story};

const CONFIG: &str = r#"data_dir = "data"
[identity]
owner = "老周"
agent = "小凝"
[limits]
settle = "0s"
[imessage]
db = "chat.db"
[[people]]
id = "lin"
imessage = "+8613800000000"
"#;

/// A home that has stored one message.
fn with_history() -> Home {
    let home = Home::new(CONFIG);
    MessagesApp::open(&home.path("chat.db")).unwrap().add("+8613800000000", false, "周六见", Timestamp::now()).unwrap();
    assert_eq!(home.once(), 0);
    home
}

#[test]
fn a_broken_config_names_its_cause_and_loses_nothing() {
    let home = with_history();
    let second = |entry: &str| format!("imessage = \"+8613800000000\"\n{entry}");
    let remote =
        "[agents.default]\nkind = \"openai\"\nmodel = \"m\"\nurl = \"https://localhost.example.com/v1\"\n[limits]";
    let cases = [
        ("\"老周\"", "“老周”".to_owned(), "line 3: `“` is a curly quote"),
        ("\"老周\"", "\"老周”".to_owned(), "line 3: `”` is a curly quote"),
        ("agent =", "agent ＝".to_owned(), "line 4: `＝` is full-width"),
        ("settle", "setle".to_owned(), "line 6: unknown key `setle`; the nearest known one here is `settle`"),
        ("\"0s\"", "30".to_owned(), "line 6: a length of time needs quotes and a unit"),
        ("\"0s\"", "\"soon\"".to_owned(), "`soon` is not a length of time"),
        ("data_dir", "mode = \"automatic\"\ndata_dir".to_owned(), "line 1: `automatic` is not one of: read-only"),
        ("data_dir", "mode = \"auto\"\ndata_dir".to_owned(), "there is no [agents.default]"),
        ("id = \"lin\"", "id = \"lin\"\nrelationship = \"小雨的妈妈\"".to_owned(), "the value is not one of: stranger"),
        ("+8613800000000", "13800000000".to_owned(), "no country code"),
        (
            "imessage = \"+8613800000000\"",
            second("[[people]]\nid = \"sam\"\nimessage = \"+86 138 0000 0000\""),
            "listed for both `lin` and `sam`",
        ),
        (
            "imessage = \"+8613800000000\"",
            second("wechat = \"小雨🌸\"\n[[people]]\nid = \"sam\"\nwechat = \"小雨🌙\""),
            "cannot be told apart",
        ),
        ("[limits]", remote.to_owned(), "allow_remote"),
        (
            "[limits]",
            "[agents.default]\nkind = \"openclaw\"\ncommand = [\"openclaw\", \"agent\", \"--deliver\"]\n[limits]"
                .to_owned(),
            "past the gates",
        ),
    ];
    for (from, to, cause) in cases {
        home.write("config.toml", CONFIG.replacen(from, &to, 1));
        let complaint = home.complaint(&["run", "--once"]);
        assert!(complaint.contains(cause) && complaint.contains("config.toml"), "{complaint}");
    }
    home.write("config.toml", CONFIG);
    assert_eq!(home.json(&["history", "lin"]).1[0]["text"], "周六见");
}

#[test]
fn a_config_is_read_as_people_save_it() {
    let text = format!("mode = \"Read_Only\"\n{CONFIG}relationship = \"FRIEND\"\n").replace('\n', "\r\n");
    for bytes in [format!("\u{FEFF}{text}").into_bytes(), utf16(&text)] {
        let config = Config::parse(&bytes, "/home".as_ref()).unwrap();
        assert_eq!(
            (config.identity.owner.as_str(), config.data_dir.to_str(), config.parties[0].relationship.unwrap().word()),
            ("老周", Some("/home/data"), "friend")
        );
    }
}

#[test]
fn the_example_config_loads_and_is_read_only() {
    assert_eq!(
        Config::parse(
            &std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/config.example.toml")).unwrap(),
            "/home".as_ref()
        )
        .unwrap()
        .mode
        .word(),
        "read-only"
    );
}

#[test]
fn a_database_from_a_newer_release_is_refused_and_left_alone() {
    let home = with_history();
    let set_version = |version: u32| home.database().pragma_update(None, "user_version", version).unwrap();
    set_version(99);
    assert!(
        home.complaint(&["run", "--once"]).contains("newer understudy")
            && home.complaint(&["status"]).contains("newer understudy")
    );
    set_version(understudy::internal::store::FORMAT as u32);
    assert_eq!(home.json(&["history", "lin"]).1.len(), 1);
}

#[test]
fn a_file_that_is_no_picture_or_no_database_is_named() {
    let home = Home::new(CONFIG);
    home.write("notes.png", "not a picture, though long enough to be taken for the header of a database file");
    // A header that claims 60,000 pixels each way.
    home.write(
        "huge.gif",
        b"GIF89a\x60\xea\x60\xea\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0;",
    );
    let complaint =
        |command: &[&str], name: &str| home.complaint(&[command, &[home.path(name).to_str().unwrap()]].concat());
    assert!(complaint(&["read-screen"], "notes.png").contains("notes.png is not a readable picture"));
    assert!(complaint(&["read-screen"], "huge.gif").contains("over the limit"));
    assert!(complaint(&["inspect", "notifications"], "notes.png").contains("not a database"));
    assert!(complaint(&["inspect", "imessage"], "absent.db").contains("absent.db does not exist"));
    assert_eq!(home.run(&["read-screen"]).status.code(), Some(2));
}

#[test]
fn a_damaged_plist_is_named_and_still_knocks() {
    let home = Home::new("");
    let mut centre = NotificationCentre::create(&home.path("store.db")).unwrap();
    centre.post(Some("林小雨"), Timestamp::now()).unwrap();
    centre.post(Some("Sam"), Timestamp::now()).unwrap();
    const DAMAGE: &str = "UPDATE record SET data = substr(data, 1, 40) WHERE rec_id = 1";
    centre.connection.execute_batch(DAMAGE).unwrap();
    let records = home.json(&["inspect", "notifications", home.path("store.db").to_str().unwrap()]).1;
    assert!(records[0]["error"].as_str().unwrap().contains("damaged property list") && records[1]["title"] == "Sam");

    let mut story = Story::started(Eyes::Perfect);
    story.says(LIN, "周六有空吗");
    story.world().centre.as_ref().unwrap().connection.execute_batch(DAMAGE).unwrap();
    story.go();
    assert_eq!(story.recipients(), [LIN]);
}

#[test]
fn a_wrong_checksum_is_named_and_replaces_nothing() {
    let home = Home::new(&format!("model_dir = \"models\"\n{CONFIG}"));
    std::fs::create_dir(home.path("models")).unwrap();
    home.write(&format!("models/{FILE_NAME}"), "what was there");
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/model", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        std::io::BufRead::lines(std::io::BufReader::new(&stream)).find(|line| line.as_ref().unwrap().is_empty());
        std::io::Write::write_all(&mut stream, b"HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nwrong")
    });
    assert!(home.complaint(&["model", "--url", &url]).contains("wrong checksum"));
    assert!(home.complaint(&["model", "--from", home.path("agent.py").to_str().unwrap()]).contains("wrong checksum"));
    let kept: Vec<String> = std::fs::read_dir(home.path("models"))
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    assert_eq!(kept, ["what was there"]);
}
