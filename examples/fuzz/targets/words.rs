//! What people type.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde_json::from_value;
use understudy::internal::agent::parsers::Finder;
use understudy::internal::domain::amount::{Amount, amounts_in};
use understudy::internal::domain::codes::{self, Tie};
use understudy::internal::domain::context::WorkflowBrief;
use understudy::internal::domain::daily::DailyTime;
use understudy::internal::domain::duty::DutyHours;
use understudy::internal::domain::intent::{self, Intent};
use understudy::internal::domain::limits::QuietHours;
use understudy::internal::domain::message::{Kind, Message, Side};
use understudy::internal::domain::phone::{self, Decision, Known, PhoneCommand};
use understudy::internal::domain::recall::Query;
use understudy::internal::domain::redact::{self, Redactor};
use understudy::internal::domain::task::request::Said;
use understudy::internal::domain::task::{Task, TaskState, Workflow, cues};
use understudy::internal::domain::traces::{Source, Traces};
use understudy::internal::domain::{courtesy, distress, follow_up, ids, search_terms, typed, when};

use super::given::{CONFIG, now_for, sure, texts};

fn assert_parts_of(text: &str, parts: impl IntoIterator<Item = Range<usize>>) {
    let mut last = 0;
    for part in parts {
        assert!(text.get(part.clone()).is_some_and(|part| !part.is_empty()), "{part:?} is no part of the text");
        assert!(std::mem::replace(&mut last, part.start) <= part.start, "{part:?} is out of order");
    }
}

pub fn phone(data: &[u8]) -> bool {
    let people =
        [("lin", "小林"), ("mum", "小林妈妈"), ("sam", "Sam Lee"), ("w1", "老王"), ("w2", "老王"), ("jie", "阿杰🌸")];
    let ([typed], now) = (texts(data), now_for(data));
    let known = Known { people: &people, codes: &["KM482".into(), "TX739".into()], typed_at: &now };
    let Some(command) = phone::parse(&typed, &known) else { return false };
    let is_listed = |person: &String| people.iter().any(|(id, _)| id == person);
    match &command {
        PhoneCommand::Tell { person, text } | PhoneCommand::Remind { person, about: text, .. } => {
            assert!(is_listed(person) && !text.is_empty() && typed.contains(text));
        }
        PhoneCommand::Decide { decision: Decision::Edit(text) | Decision::Answer(text), .. }
        | PhoneCommand::Remember { text, .. } => assert!(!text.is_empty() && typed.contains(text)),
        PhoneCommand::Pause { person, until } => {
            assert!(person.iter().all(is_listed) && until.is_none_or(|end| end > now.timestamp()));
        }
        _ => {}
    }
    true
}

pub fn times(data: &[u8]) -> bool {
    let ([written], now) = (texts(data), now_for(data));
    let text = typed::plain(&written);
    let ends = [
        when::whole_end(&text, &now),
        when::end_in(&text, &now),
        from_value::<DutyHours>(written.as_str().into()).ok().and_then(|hours| hours.start_after(&now)),
        QuietHours::try_from(written.clone()).ok().and_then(|hours| hours.end_after(&now)),
    ];
    assert!(ends.iter().flatten().all(|end| *end > now.timestamp()));
    let starts = [
        when::whole_start(&text, &now),
        DailyTime::try_from(written.clone()).ok().and_then(|time| time.latest_by(&now)),
    ];
    assert!(starts.iter().flatten().all(|start| *start <= now.timestamp()));
    assert!(when::past::stretch(&written, &now).is_none_or(|stretch| stretch.start <= stretch.end));
    assert!(when::leading_time(&text, &now).is_none_or(|(_, rest)| text.ends_with(rest) && rest != text));
    follow_up::parse_time(&written, &now).is_ok() || ends.iter().chain(&starts).any(Option::is_some)
}

pub fn amounts(data: &[u8]) -> bool {
    let [text] = texts(data);
    let found = amounts_in(&text);
    assert_parts_of(&text, found.iter().map(|written| written.at.clone()));
    let values = found.iter().map(|written| written.amount).chain([Amount::read(&text), Amount::exact(&text)]);
    for amount in values.flatten().filter(|amount| *amount != Amount::ZERO) {
        assert_eq!([Amount::read(&amount.to_string()), Amount::exact(&amount.to_string())], [Ok(amount); 2]);
    }
    !found.is_empty()
}

