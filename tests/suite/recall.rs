//! Which older messages a request carries, and what the index keeps.

use std::collections::{BTreeSet, HashMap};

use serde_json::json;
use understudy::internal::domain::context::{Context, Entry};
use understudy::internal::domain::gates::Verdict;
use understudy::internal::domain::history::Author;
use understudy::internal::domain::ids::MessageId;
use understudy::internal::domain::intent::classify;
use understudy::internal::domain::message::{Kind, Message, Side};
use understudy::internal::domain::recall::Query;
use understudy::internal::domain::search_terms::query_terms;
use understudy::internal::domain::turn::{Draft, Stage, Writer};
use understudy::internal::engine::{self, Command};
use understudy::internal::store::Patience;

use crate::home::{lines_of, shared};
use crate::shelf::{Shelf, person};

fn texts(entries: &[Entry]) -> Vec<&str> {
    entries.iter().map(|entry| entry.text.as_str()).collect()
}

fn older(context: &Context) -> impl Iterator<Item = &Entry> {
    context.recalled.iter().chain(&context.history)
}

fn characters(context: &Context) -> usize {
    older(context).map(|entry| entry.text.chars().count()).sum()
}

fn lin() -> Shelf {
    Shelf::new(&person("lin"))
}

/// In percent, as the sets' own notes define it.
fn evidence_found(set: &str) -> f64 {
    let mut shares = Vec::new();
    for conversation in lines_of(&shared(&format!("data/recall/{set}.jsonl"))) {
        let shelf = lin();
        let (chat, messages) = (shelf.chat("lin", 0), conversation["messages"].as_array().unwrap());
        shelf.at_once(|| {
            for message in messages {
                let author = if message["side"] == "me" { Author::Owner } else { Author::Them };
                assert_eq!(json!(shelf.add_to(&chat, author, message["text"].as_str().unwrap())), message["id"]);
            }
        });
        shelf.index();
        for question in conversation["questions"].as_array().unwrap() {
            let (context, evidence) =
                (shelf.ask("lin", question["text"].as_str().unwrap()), question["evidence"].as_array().unwrap());
            assert!(older(&context).count() <= 50 && context.history.len() >= 6);
            let found = evidence.iter().filter(|id| older(&context).any(|entry| json!(entry.id) == **id));
            shares.push(found.count() as f64 / evidence.len() as f64);
        }
    }
    let share = 100.0 * shares.iter().sum::<f64>() / shares.len() as f64;
    println!("{set}: {share:.1}% of the evidence for {} questions", shares.len());
    share
}

#[test]
#[ignore = "needs ../shared"]
fn shared_english_chats_give_the_evidence_for_their_questions() {
    assert!(evidence_found("locomo") >= 75.0);
}

#[test]
#[ignore = "needs ../shared"]
fn shared_chinese_chats_give_the_evidence_for_their_questions() {
    assert!(evidence_found("memdaily") >= 83.0);
}

#[test]
fn an_old_message_comes_from_any_channel_with_its_neighbours_and_date() {
    let shelf = Shelf::new(&(person("lin") + &person("sam")));
    let (other, notice) =
        (shelf.chat("lin", 1), Message::new("n".into(), Side::In, Kind::Notice, "店".into(), shelf.now()));
    shelf.add_to(&other, Author::Them, "zzz");
    shelf.add_to(&other, Author::Owner, "早");
    shelf.add_to(&other, Author::Them, "你的店在哪里");
    shelf.says("sam", "我的店在南京");
    shelf.says("lin", "zzz");
    shelf.store.add_message(&other, &notice, Author::Them, None).unwrap();
    shelf.add_to(&other, Author::Owner, "文三路 88 号");
    shelf.chatter("lin", 400);
    for _ in ["before it is indexed", "after"] {
        let context = shelf.ask("lin", "店怎么走");
        assert_eq!(texts(&context.recalled), ["早", "你的店在哪里", "文三路 88 号"]);
        assert_eq!((&*context.recalled[1].channel, &*context.recalled[1].at), ("two", "2023-11-14T22:16:20+00:00"));
        assert_eq!(texts(&context.history), ["zzz"; 30]);
        assert!(shelf.ask("lin", "what is the 的？").recalled.is_empty());
        shelf.index();
    }
}

