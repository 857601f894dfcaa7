//! Breaking the daemon's database from outside: a full disk, a lock, and a crash at a commit.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::time::Duration;

use rusqlite::Connection;
use understudy::internal::sim::stage::OpenStore;
use understudy::internal::store::Store;

/// Counts down the daemon's commits and effects. From the one that finds it at zero, none happens.
pub struct Fuse {
    steps_left: AtomicI64,
    /// Without it only effects count, so that a run does not depend on how writes are grouped.
    pub counts_commits: AtomicBool,
}

pub struct Crashed;

const LONG: i64 = 1 << 40;

impl Fuse {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { steps_left: AtomicI64::new(LONG), counts_commits: AtomicBool::new(true) })
    }

    pub fn set(&self, steps: Option<i64>) {
        self.steps_left.store(steps.unwrap_or(LONG), Ordering::SeqCst);
    }

    /// The steps taken since it was set to none.
    pub fn steps_taken(&self) -> i64 {
        LONG - self.steps_left.load(Ordering::SeqCst)
    }

    /// True if the daemon is dead before this step.
    fn step(&self) -> bool {
        self.steps_left.fetch_sub(1, Ordering::SeqCst) <= 0
    }

    /// Unwinds out of the daemon, without a panic's message, if it is dead before this effect.
    pub fn before_effect(&self) {
        if self.step() {
            std::panic::resume_unwind(Box::new(Crashed));
        }
    }

    pub fn is_blown(&self) -> bool {
        self.steps_left.load(Ordering::SeqCst) < 0
    }
}

/// While the flag is set, each write also writes to a temporary database that has no room, so that
/// SQLite itself reports a full disk.
pub fn breakable(fuse: Arc<Fuse>) -> OpenStore {
    Box::new(move |folder| {
        let mut store = Store::open(folder)?;
        let connection = store.connection();
        connection.busy_timeout(Duration::ZERO)?;
        connection
            .execute_batch("PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY; CREATE TEMP TABLE ballast (load);")?;
        for table in ["channels", "chats", "turns", "messages", "attempts", "ledger", "alerts", "pushes"] {
            for change in ["INSERT", "UPDATE"] {
                connection.execute_batch(&format!(
                    "CREATE TEMP TRIGGER full_{change}_{table} AFTER {change} ON main.{table}
                     WHEN EXISTS (SELECT 1 FROM flags WHERE name = 'disk full')
                     BEGIN INSERT INTO ballast VALUES (zeroblob(200000)); END"
                ))?;
            }
        }
        connection.execute_batch("PRAGMA temp.max_page_count = 16")?;
        let fuse = fuse.clone();
        connection.commit_hook(Some(move || fuse.counts_commits.load(Ordering::SeqCst) && fuse.step()))?;
        Ok(store)
    })
}

/// Another program's connection to the daemon's database.
pub struct Intruder(Connection, std::path::PathBuf);

impl Intruder {
    pub fn new(folder: &Path) -> Self {
        let connection = Connection::open(folder.join("data/understudy.db")).unwrap();
        connection.execute_batch("PRAGMA synchronous = OFF").unwrap();
        Self(connection, folder.to_owned())
    }

    pub fn fill_the_disk(&self) {
        self.let_go();
        self.0.execute_batch("INSERT INTO flags VALUES ('disk full')").unwrap();
    }

    pub fn ledger_length(&self) -> usize {
        let mut query = self.0.prepare_cached("SELECT max(id) FROM ledger").unwrap();
        query.query_row([], |row| row.get::<_, u32>(0)).unwrap() as usize
    }

    /// Takes one of Apple's databases out of the daemon's reach, while its writer keeps it open.
    pub fn hide(&self, name: &str, hidden: bool) {
        let (usual, away) = (self.1.join(name), self.1.join(format!("hidden-{name}")));
        let (from, to) = if hidden { (usual, away) } else { (away, usual) };
        if from.exists() {
            std::fs::rename(from, to).unwrap();
        }
    }