/// A message, and the one before it.
pub fn tasks(data: &[u8]) -> bool {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [r"(?<platform>p[a-c])", r"(?<order_id>T-?\d+)", r"退款? ?(?<amount>[^\s，]+)", r"原因.(?<reason>.+)"]
            .map(|source| sure(Regex::new(source)))
    });
    let ([new, earlier], workflow) = (texts(data), &CONFIG.workflows[0]);
    let Workflow { id, name, fields, key, .. } = workflow.clone();
    let (brief, task) = (WorkflowBrief { id, name, fields, key, amount: Some("amount".into()) }, task_with_no_values());
    let mut suggestions = Finder { patterns: PATTERNS.iter().collect(), workflow: &brief }.tasks_in(&[&earlier, &new]);
    suggestions.extend(workflow.answer_in(&new, &task));
    for suggestion in suggestions.iter().take(3) {
        let fields = workflow.check(suggestion, Said { new: &new, earlier: &earlier }).accepted;
        assert!(workflow.amount_in(&fields).is_none_or(|sum| sum.stands_in(&new) || sum.stands_in(&earlier)));
        workflow.is_declined_in(&new, &fields);
        workflow.is_named_in(&new, &Task { fields, ..task.clone() });
    }
    for code in codes::unexplained(&new).iter().take(3) {
        workflow.takes_for_an_order(&new, code);
    }
    let mentions = ["@退款助手".to_owned()];
    let is_ruling = workflow.ruling_in(&new, &mentions).is_some();
    assert!(is_ruling || workflow.decision_in(&new, &mentions).is_none(), "the owner can say what anyone can");
    let cues = [cues::is_a_question(&new), cues::may_change_a_request(&new), cues::report_in(&new).is_some()];
    workflow.near_miss_in(&new, &mentions).is_some() || is_ruling || !suggestions.is_empty() || cues.contains(&true)
}

fn task_with_no_values() -> Task {
    Task {
        id: ids::TaskId(3),
        workflow: "refund".into(),
        chat: ids::ChatId(1),
        address: Default::default(),
        party: "refunds".into(),
        requester: None,
        state: TaskState::NeedInfo,
        fields: Default::default(),
        key: None,
        part: 0,
        amount: None,
        progress: Default::default(),
        confirmer: None,
        approver: None,
        asked_at: Timestamp::UNIX_EPOCH,
        confirmed_at: None,
        approved_at: None,
        finished_at: None,
        updated_at: Timestamp::UNIX_EPOCH,
    }
}

pub fn codes(data: &[u8]) -> bool {
    let [text] = texts(data);
    for found in [codes::unexplained(&text), codes::beside_a_name(&text, Tie::Close)] {
        assert_parts_of(&text, found.into_iter().map(|code| code.at));
    }
    let values: HashSet<String> = codes::values_in(&text).into_iter().collect();
    assert_eq!(codes::mask_values(&text, &values), codes::mask_digits(&text));
    let masked = codes::mask_even_if_bare(&text);
    assert!(masked == text || masked.contains(codes::MASK));
    !values.is_empty()
}

/// Two messages in a row.
pub fn redaction(data: &[u8]) -> bool {
    let ([text, next], mut redactor) = (texts(data), Redactor::default());
    let places: Vec<Range<usize>> = redact::find(&text).into_iter().map(|(at, _)| at).collect();
    assert_parts_of(&text, places.clone());
    let redacted = redactor.redact(&text);
    // Two spellings of a value come back as one, a long one comes back cut, and `⑳` may belong to two numbers.
    let lengths = redactor.made().iter().map(|placeholder| placeholder.value.len());
    let are_kept = lengths.eq(places.iter().map(Range::len)) && places.is_sorted_by(|a, b| a.end <= b.start);
    assert!(!are_kept || text.contains('[') || redactor.restore(&redacted) == text);
    redactor.redact(&next);
    let mut traces = Traces::default();
    traces.add_words(ids::MessageId(1), &text);
    traces.cut_from(&next, Source::Agent);
    !redact::find_split(&[&text, &next]).is_empty() || !places.is_empty()
}

/// Two messages in a row.
pub fn intent(data: &[u8]) -> bool {
    let [text, next] = texts(data);
    let found = intent::classify(&text, None).intent;
    assert!(found.is_urgent() || !intent::of_a_picture(&text, found).is_urgent());
    for kind in [Kind::Voice, Kind::File] {
        assert!([found, Intent::Other].contains(&intent::of_medium(kind, &text, found)));
    }
    distress::is_completed_by(&text, &next);
    courtesy::is_only_courtesy(&Message::new(String::new(), Side::In, Kind::Text, text, Timestamp::UNIX_EPOCH));
    found != Intent::Other
}

/// A query, and a message that is made long.
pub fn search(data: &[u8]) -> bool {
    let [typed, message] = texts(data);
    // An ASCII mark in a term would be syntax to the index.
    let is_plain = |term: &String| !term.is_empty() && term.chars().all(|c| c.is_alphanumeric() || !c.is_ascii());
    assert!(search_terms::terms(&typed).iter().all(is_plain));
    let query = Query::typed(&typed);
    let (held, _) = query.compare(&typed);
    assert!((0..query.terms().len()).all(|place| held.has(place)), "a text is found by its own words");
    let long = message.chars().cycle().take(700).collect::<String>() + &typed;
    assert!(query.passage(&long).is_none_or(|passage| long.ends_with(passage.trim_start_matches('…'))));
    !query.terms().is_empty()
}
