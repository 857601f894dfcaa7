//! How long a turn takes to load among a million stored messages and 1,000 notes, and how long the messages take to
//! index. An argument sets another number of messages.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../tests/suite/shelf.rs"]
mod shelf;

use std::time::Instant;

use fastrand::Rng;
use shelf::{Shelf, person};
use understudy::internal::domain::history::Author;
use understudy::internal::domain::ids::MessageId;
use understudy::internal::engine;

const TURNS: usize = 201;
const NOTES: usize = 1000;
/// The commonest words, which a search does not leave out as it does "the".
const COMMON: [&str; 2] = ["going home today, good time", "今天明天可以一起回家"];

/// A number below `most`, drawn as words are: the second half as often as the first, the third a third as often.
fn rank(random: &mut Rng, most: f64) -> u32 {
    most.powf(random.f64()) as u32 - 1
}

/// Half are Chinese and half English, of 4 to 20 words or characters.
fn sentence(random: &mut Rng) -> String {
    let length = random.usize(4..=20);
    if random.bool() {
        let common: Vec<char> = COMMON[1].chars().collect();
        let character = |rank: u32| common.get(rank as usize).copied().or(char::from_u32(0x4E00 + rank)).unwrap();
        return (0..length).map(|_| character(rank(random, 3500.0))).collect();
    }
    let common: Vec<&str> = COMMON[0].split(' ').collect();
    let invented = |rank: u32| (0..4).map(|place| char::from(b'a' + (rank / 26_u32.pow(place) % 26) as u8)).collect();
    let word = |rank: u32| common.get(rank as usize).map_or_else(|| invented(rank), |word| (*word).to_owned());
    (0..length).map(|_| word(rank(random, 30_000.0))).collect::<Vec<String>>().join(" ")
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn report(what: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    println!("  {what}: median {:.1} ms, at most {:.1} ms", times[times.len() / 2], times[times.len() - 1]);
}

fn measure(people: usize, messages: usize) {
    let (mut random, ids) = (Rng::with_seed(1), (0..people).map(|number| format!("p{number}")).collect::<Vec<_>>());
    let listed: String = ids.iter().map(|id| person(id)).collect();
    let shelf = Shelf::new(&format!("knowledge.folder = 'notes'\n{listed}"));
    let notes = shelf.folder.path().join("notes");
    std::fs::create_dir(&notes).unwrap();
    for number in 0..NOTES {
        let text: Vec<String> = (0..20).map(|_| sentence(&mut random)).collect();
        std::fs::write(notes.join(format!("{number}.md")), text.join("\n\n")).unwrap();
    }
    let chats: Vec<_> = ids.iter().flat_map(|id| [0, 1].map(|number| shelf.chat(id, number))).collect();
    shelf.at_once(|| {
        for _ in 0..messages {
            let author = if random.bool() { Author::Them } else { Author::Owner };
            shelf.add_to(&chats[random.usize(..chats.len())], author, &sentence(&mut random));
        }
    });
    let megabytes = || {
        shelf.store.scrub().unwrap();
        shelf.config.data_dir.join("understudy.db").metadata().unwrap().len() / 1_000_000
    };
    let (before, mut steps) = (megabytes(), Vec::new());
    while shelf.store.is_index_behind().unwrap() {
        steps.push(milliseconds(|| shelf.store.index_a_step().unwrap()));
    }
    let seconds = steps.iter().sum::<f64>() / 1e3;
    println!("{messages} messages of {people}: indexed in {seconds:.0} s, from {before} MB to {} MB", megabytes());
    report("a step", steps);

    type Question = fn(&mut Rng) -> String;
    let questions: [(&str, Question); 3] = [
        ("a message like the others", sentence),
        ("only the commonest words", |random| COMMON[random.usize(..2)].to_owned()),
        ("20,000 characters", |random| {
            (0..2000).map(|_| sentence(random)).collect::<String>().chars().take(20_000).collect()
        }),
    ];
    for (what, question) in questions {
        let (mut loading, mut redacting) = (Vec::new(), Vec::new());
        for _ in 0..TURNS {
            shelf.with_turn(&ids[random.usize(..people)], &question(&mut random), |turn| {
                let mut context = None;
                loading.push(milliseconds(|| context = Some(shelf.load(turn))));
                let context = context.unwrap();
                redacting
                    .push(milliseconds(|| drop(engine::context_for(&shelf.scope(), "default", &context).unwrap())));
            });
        }
        report(&format!("loading {what}"), loading);
        report("  and redacting it", redacting);
    }
    for count in [2000, messages / 2] {
        let cutoff = shelf.store.message(MessageId(count as i64)).unwrap().unwrap().message.at;
        let time = milliseconds(|| _ = shelf.at_once(|| shelf.store.expire(cutoff).unwrap()));
        println!("  erasing the oldest {count}: {time:.0} ms");
    }
}

fn main() {
    let messages = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1_000_000);
    [500, 1].into_iter().for_each(|people| measure(people, messages));
}