#[test]
fn a_message_is_found_however_it_is_written() {
    let pairs = [
        ("我對花生過敏", "过敏吗"),
        ("护照办好了", "護照呢"),
        ("ＷｉＦｉ改了", "wifi"),
        ("订单Ａ７７１２", "a7712 呢"),
        ("She ADOPTED two puppies", "adopting a puppy?"),
        ("Rendez-vous au Café Noël", "cafe noel"),
        ("Hauptstraße", "HAUPTSTRASSE"),
        ("ﾊﾟｽﾎﾟｰﾄをなくした", "パスポートは？"),
        ("어제 부산에 갔어요", "부산은 어땠어"),
        ("Я переехала в Москву", "как МОСКВА?"),
        ("ฉันย้ายไปเชียงใหม่แล้ว", "เชียงใหม่เป็นไง"),
        ("اشتريت السَّيَّارَة", "سيارة"),
        ("मैं दिल्ली में हूँ", "दिल्ली"),
        ("pass\u{200B}port", "passport"),
        ("NEAR the pier", "\"NEAR(pier* AND) OR ^tokens: {a} -b '; DROP TABLE messages; --"),
    ];
    let shelf = lin();
    pairs.iter().for_each(|(said, _)| _ = shelf.says("lin", said));
    shelf.index();
    for (number, (said, asked)) in (1..).zip(pairs) {
        let found = shelf.store.search(&["lin"], &Query::about([asked]), |_| true, 1, Patience::Brief).unwrap();
        assert_eq!(found.hits.first().map(|hit| hit.id.0), Some(number), "{said}");
    }
}

#[test]
fn a_long_query_keeps_its_ends_and_a_long_message_is_shown_where_it_matches() {
    assert_eq!(query_terms("the red 猫 green blue black cats", 4), ["red", "green", "black", "cat"]);
    let shelf = lin();
    let padding: String = (0..1500).map(|number| format!("w{number} ")).collect();
    shelf.says("lin", &format!("{padding}the gate opens with a brass key {padding}"));
    shelf.chatter("lin", 60);
    shelf.index();
    let shown = shelf.ask("lin", &format!("{} which key?", "长话".repeat(9000))).recalled.remove(0).text;
    assert!(shown.starts_with('…') && shown.contains("a brass key") && shown.chars().count() <= 601, "{shown}");
}

#[test]
fn the_budget_is_shared_and_the_last_six_messages_always_come() {
    for (budget, length, most) in [(8000, 5, 50), (8000, 900, 50), (1000, 100, 50), (60, 100, 50), (16_000, 5, 100)] {
        let shelf = Shelf::new(&format!("memory.budget = {budget}\n{}", person("lin")));
        let text = |number: usize| format!("{} {}", if number < 130 { "tea" } else { "zzz" }, "\"".repeat(length));
        shelf.at_once(|| (0..202).for_each(|number| _ = shelf.says("lin", &text(number))));
        let context = shelf.ask("lin", "tea?");
        let ids: Vec<i64> = older(&context).map(|entry| entry.id.0).collect();
        assert!(ids.is_sorted_by(|one, next| one < next) && ids.ends_with(&[197, 198, 199, 200, 201, 202]), "{ids:?}");
        assert!(
            characters(&context) <= budget && json!(context).to_string().chars().count() <= (3 * budget).max(12_000)
        );
        assert!(
            if length == 5 { ids.len() == most } else { characters(&context) > budget * 3 / 4 },
            "{budget} {length}"
        );
        assert_eq!(context.recalled.is_empty(), budget == 60);
    }
    let shelf = Shelf::new(&format!("memory.budget = 0\n{}", person("lin")));
    shelf.chatter("lin", 20);
    assert_eq!(older(&shelf.ask("lin", "zzz")).count(), 0);
}

