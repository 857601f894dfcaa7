//! The checks of `doctor` that need no channel: the list, the model, programs, agents and alerts.

use std::sync::Arc;

use anyhow::Result;
use serde_json::json;
use tokio::task::JoinSet;

use super::wiring::{self, Real, Wiring};
use crate::agent::overheard;
use crate::channel::{self, telegram, wechat};
use crate::config::Config;
use crate::domain::answer::Failure;
use crate::domain::context::{Context, PROTOCOL};
use crate::domain::diagnosis::{BEFORE_STDERR, Findings, Inquiry};
use crate::domain::health::{Check, Health};
use crate::domain::iso_time::local_time;
use crate::domain::notice::Notice;
use crate::domain::push::{Outline, Push, RouteKind};
use crate::store::Store;
use crate::system::clock::SystemClock;
use crate::system::{process, runtime};
use crate::vision::download;
use crate::wording;

/// Answers an inquiry in this process, for when no daemon is running.
pub fn answer_here(inquiry: Inquiry, config: &Arc<Config>) -> Findings {
    let (wiring, mut findings) = (Arc::new(Real::new(Arc::new(SystemClock::default()))), Findings::default());
    for name in config.channels() {
        findings.add(match wiring.channel(config, name) {
            Ok(mut open) => channel::diagnose(open.as_mut(), inquiry, config.identity.clone()),
            Err(error) => Findings::of_fault(name, Health::failing(error)),
        });
    }
    if let Some(settings) = &config.telegram
        && let Ok(stored) = Store::open_to_read(&config.data_dir).and_then(|store| store.channel(telegram::NAME))
    {
        telegram::recall_wrong_owner(&mut findings.checks, settings, stored.cursor.as_deref());
    }
    runtime::wait(complete(inquiry, findings, config.clone(), wiring))
}

/// Puts these checks before what the channels have found.
pub async fn complete(
    inquiry: Inquiry,
    of_channels: Findings,
    config: Arc<Config>,
    wiring: Arc<dyn Wiring>,
) -> Findings {
    if !matches!(inquiry, Inquiry::Doctor { .. }) {
        return of_channels;
    }
    // Each of these can take as long as its deadline.
    let mut trials = JoinSet::new();
    for name in config.agents.keys() {
        let (name, config, wiring) = (name.clone(), config.clone(), wiring.clone());
        trials.spawn(async move { Check::new(&format!("agent {name}"), trial_draft(&config, &name, &*wiring).await) });
    }
    if let Some(transcriber) = config.transcription.clone() {
        trials.spawn(super::media_checks::transcription(transcriber));
    }
    // WeChat's channel tests its own.
    for kind in config.alerts.routes().into_iter().filter(|kind| *kind != RouteKind::WeChat) {
        let (config, wiring) = (config.clone(), wiring.clone());
        trials
            .spawn(async move { Check::new(&format!("alerts by {kind}"), test_alert(&config, kind, &*wiring).await) });
    }
    let knowledge = super::knowledge_checks::examine(config.clone(), wiring.clock().local()).await;
    let mut trials = trials.join_all().await;
    trials.sort_by(|a, b| a.check.cmp(&b.check));
    let setup = runtime::blocking(move || examine_setup(&config)).await;
    Findings { checks: [setup, knowledge, trials, of_channels.checks].concat(), ..of_channels }
}

