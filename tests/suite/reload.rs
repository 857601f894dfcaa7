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

#[test]
#[ignore = "needs python3"]
fn with_a_broken_config_the_daemon_waits_says_why_and_starts_once_it_is_mended() {
    let home = bridged(COMMAND_AGENT);
    let good = home.read("config.toml");
    home.configure("\"auto\"", "“auto”");
    let mut daemon = home.daemon();
    let awaited = || {
        let (code, lines) = home.json(&["status"]);
        lines.first().filter(|_| code == 3).map(|status| status["waiting_for_config"].to_string()).unwrap_or_default()
    };
    assert!(awaited().contains("line 2"));
    assert!(home.complaint(&["resume"]).contains("waits for a config"));
    home.write("config.toml", good.replace("auto", "atuo"));
    until("the new reason", || awaited().contains("atuo"));
    says(&home, 1, "周六有空吗");
    std::fs::remove_file(home.path("config.toml")).unwrap();
    until("the socket's end", || !home.path("data/control.sock").exists());
    let server =
        "agents.spare = { kind = \"openai\", url = \"http://localhost:1\", model = \"m\", prompt_file = \"p.txt\" }\n";
    home.write("config.toml", good.replace(COMMAND_AGENT, &format!("{COMMAND_AGENT}{server}")));
    until("a fault in another file", || awaited().contains("p.txt"));
    home.write("p.txt", "Be brief.");
    until("the reply", || outbox(&home).len() == 1);
    assert_eq!(daemon.terminate(), Some(0));
}

#[test]
fn a_daemon_that_waits_for_its_config_stops_when_told() {
    let home = crate::home::Home::new(&format!("{}{COMMAND_AGENT}", crate::home::BASE));
    let mut daemon = home.daemon();
    assert!(home.status()["waiting_for_config"].as_str().unwrap().contains("no channel is enabled"));
    assert_eq!((daemon.terminate(), home.path("data/control.sock").exists()), (Some(0), false));
}
