//! The work of every text routine grows in step with the text. Work is the number of instructions, which valgrind
//! counts while this program runs `work` again, so neither the machine's load nor its hardware counters matter.

use std::collections::HashSet;
use std::hint::black_box;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::json;
use understudy::internal::domain::anchor::{Anchor, Entry};
use understudy::internal::domain::gates::{Backing, Phrases, Situation, Voice, review};
use understudy::internal::domain::message::{Kind, MAX_CHARACTERS, Side};
use understudy::internal::domain::redact::{self, Redactor};
use understudy::internal::domain::signature::{Identity, looks_signed};
use understudy::internal::domain::task::decision::{bare, number_in};
use understudy::internal::domain::task::{Approval, Field, Workflow, request::Said, request::Suggestion};
use understudy::internal::domain::{codes, intent, names, policy, promise, send, text, time_label};

use crate::size;

/// The long text is this many times the short one.
const TIMES: usize = 4;
/// The most times the work that it may take. Work that goes with the square takes 16.
const ALLOWED: u64 = 6;

type Random = fastrand::Rng;
/// The next piece of a text, given how long that is so far.
type Piece = fn(&mut Random, usize) -> String;
type Routine = fn(&str);

fn one_of(random: &mut Random, pieces: &str) -> String {
    random.choice(pieces.split('|').collect::<Vec<_>>()).unwrap().to_owned()
}

/// Each gives the pieces of one kind of hostile text.
const TEXTS: &[(&str, Piece)] = &[
    ("invisible characters", |random, _| one_of(random, "\u{200B}|\u{2060}|\u{FEFF}|\u{3164}")),
    ("combining marks", |random, _| random.char('\u{300}'..='\u{33F}').into()),
    ("digits", |random, _| random.digit(10).into()),
    ("groups of digits", |random, _| format!("{}{}", random.u16(..2000), one_of(random, " |-|.|,|\u{200B}|点"))),
    ("Chinese digits", |random, _| one_of(random, "一|三|九|零|幺|八")),
    ("brackets", |random, _| one_of(random, "[|(|<|{|[PHONE_|【|\"")),
    ("distinct numbers", |_, at| format!("139{at:08}，u{at:05}@b.cn ")),
    ("codes", |_, at| format!("验证码4{at:05} a{}k2m9 ", at % 10)),
    ("near mentions and addresses", |random, _| one_of(random, "@小|@bo|@bott|a@b|.|@ ")),
    ("signatures", |random, _| format!("\n小凝 · Agent · 21{}5", random.digit(6))),
    ("near dates", |_, _| "todayjan".to_owned()),
    ("prices and times", |random, at| format!("{at}{}", one_of(random, "元，|块可以 |号三点见。| at 3pm, |好的"))),
    ("near names", |random, _| one_of(random, "ab, |Sa m, |hi ab, ")),
    ("jargon and near promises", |random, _| one_of(random, "系统提示|提示词|他会|给你|密码|老周|今天是|你好")),
];

static IDENTITY: LazyLock<Identity> = LazyLock::new(|| Identity { owner: "老周".into(), agent: "小凝".into() });
static PHRASES: LazyLock<Phrases> = LazyLock::new(|| Phrases::new(&IDENTITY));

fn keep<T>(value: T) {
    black_box(value);
}

/// With one letter wrong in the middle, so that a comparison has to be made in full.
fn misread(text: &str) -> String {
    let (start, end) = text.split_at(text.floor_char_boundary(text.len() / 2));
    format!("{start}未{end}")
}

/// The text is the draft, the conversation and nearly the last reply.
fn gates(text: &str) {
    let now = jiff::civil::date(2026, 12, 25).at(21, 35, 0, 0);
    let situation = Situation {
        voice: Voice::Agent,
        identity: &IDENTITY,
        phrases: &PHRASES,
        now,
        relationship: Some(policy::Relationship::Friend),
        call: &["小雨".into()],
        never_call: &["宝贝".into()],
        banned: &["bot".into()],
        conversation: &[text.into(), codes::MASK.into()],
        recent: &[misread(text)],
        max_length: MAX_CHARACTERS,
        backing: Backing {
            asked: text,
            answer: None,
            written: &[text.into()],
            executed: Some(text),
            heard: &[text.into()],
            busy: &[],
        },
    };
    keep(review(&IDENTITY.sign(text, now.time()), &situation));
    let answered = Situation { backing: Backing { answer: Some(text), ..situation.backing }, ..situation };
    keep(review(&IDENTITY.sign(text, now.time()), &answered));
}

fn task_values(text: &str) {
    let workflow = Workflow {
        id: "refund".into(),
        name: "退款".into(),
        readers: Vec::new(),
        amount: None,
        replies_per_hour: 1,
        parties: Vec::new(),
        fields: vec![Field { name: "order".into(), label: "订单".into(), choices: Vec::new(), pattern: None }],
        key: Vec::new(),
        route_by: None,
        confirm: vec!["确认退款".into()],
        cancel: vec!["取消退款".into()],
        approval: Approval::Owner,
        approvers: Vec::new(),
        min_confidence: 0.5,
        expire: jiff::SignedDuration::ZERO,
    };
    let suggestion: Suggestion = serde_json::from_value(json!({"fields": {"order": text}, "confidence": 1})).unwrap();
    keep((
        workflow.check(&suggestion, Said { new: text, earlier: text }),
        workflow.decision_in(text, &[]),
        bare(text),
        number_in(text),
    ));
    keep((workflow.near_miss_in(text, &[]), workflow.ruling_in(text, &[]), workflow.orders_in(text, &[])));
}