/// It reads files, so it blocks.
fn examine_setup(config: &Config) -> Vec<Check> {
    let mut checks = vec![Check::new("config", list(config))];
    // A picture is checked for verification codes before an agent sees it.
    if config.has_a_window() || config.agents.values().any(|agent| agent.sees_pictures()) {
        let model = download::find(config.model_dir.as_deref()).map(|_| "it is in place, with the right checksum");
        checks.push(Check::new("model", model.map_err(Health::failing)));
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    for (table, program) in config.programs() {
        if let Some(missing) = process::missing_for(program, &config.folder, &path) {
            let remedy = format!("`{missing}` is not found or may not be run: install it, or give its whole path");
            checks.push(Check { check: table, health: Health::failing(remedy) });
        }
    }
    for (workflow, executors) in &config.executors {
        for (name, error) in executors.iter().filter_map(|(name, executor)| Some((name, executor.key().err()?))) {
            checks.push(Check { check: format!("executor {name} of {workflow}"), health: Health::failing(error) });
        }
    }
    checks
}

fn list(config: &Config) -> Result<String, Health> {
    let enabled = config.channels();
    let faults = config.parties.iter().filter_map(|party| {
        let fault = match () {
            () if party.profile.trim().is_empty() => "needs a `profile`",
            () if !party.group && party.relationship.is_none() => "needs a `relationship`",
            () if party.group && party.mention.is_empty() => "needs a `mention`",
            () if !party.addresses.iter().any(|address| enabled.contains(&address.channel.as_str())) => {
                "needs a handle on an enabled channel"
            }
            () => return None,
        };
        Some(format!("`{}` {fault} before it can be answered", party.id))
    });
    match faults.collect::<Vec<_>>().join("; ") {
        _ if config.parties.is_empty() => {
            Err(Health::failing("nobody is listed: `understudy people suggest` prints entries"))
        }
        faults if faults.is_empty() => Ok(format!("{} listed, in {} mode", config.parties.len(), config.mode)),
        faults => Err(Health::failing(faults)),
    }
}

/// A made-up message, so that no real chat goes anywhere.
async fn trial_draft(config: &Arc<Config>, name: &str, wiring: &dyn Wiring) -> Result<String, Health> {
    let Some(agent) = wiring.agent(config, name) else {
        return Ok("its drafts are handed in through `understudy mcp` or `understudy external`".into());
    };
    let local = wiring.clock().local();
    let now = local_time(local.timestamp(), local.time_zone());
    let mut context: Context = serde_json::from_value(json!({
        "protocol": PROTOCOL, "turn": 0, "channel": wechat::NAME,
        "owner": config.identity.owner, "agent": config.identity.agent,
        "now": now, "weekday": local.strftime("%A").to_string(),
        "person": {"id": "doctor", "group": false, "profile": "A friend.", "relationship": "friend", "call": []},
        "new_messages": [{
            "id": 0, "channel": wechat::NAME, "side": "in", "author": "them", "kind": "text",
            "text": "Hello, are you there?", "at": now, "approximate": false, "doubtful": false,
        }],
        "history": [], "summary": "Nothing has been said before.", "facts": [], "relations": [], "state": {},
    }))
    .map_err(Health::failing)?;
    let picture = config.agents.get(name).map(|settings| super::media_checks::add_picture(&mut context, settings));
    let _picture = picture.transpose()?;
    let assurance = config.agents.get(name).and_then(|settings| settings.assurance());
    let assurance = assurance.map(|assurance| assurance + "; ").unwrap_or_default();
    let (answer, stderr) = overheard(agent.draft(&context)).await;
    let stderr = stderr.map(|end| format!("{BEFORE_STDERR}{end}")).unwrap_or_default();
    let failing = |why: String| Health::failing(why + &stderr);
    match answer {
        Ok(answer) => {
            Ok(format!("{assurance}to a trial message: {} {}", answer.action, answer.text).trim_end().to_owned())
        }
        Err(outage @ Failure::Outage { .. }) => {
            Err(failing(format!("{outage}; see that it runs, and check its table")))
        }
        Err(Failure::Refused(why)) => Err(failing(why)),
        Err(unusable) => Err(failing(format!("{unusable}; docs/agents.md says what it must print"))),
    }
}

async fn test_alert(config: &Config, kind: RouteKind, wiring: &dyn Wiring) -> Result<&'static str, Health> {
    let (at, time) = (wiring.clock().now(), wiring.clock().local().time());
    let id = format!("test-{}", at.as_millisecond());
    let mut outline = Outline {
        id,
        at,
        notice: Notice::Test,
        person: None,
        turn: None,
        task: None,
        topic: None,
        line: String::new(),
    };
    outline.line = wording::alerts::line(config.language, &outline);
    let private_text = config.identity.sign(&format!("[{}] {}", outline.id, outline.line), time).text().to_owned();
    let push = Push { outline, private_text, interrupted: false, card: Default::default() };
    let pushed = wiring::push(config, kind, wiring, &push).await;
    pushed.map(|()| "a test was pushed; see that it arrived").map_err(|fault| match kind {
        RouteKind::Desktop => Health::failing(fault),
        _ => Health::failing(format!("{fault}; check alerts.{kind}")),
    })
}