    pub fn lock(&self) {
        self.let_go();
        self.0.execute_batch("BEGIN IMMEDIATE").unwrap();
    }

    pub fn let_go(&self) {
        if !self.0.is_autocommit() {
            self.0.execute_batch("ROLLBACK").unwrap();
        }
        self.0.execute_batch("DELETE FROM flags WHERE name = 'disk full'").unwrap();
    }
}

#[test]
fn an_order_to_stop_is_heard_while_the_store_cannot_be_written() {
    use understudy::internal::engine::Event;

    let mut story = crate::story::Story::started(understudy::internal::sim::stage::Eyes::Perfect);
    story.open_store = breakable(Fuse::new());
    story.kill();
    story.go();
    let intruder = Intruder::new(story.folder());
    intruder.lock();
    story.says(crate::story::LIN, "周六有空吗");
    story.run_for(Duration::from_secs(60)).unwrap();
    story.events().unwrap().send(Event::Stop);
    story.run_for(Duration::from_secs(2)).unwrap();
    assert!(story.is_stopping().unwrap() && story.heard("lin").is_empty());
}

#[test]
fn on_a_full_disk_the_owner_is_told_of_it_and_of_distress_and_a_pause_holds() {
    use crate::server::{http, serve};
    use understudy::internal::domain::{cause::Cause, ids::MessageId, intent::Intent, push::RouteKind};
    use understudy::internal::engine::Command;
    use understudy::internal::sim::messages_app::MessagesApp;
    use understudy::internal::store::Alert;
    use understudy::internal::system::clock::Clock;

    let server = serve(vec![http("200 OK", ""); 8]);
    let mut story = crate::story::Story::new(understudy::internal::sim::stage::Eyes::Perfect);
    story.config += &format!(
        "[[people]]\nid = 'kim'\nimessage = 'kim@example.com'\nprofile = '邻居'\nrelationship = 'friend'\n\
         [imessage]\ndb = 'chat.db'\n[alerts]\nwebhook = '{}'\n",
        server.url
    );
    let messages = MessagesApp::open(&story.folder().join("chat.db")).unwrap();
    story.open_store = breakable(Fuse::new());
    let mut story = story.start();
    let (intruder, clock) = (Intruder::new(story.folder()), story.world.clone());
    let told = || server.requests.lock().unwrap().iter().map(|(_, body)| body["text"].clone()).collect::<Vec<_>>();
    // One alert was the last thing that had room.
    let (scope, cause) = (story.scope().unwrap(), Cause::Urgent { message: MessageId(1), intent: Intent::Money });
    let (at, notice, person) = (scope.now(), cause.notice(), Some("sam".to_owned()));
    let alert = Alert { at, notice, person, turn: None, task: None, topic: None, cause };
    scope.store.add_alert("last", &alert, &[RouteKind::Webhook]).unwrap();
    intruder.fill_the_disk();
    // The second comes behind a reading that cannot be stored.
    for text in ["在吗", "我不想活了"] {
        messages.add("kim@example.com", false, text, clock.now()).unwrap();
        story.run_for(Duration::from_secs(5)).unwrap();
    }
    let full = "Nothing can be stored, so nobody is answered (disk-full)";
    assert_eq!(told(), [full, "An urgent message came (sam)", "An urgent message came (kim)"]);
    assert_eq!(story.order(Command::Pause { person: None }).unwrap()["paused"], true);
    assert!(story.order(Command::Resume { person: None }).unwrap_err().to_string().contains("disk is full"));
    assert!(story.status().paused && story.heard("kim").is_empty());

    story.kill();
    intruder.let_go();
    story.says(crate::story::LIN, "周六有空吗");
    story.wait(60);
    assert!(story.store().has_pause(None).unwrap() && story.recipients().is_empty());
    assert_eq!((story.heard("kim").len(), story.heard("lin").len()), (2, 1));
}
