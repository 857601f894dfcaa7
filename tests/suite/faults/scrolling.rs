//! Seeded runs in which the daemon does nothing but read chats whose talk repeats itself, through a wheel that fails.
//! In a whole run such meetings are so rare that a fault shows once in a thousand seeds.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, World};

use super::setting;
use crate::story::{LIN, Story};

const ROUNDS: usize = 8;
const LONGEST_BURST: usize = 12;
/// Long enough for the looks that follow a message in the same minute, and for every retry.
const CALM_SECONDS: u64 = 70;

/// One chat, and what befalls the window.
struct Trouble {
    random: Rng,
    chat: usize,
    said: Vec<String>,
    to_come: usize,
    is_calm: bool,
    log: Vec<String>,
}

impl Trouble {
    fn message_comes(&mut self, world: &mut World) {
        let number = 100 + self.said.len();
        let text = match (self.random.u8(..8), self.said.last()) {
            (0 | 1, Some(last)) => last.clone(),
            (2, _) => "在吗".to_owned(),
            (3 | 4, _) => format!("上次在车站附近说起的第{number}件事后来怎么样了"),
            (5, _) => format!("第{number}件事{}", "说来话长，".repeat(self.random.usize(4..14))),
            _ => format!("{number}呢"),
        };
        if self.random.u8(..12) == 0 {
            world.client.append(self.chat, Bubble::new(true, Kind::Text, "好"));
            self.note(world, "the owner writes");
        }
        let sender = world.client.chats[self.chat].members.map(|_| "阿杰".to_owned());
        world.receive(self.chat, Bubble { sender, ..Bubble::new(false, Kind::Text, &text) }).unwrap();
        self.note(world, &text);
        self.said.push(text);
        self.to_come -= 1;
    }

    /// True swallows the call.
    fn step(&mut self, world: &mut World, call: Call) -> bool {
        world.pass(Duration::from_millis(if call == Call::Capture { 15 } else { 3 }));
        if self.is_calm {
            return false;
        }
        if self.to_come > 0 && self.random.u8(..60) == 0 {
            self.message_comes(world);
        }
        if call != Call::Scroll {
            return false;
        }
        let (fault, is_swallowed) = match self.random.u8(..40) {
            0..3 => {
                world.stalled_until = world.elapsed() + Duration::from_millis(self.random.u64(..5000));
                ("stall", false)
            }
            3 => {
                world.client.one_notch = !world.client.one_notch;
                ("one notch", false)
            }
            4 | 5 => ("swallowed", true),
            _ => return false,
        };
        self.note(world, fault);
        is_swallowed
    }

    fn note(&mut self, world: &World, event: &str) {
        self.log.push(format!("{} {event}", world.client.now.time()));
    }
}

/// Gives how many messages were stored before the chat was reported as in doubt, or the run ended.
fn play(seed: u64) -> Result<usize, String> {
    let (mut random, mut story) = (Rng::with_seed(seed), Story::new(Eyes::Perfect));
    let (party, chat) = if random.bool() { ("lin", LIN) } else { ("team", story.group("team", "项目群")) };
    story.suggests(json!({"action": "skip"}));
    let mut story = story.start();
    story.world().client.notch = random.i32(20..70);
    story.world().client.look.pills = random.bool();
    if random.bool() {
        story.world().client.open_chat(chat);
    }
    let trouble = Trouble { random: random.fork(), chat, said: Vec::new(), to_come: 0, is_calm: true, log: Vec::new() };
    let trouble = Arc::new(Mutex::new(trouble));
    let hooked = trouble.clone();
    story.world().hook =
        Some(Box::new(move |world, call| call != Call::Ask && hooked.lock().unwrap().step(world, call)));
    for _ in 0..ROUNDS {
        {
            let (mut world, mut trouble) = (story.world(), trouble.lock().unwrap());
            (trouble.is_calm, trouble.to_come) = (false, random.usize(1..=LONGEST_BURST) + 3);
            while trouble.to_come > 3 {
                trouble.message_comes(&mut world);
            }
        }
        (0..3).for_each(|_| story.skip(random.u64(1..20)));
        trouble.lock().unwrap().is_calm = true;
        (0..3).for_each(|_| story.skip(CALM_SECONDS));
        let (heard, is_in_doubt) = (story.heard(party), !story.concern().is_empty());
        let Trouble { said, log, .. } = &*trouble.lock().unwrap();
        if heard != *said && !(is_in_doubt && said.starts_with(&heard)) {
            let place = heard.iter().zip(said).take_while(|(heard, said)| heard == said).count();
            let (heard, said, log) = (&heard[place..], &said[place..], &log[log.len().saturating_sub(30)..]);
            return Err(format!("stored {heard:?} for {said:?}, after {log:?}"));
        }
        if is_in_doubt {
            break;
        }
    }
    Ok(story.heard(party).len())
}

#[test]
fn a_chat_is_stored_exactly_or_reported_whatever_the_wheel_does() {
    let first = setting("UNDERSTUDY_SEED").or(setting("UNDERSTUDY_FIRST_SEED")).unwrap_or(0);
    let seeds = setting("UNDERSTUDY_SEED").map_or(setting("UNDERSTUDY_SEEDS").unwrap_or(crate::size(40, 2000)), |_| 1);
    let (mut stored, mut broke) = (0, Vec::new());
    for seed in first..first + seeds {
        match play(seed) {
            Ok(count) => stored += count as u64,
            Err(why) => {
                println!("UNDERSTUDY_SEED={seed}: {why}");
                broke.push(seed);
            }
        }
    }
    println!("Of {seeds} seeds from {first}, {} broke a rule. The others stored {stored} messages.", broke.len());
    assert!(broke.is_empty(), "seeds broke a rule: {broke:?}");
    // To report every chat at once would break no rule.
    assert!(seeds < 20 || stored > seeds * 30);
}

/// A message every second and a half, for as long as the daemon reads, and stickers among them.
#[test]
fn a_chat_that_never_rests_is_still_recorded() {
    let mut story = Story::started(Eyes::Perfect);
    for number in 0..20 {
        story.says(LIN, &format!("第{number}条"));
        if number % 5 == 0 {
            story.world().receive(LIN, Bubble::new(false, Kind::Sticker, "")).unwrap();
        }
    }
    let (mut next_at, mut count) = (story.world().elapsed(), 0);
    story.world().hook = Some(Box::new(move |world, _| {
        if world.elapsed() >= next_at {
            (next_at, count) = (world.elapsed() + Duration::from_millis(1500), count + 1);
            world.receive_text(LIN, &format!("又{count}")).unwrap();
        }
        false
    }));
    story.run_for(Duration::from_secs(20)).unwrap();
    assert_eq!((story.concern(), story.heard("lin").contains(&"第19条".to_owned())), (String::new(), true));
}

/// In the first six, a message comes between two pages. In the next six, the pane is left scrolled and ends on a
/// message like the last. In 691, four messages repeat the anchor's end.
#[test]
fn what_these_runs_have_found_stays_mended() {
    for seed in [68, 115, 251, 450, 557, 615, 134, 173, 527, 642, 1047, 1736, 691] {
        assert_eq!(play(seed).err(), None, "seed {seed}");
    }
}
