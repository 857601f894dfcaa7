//! A daemon with an instant agent and no settle time, and the means to watch it from outside.

use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rusqlite::Connection;
use understudy::internal::sim::messages_app::MessagesApp;

use crate::display::Display;
use crate::home::{Home, Running, write_program};

#[derive(Clone, Copy)]
pub struct Load {
    pub chats: usize,
    pub stored: usize,
    pub sweep: &'static str,
}

/// How many people write on WeChat.
pub const ACTIVE: usize = 5;

pub const USUAL: Load = Load { chats: 50, stored: 100_000, sweep: "10m" };
pub const TENFOLD: Load = Load { chats: 500, stored: 1_000_000, ..USUAL };

pub const CONFIG: &str = r#"
mode = "auto"
data_dir = "data"
identity = { owner = "老周", agent = "小凝" }
limits = { settle = "0s", min_gap = "0s", per_hour = 9999, per_day = 9999, wechat_per_hour = 9999, breaker = 9999 }
agents.default = { kind = "rules", rules = [{ match = '第(?<number>[0-9]+)件', reply = "第{number}件，记下了" }] }
imessage = { db = "chat.db", osascript = "osascript" }
"#;

/// Passes each call through a pipe, with a line for the recipient and two for the reply.
const OSASCRIPT: &str =
    "#!/bin/sh\n[ $# -gt 1 ] && printf '%s\\n%s\\n' \"$2\" \"$3\" > \"${0%/*}/calls\"\ncat > /dev/null\n";

pub fn name(person: usize) -> String {
    let pick = |choices: &str, index: usize| choices.chars().nth(index % 10).unwrap();
    String::from_iter([
        pick("林陈李赵周吴郑黄高何", person),
        pick("小明志海文春国秀建丽", person / 10),
        pick("雨强华平芳军红涛敏静", person / 100),
    ])
}

pub fn handle(person: usize) -> String {
    format!("+86138{person:08}")
}

fn count(process: &Running, file: &str, label: &str) -> f64 {
    let text = std::fs::read_to_string(proc(process, file)).unwrap();
    text.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next()?.parse().ok()).unwrap()
}

fn proc(process: &Running, file: &str) -> String {
    format!("/proc/{}/{file}", process.0.id())
}

/// All that the X server has sent to its clients.
pub fn bytes_served(display: &Display) -> f64 {
    count(display.processes.last().unwrap(), "io", "wchar:")
}

pub struct Rig {
    pub daemon: Running,
    pub messages: MessagesApp,
    calls: BufReader<std::fs::File>,
    store: Connection,
    pub home: Home,
}

impl Rig {
    /// With a display, everyone is on WeChat too, and the stored messages are in those chats.
    pub fn start(load: Load, display: Option<&mut Display>) -> Self {
        let (mut config, channel) = (CONFIG.to_owned(), if display.is_some() { "wechat" } else { "imessage" });
        if display.is_some() {
            config +=
                &format!("wechat = {{ idle = '0s', notifications = 'notifications.db', sweep = '{}' }}\n", load.sweep);
        }
        for person in 0..load.chats {
            let wechat = if display.is_some() { format!("wechat = \"{}\"", name(person)) } else { String::new() };
            let more = "profile = \"朋友\"\nrelationship = \"friend\"";
            config += &format!("[[people]]\nid = \"p{person}\"\nimessage = \"{}\"\n{wechat}\n{more}\n", handle(person));
        }
        let mut home = Home::new(&config);
        write_program(&home.path("osascript"), OSASCRIPT);
        assert!(std::process::Command::new("mkfifo").arg(home.path("calls")).status().unwrap().success());
        let calls = BufReader::new(std::fs::File::options().read(true).write(true).open(home.path("calls")).unwrap());
        let messages = MessagesApp::open(&home.path("chat.db")).unwrap();
        if let Some(display) = display {
            let names: Vec<String> = (0..ACTIVE).map(name).chain(["妈妈".to_owned()]).collect();
            display.open_client(&home, &[]);
            // Unread chats are not opened for their history, which keeps the baseline short.
            (ACTIVE..load.chats).for_each(|person| display.says(&name(person), "回头聊"));
            names.iter().for_each(|name| display.owner_wrote(name));
            std::thread::sleep(Duration::from_secs(2));
            home = home.with_variable("DISPLAY", &display.name);
        }
        assert_eq!(home.json(&["run", "--once", "--quiet"]).0, 0, "{}", home.status());
        let store = Connection::open(home.path("data/understudy.db")).unwrap();
        store
            .execute_batch(&format!(
                "PRAGMA cache_size = -500000;
                 WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {each})
                 INSERT INTO messages (chat, party, key, author, kind, text, at, approximate, doubtful, history, forgeable)
                 SELECT id, party, 'old-' || i, iif(i % 2, 'them', 'owner'), 'text', '很久以前说过的一句话 ' || i,
                        (unixepoch() - 86400 + i) * 1000, 0, 0, 1, 0
                 FROM n CROSS JOIN chats WHERE channel = '{channel}';
                 PRAGMA wal_checkpoint(TRUNCATE);",
                each = load.stored / load.chats
            ))
            .unwrap();
        let stored: i64 = store.query_row("SELECT count(*) FROM messages", [], |row| row.get(0)).unwrap();
        assert!(stored >= load.stored as i64, "only {stored} messages are stored");
        // This indexes them, which is not what is measured.
        assert_eq!(home.json(&["run", "--once", "--quiet"]).0, 0, "{}", home.status());
        let daemon = home.daemon();
        std::thread::sleep(Duration::from_secs(3));
        Self { daemon, messages, calls, store, home }
    }

    /// Waits for the daemon's call to `osascript`, then does what Messages would.
    pub fn serve_a_send(&mut self) -> Instant {
        let lines: Vec<String> = (&mut self.calls).lines().take(3).map(Result::unwrap).collect();
        let called = Instant::now();
        self.messages
            .add(lines[0].rsplit(';').next().unwrap(), true, &lines[1..].join("\n"), Timestamp::now())
            .unwrap();
        called
    }

    /// Waits until the store holds this many confirmed replies.
    pub fn wait_for_confirmed(&self, count: usize) {
        self.wait_for(count, "SELECT count(*) FROM attempts WHERE status = 'confirmed'", Duration::from_millis(4));
    }

    /// Waits until this many messages have had their reply.
    pub fn wait_for_answered(&self, count: usize) {
        let answered = "SELECT count(*) FROM messages JOIN turns ON turns.id = turn WHERE author = 'them' AND outcome = 'answered'";
        self.wait_for(count, answered, Duration::from_millis(100));
    }

    fn wait_for(&self, count: usize, query: &str, interval: Duration) {
        let start = Instant::now();
        while self.store.query_row(query, [], |row| row.get::<_, i64>(0)).unwrap() < count as i64 {
            assert!(start.elapsed() < Duration::from_secs(60), "no reply: {}", self.home.status());
            std::thread::sleep(interval);
        }
    }

    /// The processor time of the threads that are running now.
    pub fn processor_time(&self) -> Duration {
        let threads = std::fs::read_dir(proc(&self.daemon, "task")).unwrap().flatten();
        let counts = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("schedstat")).ok());
        Duration::from_nanos(counts.map(|counts| counts.split(' ').next().unwrap().parse::<u64>().unwrap()).sum())
    }

    pub fn megabytes(&self) -> f64 {
        count(&self.daemon, "status", "VmRSS:") * 1024.0 / 1e6
    }

    pub fn open_files(&self) -> usize {
        std::fs::read_dir(proc(&self.daemon, "fd")).unwrap().count()
    }
}
