//! Saving the config under a running daemon.

use crate::bridge::{bridged, offer, outbox, says};
use crate::home::{COMMAND_AGENT, lines_of, until};

#[test]
#[ignore = "needs python3"]
fn a_saved_config_takes_effect_and_a_broken_one_does_not() {
    let home = bridged(COMMAND_AGENT);
    home.configure("\"auto\"", "\"read-only\"");
    let mut daemon = home.daemon();
    says(&home, 1, "在吗");
    until("the first message", || home.steps("closed").len() == 1);

    // As an editor that renames a new file into place, with a BOM and CRLF.
    let sam = "[[people]]\nid = \"sam\"\nbridges.files = \"sam\"\nprofile = \"同事\"\nrelationship = \"Colleague\"\n";
    let good = home.read("config.toml").replace("read-only", "AUTO") + sam;
    home.write("config.toml.new", format!("\u{FEFF}{}", good.replace('\n', "\r\n")));
    std::fs::rename(home.path("config.toml.new"), home.path("config.toml")).unwrap();
    until("the reload", || home.steps("config").len() == 1);
    offer(&home, serde_json::json!({"id": "2", "chat": "sam", "text": "周六有空吗"}));
    until("the reply", || outbox(&home).len() == 1);

    home.write("config.toml", good.replace("\"AUTO\"", "“read-only”"));
    until("the complaint", || home.read("log").contains("line 2: `“` is a curly quote"));
    says(&home, 3, "几点出发？");
    until("the reply under the last good config", || outbox(&home).len() == 2);
    home.write("config.toml", good.replace("\"data\"", "\"elsewhere\""));
    until("the complaint", || home.read("log").contains("a new `data_dir` needs a restart"));

    // The bridge is started anew with its new settings.
    std::fs::create_dir(home.path("other")).unwrap();
    home.write("config.toml", good.replace("\".\"]", "\"other\"]"));
    until("the second reload", || home.steps("config").len() == 2);
    home.write("other/inbox.jsonl", "{\"id\": \"4\", \"chat\": \"lin\", \"text\": \"在哪里见？\"}\n");
    until("the reply by the new bridge", || lines_of(&home.path("other/outbox.jsonl")).len() == 1);
    assert_eq!((daemon.terminate(), outbox(&home)), (Some(0), vec!["reply 1".into(), "reply 2".into()]));
    assert_eq!(home.status()["alerts"][0]["notice"], "config-refused");
}

#[test]
#[ignore = "needs python3"]
fn a_broken_config_does_not_keep_the_owner_from_pausing() {
    let home = bridged(COMMAND_AGENT);
    let _daemon = home.daemon();
    home.configure("\"auto\"", "auto");
    let output = home.run(&["pause"]);
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("line 2"), "{output:?}");
    until("the pause", || home.read("log").contains("\"paused\""));
}
