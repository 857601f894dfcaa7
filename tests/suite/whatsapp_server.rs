//! The local WhatsApp server of `bridges/whatsapp/tests`, and homes whose bridge can reach nothing else.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::home::Home;

pub const BRIDGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/bridges/whatsapp");
pub const OWNER: &str = "15550000001@s.whatsapp.net";

/// Makes Node end any process that reaches past the local server.
fn offline() -> String {
    format!("--import={}", url::Url::from_file_path(format!("{BRIDGE}/dist/tests/offline.js")).unwrap())
}

pub struct WhatsApp(RefCell<(Child, BufReader<ChildStdout>)>);

impl WhatsApp {
    pub fn start() -> Self {
        let mut command = Command::new("node");
        command.arg(offline()).arg(format!("{BRIDGE}/dist/tests/serve.js"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(server.stdout.take().unwrap());
        Self(RefCell::new((server, answers)))
    }

    /// `[name, arguments...]` calls a method of `LocalServer`, or reads a field.
    pub fn ask(&self, call: Value) -> Value {
        let ((server, answers), mut answer) = (&mut *self.0.borrow_mut(), String::new());
        writeln!(server.stdin.as_mut().unwrap(), "{call}").unwrap();
        answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).expect("the local server has ended; `scripts/setup test` builds it")
    }

    pub fn confine(&self, home: Home) -> Home {
        let url = self.ask(json!(["url"]));
        home.with_variable("UNDERSTUDY_WHATSAPP_SERVER", url.as_str().unwrap()).with_variable("NODE_OPTIONS", offline())
    }

    /// Adds `[bridges.whatsapp]`, logged in and run from the checkout. Its process id is in `bridge.pid`.
    pub fn join(&self, home: Home) -> Home {
        let main = format!("{BRIDGE}/dist/src/main.js");
        let command = json!(["sh", "-c", "echo $$ > bridge.pid; exec node \"$0\" whatsapp", main]);
        let table = format!("\n[bridges.whatsapp]\ncommand = {command}\nphone_numbers = true\ntimeout = '60s'\n");
        home.write("config.toml", home.read("config.toml") + &table);
        self.ask(json!(["logIn", home.path("whatsapp")]));
        self.confine(home)
    }

    #[cfg(target_os = "linux")]
    pub fn until_connected(&self) {
        crate::home::until("the bridge to connect", || self.ask(json!(["isConnected"])) == true);
    }

    /// Gives the message's id.
    pub fn says(&self, from: &str, text: &str) -> Value {
        self.ask(json!(["deliver", {"from": from}, text]))
    }

    /// Whom each message went to, and its text, which is empty in a group.
    pub fn received(&self) -> Vec<(String, String)> {
        let field = |sent: &Value, name: &str| sent[name].as_str().unwrap_or_default().to_owned();
        let received = self.ask(json!(["received"]));
        received.as_array().unwrap().iter().map(|sent| (field(sent, "to"), field(sent, "text"))).collect()
    }
}

impl Drop for WhatsApp {
    fn drop(&mut self) {
        // This closes its input, at which it tidies up.
        let _ = self.0.get_mut().0.wait();
    }
}