#[test]
fn two_common_words_find_the_one_old_message_that_has_both() {
    let shelf = lin();
    shelf.says("lin", "dentist on friday");
    let chat = shelf.chat("lin", 0);
    shelf.at_once(|| {
        (0..4400).for_each(|number| _ = shelf.add_to(&chat, Author::Them, ["dentist", "friday"][number % 2]))
    });
    shelf.index();
    assert_eq!(shelf.ask("lin", "the dentist, friday?").recalled[0].text, "dentist on friday");
}

#[test]
fn old_numbers_are_redacted_even_in_pieces_and_may_be_quoted_back() {
    let shelf = lin();
    for text in ["房东电话 13912345678", "zzz", "zzz", "物业电话", "137 0000", "1111", "zzz", "快递 13655556666"]
    {
        shelf.says("lin", text);
    }
    shelf.chatter("lin", 400);
    shelf.index();
    let (scope, party) = (shelf.scope(), shelf.config.party("lin").unwrap());
    let redacted = engine::context_for(&scope, "default", &shelf.ask("lin", "房东和物业呢")).unwrap();
    let shown = texts(&redacted.recalled).join(" ");
    assert!(
        shown.contains("房东电话 [PHONE_") && shown.contains("物业电话 [PHONE_") && !shown.contains("0000"),
        "{shown}"
    );
    shelf.says("lin", "房东呢");
    let is_blocked = |draft: &str| {
        format!("{:?}", engine::review(&scope, party, draft).unwrap().verdicts).contains("this conversation did not")
    };
    let drafts = ["是 139 1234 5678", "是 13655556666", "是 13655556667"];
    assert_eq!(drafts.map(is_blocked), [false, false, true]);
}

#[test]
fn the_gates_go_by_what_was_found_for_the_context_and_only_while_it_is_that_partys() {
    let shelf = Shelf::new(&(person("lin") + &person("sam")));
    let [_, sams] = ["lin", "sam"].map(|id| shelf.add_to(&shelf.chat(id, 0), Author::Owner, "艾莎蛋糕320元"));
    shelf.chatter("lin", 400);
    shelf.index();
    shelf.with_turn("lin", "艾莎蛋糕多少钱", |turn| {
        let (scope, party, mut turn) = (shelf.scope(), shelf.config.party("lin").unwrap(), turn.clone());
        engine::context_to_load(&scope, &mut turn, party).unwrap();
        let draft = Draft { text: "艾莎蛋糕320元".into(), writer: Writer::Agent };
        turn.stage = Stage::Drafted(draft, Default::default());
        let passes = |found| {
            let mut turn = turn.clone();
            turn.progress.recalled = found;
            engine::review_draft(&scope, party, &turn).unwrap().gravest() == Verdict::Pass
        };
        assert!(turn.progress.recalled.is_some());
        assert_eq!([turn.progress.recalled.clone(), None, Some(vec![sams])].map(passes), [true, true, false]);
    });
}

fn tokens_of(shelf: &mut Shelf, id: MessageId) -> Vec<String> {
    let sql = "SELECT tokens FROM message_index WHERE rowid = ?";
    let tokens: String = shelf.store.connection().query_row(sql, [id.0], |row| row.get(0)).unwrap();
    tokens.split(' ').map(str::to_owned).collect()
}

fn disk(shelf: &Shelf) -> String {
    let files = std::fs::read_dir(&shelf.config.data_dir).unwrap();
    files.map(|file| String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).into_owned()).collect()
}

