//! The MCP server: a whole external turn by a real client, and its schemas.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::bridge::{bridged, outbox, says};
use crate::home::{Home, Running, until};

/// Speaks to the binary's server with no library.
pub struct Client(Running, Lines<BufReader<ChildStdout>>);

impl Client {
    pub fn new(home: &Home, arguments: &[&str]) -> Self {
        let mut server = home.command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let (mut client, name) = (Self(Running(server), lines), json!({"name": "t", "version": "1"}));
        client.ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": name}));
        client.tell(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn tell(&self, line: Value) {
        writeln!(self.0.0.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.tell(json!({"jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params}));
        self.1.next().unwrap().unwrap().parse::<Value>().unwrap()["result"].take()
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.ask("tools/list", json!({}))["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()).collect()
    }

    /// A refusal comes as a string.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let text = self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["content"][0]["text"].take();
        text.as_str().unwrap().parse().unwrap_or(text)
    }
}

#[test]
fn a_pause_that_ran_out_while_the_daemon_was_down_is_not_shown() {
    let home = Home::new(crate::home::BASE);
    let is_paused = || Client::new(&home, &["mcp"]).call("status", json!({}))["paused"] == true;
    home.printed(&["pause", "--for", "2h"]);
    assert!(is_paused());
    home.printed(&["pause", "--for", "1s"]);
    until("the pause to run out", || !is_paused());
}

fn python_client(home: &Home) -> Running {
    let server = home.command(&["mcp"]);
    let mut client = Command::new(std::env::home_dir().unwrap().join(".cache/understudy/tools/bin/python"));
    client.args(["-c", include_str!("mcp_client.py")]).arg(server.get_program()).args(server.get_args());
    Running(client.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
}

#[test]
#[ignore = "needs python3 and its MCP client"]
fn a_client_lists_loads_and_answers_a_turn_and_can_do_no_more() {
    let other = "[[people]]\nid = \"sam\"\nbridges.files = \"sam\"\nagent = \"own\"";
    let home = bridged(&format!(
        "agents.default.kind = \"external\"\nagents.own = {{ kind = \"command\", command = \"true\" }}\n{other}"
    ));
    let mut client = python_client(&home);
    let mut results =
        BufReader::new(client.0.stdout.take().unwrap()).lines().map(|line| line.unwrap().parse::<Value>().unwrap());
    assert_eq!(
        results.next().unwrap(),
        json!(["hand_in_draft", "list_waiting_turns", "load_context", "load_history", "search_history", "status"])
    );
    let mut call = |tool: &str, arguments: Value| {
        writeln!(client.0.stdin.as_ref().unwrap(), "{}", json!([tool, arguments])).unwrap();
        results.next().unwrap()
    };
    let refuses = |result: Value, why: &str| {
        assert!(result["error"].as_str().is_some_and(|error| error.contains(why)), "{result}")
    };

    assert_eq!(call("status", json!({}))["running"], false);
    refuses(call("load_context", json!({"turn": 1})), "daemon is not running");
    let _daemon = home.daemon();
    says(&home, 1, "我的电话是13912345678，记下了吗？");
    until("a waiting turn", || call("list_waiting_turns", json!({}))["turns"][0]["turn"] == 1);
    refuses(call("hand_in_draft", json!({"turn": 1, "text": "记下了"})), "load the context");
    assert_eq!(call("load_context", json!({"turn": 1}))["new_messages"][0]["text"], "我的电话是[PHONE_1]，记下了吗？");
    assert_eq!(call("load_history", json!({"person": "lin"}))[0]["text"], "我的电话是[PHONE_1]，记下了吗？");
    refuses(call("load_history", json!({"person": "sam"})), "no external agent");

    call("hand_in_draft", json!({"turn": 1, "text": "我就是老周本人"}));
    until("a redraft", || call("load_context", json!({"turn": 1}))["redraft"].is_object());
    call("hand_in_draft", json!({"turn": 1, "text": "记下了：[PHONE_1]", "summary": "留了电话"}));
    until("the reply", || home.steps("closed").len() == 1);
    refuses(call("hand_in_draft", json!({"turn": 1, "text": "再说一遍"})), "not waiting for an external draft");
    assert!(outbox(&home) == ["记下了：13912345678"] && home.json(&["people", "lin"]).1[0]["summary"] == "留了电话");
}

#[test]
#[ignore = "needs python3 and its MCP client"]
fn a_client_gets_a_picture_only_if_its_agent_may_see() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    for (more, sizes) in [("", vec![]), (", allow_remote_pictures = true", vec![(40, 30)])] {
        let home = bridged(&format!("agents.default = {{ kind = \"external\", vision = true{more} }}"));
        home.configure("mode =", "model_dir = \"none\"\nmode =");
        let _daemon = home.daemon();
        home.write("a.png", crate::attachments::png(40, 30));
        let attachments = json!([{"path": "a.png", "mime": "image/png"}]);
        crate::bridge::offer(
            &home,
            json!({"id": "1", "chat": "lin", "text": "这是哪里？", "attachments": attachments}),
        );
        until("a waiting turn", || home.json(&["external", "list"]).1.len() == 1);
        let paths = home.json(&["external", "load", "1"]).1[0]["new_messages"][1]["attachments"].clone();
        assert_eq!(paths.as_array().map_or(0, Vec::len), sizes.len());
        let mut client = python_client(&home);
        writeln!(client.0.stdin.as_ref().unwrap(), "{}", json!(["load_context", {"turn": 1}])).unwrap();
        let line = BufReader::new(client.0.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
        let context: Value = line.parse().unwrap();
        let size = |image: &Value| {
            assert_eq!(image[0], "image/jpeg");
            let image = image::load_from_memory(&BASE64_STANDARD.decode(image[1].as_str().unwrap()).unwrap()).unwrap();
            (image.width(), image.height())
        };
        assert_eq!(context["images"].as_array().into_iter().flatten().map(size).collect::<Vec<_>>(), sizes);
        assert_eq!(context["new_messages"][0]["text"], "这是哪里？");
    }
}

#[test]
fn no_schema_names_a_draft() {
    let home = bridged("");
    let listed = Client::new(&home, &["mcp"]).ask("tools/list", json!({}));
    assert!(!listed.to_string().contains("$schema"), "{listed}");
    let tools = &listed["tools"];
    assert_eq!((&tools[2]["name"], &tools[2]["inputSchema"]["required"]), (&json!("load_context"), &json!(["turn"])));
}
