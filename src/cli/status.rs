//! `status`: health, and what waits for the owner.

use anyhow::Result;

use super::describe;
use super::invocation::{Ending, Invocation};
use super::output::local;
use crate::domain::language::{Language, say};
use crate::store::{ChannelStatus, RouteStatus};
use crate::views::alerts::AlertLine;
use crate::views::status::{Status, TroubledChat};
use crate::wording::alerts::{self, store_fault};
use crate::wording::catalogue::translate;
use crate::wording::story;
use crate::wording::words::{self, Word};

#[derive(serde::Serialize)]
struct Waiting<'a> {
    unfinished: bool,
    waiting_for_config: &'a str,
}

/// Why a running daemon cannot use its config, if it has none.
fn config_awaited(invocation: &Invocation) -> Result<Option<String>> {
    let Some(data_dir) = crate::config::data_dir_in(&invocation.config_file()?) else { return Ok(None) };
    Ok(crate::control::greet(&data_dir)?.and_then(|hello| hello.waiting))
}

pub fn run(invocation: &Invocation) -> Result<Ending> {
    let language = invocation.language();
    if let Some(why) = config_awaited(invocation)? {
        let waiting = Waiting { unfinished: true, waiting_for_config: &why };
        invocation.out.item(&waiting, || {
            say!(
                language,
                "The daemon waits, and starts once the config is mended.\n{why}",
                "后台服务在等待，配置改好后就会启动。\n{why}",
                why = translate(language, &why)
            )
        })?;
        return Ok(Ending::Unfinished);
    }
    let (config, store) = invocation.config_and_store()?;
    let mut status = Status::read(&store, &config)?.seen_at(jiff::Timestamp::now());
    status.take_fault(crate::control::greet(&config.data_dir)?.and_then(|hello| hello.storage));
    invocation.out.text(&if crate::control::is_running(&config) {
        say!(language, "The daemon is running.", "后台服务正在运行。")
    } else {
        say!(
            language,
            "The daemon is not running; this is how it left things.",
            "后台服务没有运行；以下是它停止时的情况。"
        )
    })?;
    print(invocation, &status)?;
    Ok(Ending::unfinished_if(status.unfinished))
}

pub fn print(invocation: &Invocation, status: &Status) -> Result<()> {
    let language = invocation.language();
    invocation.out.item(status, || {
        let paused = if status.paused { say!(language, ", paused", "，已暂停") } else { String::new() };
        let mode = status.mode.said_in(language);
        let mut lines = vec![say!(language, "mode: {mode}{paused}", "模式：{mode}{paused}")];
        lines.extend(status.storage.map(|fault| {
            let (fault, detail) = (fault.said_in(language), translate(language, store_fault(fault)));
            say!(language, "storage: {fault}\n  {detail}", "存储：{fault}\n  {detail}")
        }));
        lines.extend(status.paused_people.iter().map(|person| say!(language, "paused: {person}", "已暂停：{person}")));
        lines.extend(super::pause::ends(language, status));
        lines.extend(status.channels.iter().map(|status| channel(language, status)));
        let owed = status.questions;
        lines.extend((owed > 0).then(|| {
            say!(
                language,
                "open questions: {owed}; see `understudy questions`",
                "待答复：{owed} 项；见 `understudy questions`"
            )
        }));
        lines.extend(status.turns.iter().map(|turn| describe::turn(language, turn)));
        lines.extend(status.troubled_chats.iter().map(|chat| troubled_chat(language, chat)));
        lines.extend(status.proposals.iter().map(|proposal| {
            let (id, person, to) = (proposal.id, &proposal.person, proposal.to.said_in(language));
            say!(
                language,
                "proposal {id}: {person} as {to}; see `understudy proposals`",
                "建议 {id}：把 {person} 改为{to}；见 `understudy proposals`"
            )
        }));
        lines.extend(status.tasks.iter().map(|task| describe::task(language, task)));
        let troubled_routes = status.routes.iter().filter(|route| route.waiting > 0 || route.fault.is_some());
        lines.extend(troubled_routes.map(|status| route(language, status)));
        lines.extend(status.alerts.iter().map(|line| alert(language, line)));
        lines.join("\n")
    })
}

fn channel(language: Language, ChannelStatus { name, health, last_trigger, last_scan, .. }: &ChannelStatus) -> String {
    let [knock, sweep] =
        [last_trigger, last_scan].map(|time| time.map_or_else(|| say!(language, "never", "从未"), local));
    let (name, condition) = (words::channel(language, name), health.condition.said_in(language));
    let line = say!(
        language,
        "{name}: {condition} (last knock {knock}, last sweep {sweep})",
        "{name}：{condition}（上次通知 {knock}，上次查看 {sweep}）"
    );
    if health.detail.is_empty() { line } else { format!("{line}\n  {}", translate(language, &health.detail)) }
}

fn troubled_chat(language: Language, TroubledChat { person, channel, problem, detail }: &TroubledChat) -> String {
    let (who, problem) = (story::who(language, person, channel), problem.said_in(language));
    say!(
        language,
        "{who}: {problem}: {detail}\n  once it is the right chat: understudy resolve --reanchor {person}",
        "{who}：{problem}：{detail}\n  确认聊天没错后运行 `understudy resolve --reanchor {person}`",
        detail = translate(language, detail)
    )
}

fn route(language: Language, RouteStatus { route, waiting, fault }: &RouteStatus) -> String {
    let fault = fault.as_ref().map(|fault| translate(language, fault));
    let fault = fault.map(|fault| say!(language, "; last try: {fault}", "；上次尝试：{fault}")).unwrap_or_default();
    say!(
        language,
        "alerts by {route}: {waiting} not yet pushed{fault}",
        "提醒方式 {route}：还有 {waiting} 条没有推送{fault}"
    )
}

fn alert(language: Language, alert: &AlertLine) -> String {
    let turn = alert.turn.map(|turn| say!(language, "turn {turn}", "对话 {turn}"));
    let subject = alert.person.clone().into_iter().chain(turn).collect::<Vec<_>>().join(", ");
    let (at, detail) = (local(alert.at), alerts::cause(language, &alert.cause));
    let notice = match language {
        Language::English => alert.notice.to_string(),
        Language::Chinese => alerts::headline(language, alert.notice),
    };
    let subject = if subject.is_empty() { subject } else { format!(" [{subject}]") };
    say!(language, "alert {at} {notice}{subject}: {detail}", "提醒 {at} {notice}{subject}：{detail}")
}
