//! What agents, their servers and executors answer.

use reqwest::StatusCode;
use serde_json::Value;
use understudy::internal::agent::parsers::{self, Anthropic, Api, Complaint, OpenAi, OpenClawConfig, Report};
use understudy::internal::domain::answer::Failure;
use understudy::internal::domain::gates::{Backing, Busy, Situation, Verdict, Voice, review};
use understudy::internal::domain::language::Language;
use understudy::internal::domain::policy::Relationship;
use understudy::internal::domain::task::run::Status;
use understudy::internal::domain::{intent, promise, prose};
use understudy::internal::executor::parsers::{Ending, finding, outcome};
use understudy::internal::wording::catalogue::translate;

use super::given::{CONFIG, now_for, sure, texts};

pub fn answer(data: &[u8]) -> bool {
    let [printed] = texts(data);
    parsers::end_of_stderr(data);
    let Ok(answer) = parsers::answer(&printed) else { return false };
    let again = sure(parsers::answer(&sure(serde_json::to_string(&answer))));
    assert_eq!((again.action, &again.text), (answer.action, &answer.text));
    assert!(answer.suggestions().count() >= answer.tasks.len());
    answer.reports_distress();
    prose::flaw(&answer.text, prose::Setting::default());
    true
}

pub fn response(data: &[u8]) -> bool {
    let json: Value = parsers::json_in(&String::from_utf8_lossy(data));
    let complaints = [Complaint::new(StatusCode::BAD_REQUEST, data, None), Complaint::in_answer(&json["error"])];
    let [_, refusal] = complaints.map(Failure::from);
    let config = OpenClawConfig { revision: None, values: json["config"].clone() };
    let is_confined = config.exposure("understudy").is_none();
    let report = Report::new(true, json.clone());
    let answers = [
        report.exposure().is_ok() && report.reply().is_ok(),
        OpenAi.read(json.clone()).is_ok(),
        Anthropic.read(json).is_ok(),
    ];
    answers.contains(&true) || is_confined || matches!(refusal, Failure::Refused(_))
}

/// A draft, the message before it, the owner's notes, the owner's answer, and what an executor has done.
pub fn gates(data: &[u8]) -> bool {
    let ([draft, asked, written, answer, executed], now) = (texts(data), now_for(data).datetime());
    let (said, written) = ([asked], [written]);
    let busy = [Busy { start: now, end: now.date().at(23, 0, 0, 0), title: "开会 meeting".into() }];
    let situation = Situation {
        voice: Voice::Agent,
        identity: &CONFIG.identity,
        phrases: CONFIG.phrases(),
        now,
        relationship: Some(Relationship::ALL[data.len() % Relationship::ALL.len()]),
        call: &["小雨".into()],
        never_call: &["宝贝".into()],
        banned: &["bot".into()],
        conversation: &said,
        recent: &said,
        max_length: 600,
        backing: Backing {
            asked: &said[0],
            answer: Some(answer.as_str()).filter(|answer| !answer.is_empty()),
            written: &written,
            executed: Some(executed.as_str()).filter(|executed| !executed.is_empty()),
            heard: &said,
            busy: &busy,
        },
    };
    let signed = CONFIG.identity.sign(&draft, now.time());
    assert!(CONFIG.identity.has_signed(signed.text()));
    assert_eq!(CONFIG.identity.unsigned(signed.text()), signed.body());
    promise::is_made_in(&draft);
    intent::awaits_an_answer(&draft);
    // Every gate runs, whatever the others say.
    matches!(review(&signed, &situation).gravest(), Verdict::Pass | Verdict::Hold(_))
}

pub fn report(data: &[u8]) -> bool {
    let ending = |fault: Option<&str>| Ending::Answered { answer: data.to_vec(), fault: fault.map(str::to_owned) };
    assert!(outcome(ending(Some("it ended badly")).into()).status != Status::Executed);
    let (outcome, finding) = (outcome(ending(None).into()), finding(ending(None).into()));
    for (message, extra) in [(&outcome.message, &outcome.extra), (&finding.message, &finding.extra)] {
        let mut lines = message.iter().chain(extra.keys()).chain(extra.values());
        assert!(lines.all(|line| line.chars().count() <= 201 && !line.contains(char::is_control)));
    }
    finding.message.is_some() || !finding.extra.is_empty()
}

/// Our errors hold the words of other programs.
pub fn catalogue(data: &[u8]) -> bool {
    let [english] = texts(data);
    translate(Language::Chinese, &english) != english
}