const ROUTINES: &[(&str, Routine)] = &[
    ("mentions", |text| keep((policy::without_mentions(text, &["@小凝".into(), "@bot".into()]), text::mentions(text)))),
    ("classifying", |text| keep(intent::classify(text, None))),
    ("media and questions", |text| keep((intent::has_words(Kind::Voice, text), intent::awaits_an_answer(text)))),
    ("promises", |text| keep(promise::is_made_in(text))),
    ("codes", |text| {
        let values: HashSet<String> =
            codes::beside_a_name(text, codes::Tie::Close).into_iter().map(|code| code.value).collect();
        keep((codes::mask_even_if_bare(text), codes::mask_values(text, &values)));
    }),
    ("redacting and restoring", |text| {
        let mut redactor = Redactor::default();
        let redacted = redactor.redact(text);
        keep((redactor.restore(&redacted), Redactor::new(redactor.made().to_vec()).held_in(text).len()));
    }),
    ("numbers over several messages", |text| keep(redact::find_split(&text.split_inclusive(' ').collect::<Vec<_>>()))),
    ("gates", gates),
    ("signature", |text| keep((IDENTITY.unsigned(text), IDENTITY.has_signed(text), looks_signed(text)))),
    ("names", |text| keep((names::compare(text, &misread(text)), names::is_whole(text)))),
    ("reading back", |text| keep(send::shows_as(text, &misread(text)))),
    ("anchor", |text| {
        let mut anchor = Anchor::new(true);
        anchor.push(Entry::seen(Side::In, Kind::Text, text.into()));
        keep(anchor.align(&[Entry::seen(Side::In, Kind::Text, misread(text))], true));
        anchor.seal(|_| true);
    }),
    ("task values", task_values),
    ("time labels", |text| keep(time_label::is_label(text))),
];

/// Goes with the square of the length, to show that the count sees such work.
fn control(text: &str) {
    keep(text.char_indices().map(|(at, _)| black_box(text.split_at(at).1).matches('a').count()).sum::<usize>());
}

fn cases() -> impl Iterator<Item = (String, Routine, Piece)> {
    let all = ROUTINES.iter().flat_map(|(routine, run)| {
        TEXTS.iter().map(move |(text, piece)| (format!("{routine}, on {text}"), *run, *piece))
    });
    all.chain([("the control".to_owned(), control as Routine, (|_, _| "a".to_owned()) as Piece)])
}

/// Each part has the same seed, so that the long text is as hard as the short one.
fn hostile_text(piece: Piece, parts: usize) -> String {
    let mut characters = Vec::new();
    for _ in 0..parts {
        let (mut random, end) = (Random::with_seed(6), characters.len() + size(250, MAX_CHARACTERS / TIMES - 30));
        while characters.len() < end {
            characters.extend(piece(&mut random, characters.len()).chars());
        }
    }
    String::from_iter(characters)
}

/// Valgrind writes down its count, and starts again from nothing, whenever this is entered.
#[inline(never)]
fn take_the_count() {
    black_box(line!());
}

#[test]
#[ignore = "run under valgrind by the test beside it"]
fn work() {
    if std::env::var_os("UNDERSTUDY_COUNTED").is_none() {
        return;
    }
    for (_, run, piece) in cases() {
        let [short, long] = [1, TIMES].map(|parts| hostile_text(piece, parts));
        // The first run compiles the patterns, which happens bit by bit as they meet new text.
        for text in [&long, &short, &long] {
            run(text);
            take_the_count();
        }
    }
}

#[test]
#[ignore = "needs valgrind"]
fn the_work_of_every_text_routine_grows_in_step_with_the_text() {
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new("valgrind")
        .args(["--tool=callgrind", "--callgrind-out-file=counts", "--combine-dumps=yes", "--dump-line=no"])
        .arg("--dump-before=suite::growth::take_the_count")
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", "growth::work", "--ignored"])
        .env("UNDERSTUDY_COUNTED", "1")
        .current_dir(&folder)
        .output()
        .expect("valgrind cannot be run");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    let counts = std::fs::read_to_string(folder.path().join("counts")).unwrap();
    let counts: Vec<u64> = counts.lines().filter_map(|line| line.strip_prefix("totals: ")?.parse().ok()).collect();
    assert_eq!(counts.len(), 3 * cases().count() + 1);
    let mut too_steep = Vec::new();
    for ((name, ..), [_, short, long]) in cases().zip(counts.as_chunks().0) {
        println!("{name}: {short}, then {long} instructions");
        too_steep.extend((*long > short * ALLOWED).then_some(name));
    }
    assert_eq!(too_steep, ["the control"]);
}