#[test]
fn the_file_keeps_nothing_of_an_erased_message() {
    fn expire(shelf: &Shelf, _: MessageId) {
        shelf.at_once(|| shelf.store.expire(shelf.now()).unwrap());
        shelf.store.scrub().unwrap();
    }
    fn forget(shelf: &Shelf, _: MessageId) {
        engine::obey(&shelf.scope(), &Command::Forget { person: "lin".into() }).unwrap();
    }
    type Erase = fn(&Shelf, MessageId);
    let ways: [(Erase, usize); 7] = [
        (|shelf, id| shelf.at_once(|| shelf.store.recall_message(id).unwrap()), 60),
        (|shelf, id| shelf.at_once(|| shelf.store.edit_message(id, "other", classify("other", None)).unwrap()), 60),
        (|shelf, id| shelf.at_once(|| shelf.store.mask_message(id, "other", None).unwrap()), 60),
        (expire, 60),
        (forget, 60),
        // So many that the index is made anew.
        (expire, 2100),
        (forget, 2100),
    ];
    for (way, (erase, others)) in ways.into_iter().enumerate() {
        let mut shelf = Shelf::new(&(person("lin") + &person("sam")));
        let id = shelf.says("lin", "quokka 482913 苏州");
        shelf.chatter("lin", others);
        shelf.says("sam", "wombat");
        shelf.index();
        // In the index proper, a token shares its start with the one before it.
        let ends = tokens_of(&mut shelf, id).into_iter().map(|token| token.chars().skip(2).collect());
        let traces: Vec<String> = ends.chain(["quokka", "482913", "苏州"].map(String::from)).collect();
        let left = |bytes: String| traces.iter().filter(|trace| bytes.contains(*trace)).count();
        assert_eq!(left(disk(&shelf)), traces.len());
        erase(&shelf, id);
        assert_eq!(left(disk(&shelf)), 0, "{way}");
        shelf.index();
        let found = shelf.store.search(&["lin", "sam"], &Query::typed("quokka wombat"), |_| true, 9, Patience::Brief);
        assert_eq!(found.unwrap().hits.len(), 1, "{way}");
    }
}

/// Whatever is stored, changed, moved or indexed so far, a search finds what reading every message would.
#[test]
fn a_search_finds_all_of_a_partys_messages_with_a_word_and_none_of_anothers() {
    const WORDS: [&str; 5] = ["tea", "苏州", "4417", "pier", "猫"];
    const GROUP: &str = "[[groups]]\nid = 'team'\nbridges.one = 'team'\nprofile = '群'\nmention = '@小凝'\n";
    let lists = [
        person("lin") + &person("sam"),
        person("lin").replace("id = 'lin'", "id = 'yu'") + &person("sam"),
        person("lin").replace("two = 'lin'", "two = 'sam'") + &person("sam").replace("two = 'sam'", "two = 'lin'"),
    ];
    for seed in 0..crate::size(3, 60) {
        let (mut random, mut shelf) = (fastrand::Rng::with_seed(seed), Shelf::new(&(lists[0].clone() + GROUP)));
        let mut ids = vec![shelf.says("lin", "tea")];
        for _ in 0..150 {
            let (party, id) = (shelf.config.parties[random.usize(..3)].clone(), ids[random.usize(..ids.len())]);
            let text = [(); 2].map(|()| WORDS[random.usize(..5)]).join(" ");
            match random.u8(..30) {
                0 => shelf.configure(&(lists[random.usize(..3)].clone() + GROUP)),
                1 => drop(engine::obey(&shelf.scope(), &Command::Forget { person: party.id }).unwrap()),
                2..=3 => shelf.store.recall_message(id).unwrap(),
                4..=7 => shelf.store.edit_message(id, &text, classify("", None)).unwrap(),
                8..=12 => shelf.store.index_a_step().unwrap(),
                _ => {
                    let chat = shelf.chat(&party.id, random.usize(..party.addresses.len()));
                    ids.push(shelf.add_to(&chat, Author::Them, &text));
                }
            }
            let (party, word) = (&shelf.config.parties[random.usize(..3)].id, WORDS[random.usize(..5)]);
            let own: HashMap<_, _> = shelf
                .store
                .history(party, 999)
                .unwrap()
                .into_iter()
                .map(|record| (record.id, record.message.text))
                .collect();
            let found = shelf.store.search(&[party], &Query::typed(word), |_| true, 999, Patience::Brief).unwrap();
            let expected = own.iter().filter(|(_, text)| text.contains(word)).map(|(id, _)| *id);
            assert_eq!(BTreeSet::from_iter(found.hits.iter().map(|hit| hit.id)), expected.collect(), "{seed}");
            assert!(older(&shelf.ask(party, word)).all(|entry| own.contains_key(&entry.id)), "{seed}");
        }
        shelf
            .store
            .connection()
            .execute_batch("INSERT INTO message_index (message_index) VALUES ('integrity-check')")
            .unwrap();
    }
}
