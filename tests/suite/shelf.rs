//! The real store and the real loader with no daemon around them, for chats too long to play through one.

use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;
use understudy::internal::config::Config;
use understudy::internal::domain::context::Context;
use understudy::internal::domain::history::Author;
use understudy::internal::domain::ids::MessageId;
use understudy::internal::domain::message::{Kind, Message, Side};
use understudy::internal::domain::policy::Mode;
use understudy::internal::domain::turn::Turn;
use understudy::internal::engine::{self, Scope};
use understudy::internal::store::{Chat, Store};

const CONFIG: &str = r#"
mode = "auto"
data_dir = "data"
identity = { owner = "老周", agent = "小凝" }
agents.default = { kind = "command", command = "true" }
bridges.one.command = "true"
bridges.two.command = "true"
"#;

pub struct Shelf {
    pub store: Store,
    pub config: Config,
    stored: std::cell::Cell<i64>,
    pub folder: TempDir,
}

/// Someone with a chat on each bridge.
pub fn person(id: &str) -> String {
    format!(
        "[[people]]\nid = '{id}'\nbridges = {{ one = '{id}', two = '{id}' }}\nprofile = '朋友'\nrelationship = 'friend'\n"
    )
}

impl Shelf {
    /// `more` is the rest of the config.
    pub fn new(more: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let config = Config::parse(CONFIG.as_bytes(), folder.path()).unwrap();
        let mut shelf = Self { store: Store::open(&config.data_dir).unwrap(), config, stored: 0.into(), folder };
        shelf.configure(more);
        shelf
    }

    pub fn configure(&mut self, more: &str) {
        self.config = Config::parse(format!("{CONFIG}{more}").as_bytes(), self.folder.path()).unwrap();
        self.store.write(|| engine::adopt_config(&self.scope())).unwrap();
    }

    /// Each message takes a minute.
    pub fn now(&self) -> Timestamp {
        Timestamp::from_second(1_700_000_000).unwrap() + SignedDuration::from_mins(self.stored.get())
    }

    pub fn scope(&self) -> Scope<'_> {
        let local = self.now().to_zoned_datetime(jiff::tz::TimeZone::UTC);
        Scope::new(&self.store, &self.config, local, fastrand::Rng::with_seed(1))
    }

    pub fn chat(&self, party: &str, number: usize) -> Chat {
        self.store.chat(&self.config.party(party).unwrap().addresses[number]).unwrap()
    }

    pub fn add_to(&self, chat: &Chat, author: Author, text: &str) -> MessageId {
        self.stored.set(self.stored.get() + 1);
        let side = if author == Author::Them { Side::In } else { Side::Out };
        let message = Message::new(self.stored.get().to_string(), side, Kind::Text, text.into(), self.now());
        self.store.add_message(chat, &message, author, None).unwrap()
    }

    pub fn says(&self, party: &str, text: &str) -> MessageId {
        self.add_to(&self.chat(party, 0), Author::Them, text)
    }

    /// Messages that bear on nothing.
    pub fn chatter(&self, party: &str, count: usize) {
        let chat = self.chat(party, 0);
        self.at_once(|| (0..count).for_each(|_| _ = self.add_to(&chat, Author::Them, "zzz")));
    }

    pub fn at_once<T>(&self, work: impl FnOnce() -> T) -> T {
        self.store.write(|| Ok(work())).unwrap()
    }

    /// All of it, where the daemon would leave the last few.
    pub fn index(&self) {
        while self.store.is_index_behind().unwrap() {
            self.store.index_a_step().unwrap();
        }
        self.store.index_a_step().unwrap();
    }

    /// Gives `work` a turn for `text`, and then undoes both.
    pub fn with_turn<T>(&self, party: &str, text: &str, work: impl FnOnce(&Turn) -> T) -> T {
        let (chat, mut result) = (self.chat(party, 0), None);
        let undone = self.store.write(|| -> anyhow::Result<()> {
            let turn = self.store.begin_turn(&chat, None, Mode::Auto, None, self.now())?;
            self.store.put_in_turn(self.add_to(&chat, Author::Them, text), turn.id)?;
            result = Some(work(&turn));
            anyhow::bail!("undone")
        });
        assert_eq!(undone.unwrap_err().to_string(), "undone");
        result.unwrap()
    }

    pub fn load(&self, turn: &Turn) -> Context {
        engine::context(&self.scope(), turn, self.config.party(&turn.party).unwrap()).unwrap()
    }

    /// The request that `text` would bring about, before redaction.
    pub fn ask(&self, party: &str, text: &str) -> Context {
        self.with_turn(party, text, |turn| self.load(turn))
    }
}
