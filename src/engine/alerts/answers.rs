//! The answer to a command from the phone, with the names, text and codes that its stored form lacks.

use anyhow::Result;

use crate::domain::ids::TurnId;
use crate::domain::phone::{Brief, Pending, PhoneAnswer, Teaching};
use crate::domain::question::Question;
use crate::domain::turn::Turn;
use crate::engine::scope::Scope;
use crate::views::drafts::{HeldDraft, code_of_draft, drafts};
use crate::views::history::one_line;
use crate::views::questions::QuestionLine;
use crate::views::teaching;
use crate::wording::phone::{DraftEntry, MOST_ENTRIES, QuestionEntry, Voice};
use crate::wording::{knowledge, story};

pub fn story(scope: &Scope, answer: &PhoneAnswer) -> Result<String> {
    let Scope { store, config, local, .. } = scope;
    let voice = Voice { language: config.language, now: Some(local), parties: &config.parties };
    match answer {
        PhoneAnswer::Status(brief) => status(scope, voice, brief),
        PhoneAnswer::Questions => {
            let open = store.open_questions()?;
            let entries = open.iter().take(MOST_ENTRIES).map(|open| question(scope, voice, open.clone()));
            Ok(voice.questions(open.len(), entries.collect::<Result<_>>()?))
        }
        PhoneAnswer::Drafts => {
            let all = drafts(store)?;
            let entries = all.iter().take(MOST_ENTRIES).map(|held| draft(scope, voice, &store.turn(held.turn)?));
            Ok(voice.drafts(all.len(), entries.collect::<Result<_>>()?))
        }
        PhoneAnswer::FollowUps => Ok(voice.follow_ups(&store.pending_follow_ups()?)),
        PhoneAnswer::Teaching(Teaching::Instructions) => {
            let mut all = teaching::instructions(store, config)?;
            // Only those that were added can be removed from here, and the latest are the likeliest.
            let latest = all.split_off(all.len().saturating_sub(MOST_ENTRIES));
            Ok(voice.instructions(all.len() + latest.len(), &latest))
        }
        PhoneAnswer::Teaching(Teaching::Remarks) => {
            let remarks = teaching::remarks(store, config, None, MOST_ENTRIES)?;
            Ok(voice.remarks(remarks.iter().map(|said| voice.remark(&said.id, &said.person, &said.reason)).collect()))
        }
        PhoneAnswer::Teaching(Teaching::Added { id: id @ Some(_), .. }) => {
            let text = store.instructions()?.into_iter().find(|added| added.id == *id).map(|added| added.text);
            Ok(voice.quoting(voice.answer(answer), text.as_slice()))
        }
        PhoneAnswer::Remembered { source, .. } => {
            let text = config.knowledge.notes.as_ref().and_then(|notes| notes.text_of(source));
            Ok(voice.quoting(voice.answer(answer), text.as_slice()))
        }
        PhoneAnswer::UnknownAudience(name) => {
            Ok(format!("{}\n{}", knowledge::unknown_audience(config.language, name), voice.answer(answer)))
        }
        PhoneAnswer::Rejected(turn) | PhoneAnswer::Redoing(turn) => {
            let said = store.correction_of(*turn, None)?.filter(|said| said.reason().is_some());
            let offer = said.map(|said| voice.offer_to_learn(&said.id.to_string(), &said.party));
            Ok([voice.answer(answer)].into_iter().chain(offer).collect::<Vec<_>>().join("\n"))
        }
        PhoneAnswer::WroteAgain(turn) | PhoneAnswer::Rewritten(turn) => {
            let turn = store.turn(*turn)?;
            let newer = turn.has_a_draft_to_decide().then(|| draft(scope, voice, &turn)).transpose()?;
            Ok([voice.answer(answer)].into_iter().chain(newer).collect::<Vec<_>>().join("\n"))
        }
        _ => Ok(voice.answer(answer)),
    }
}

fn status(scope: &Scope, voice: Voice, brief: &Brief) -> Result<String> {
    let entry = |pending: &Pending| match pending {
        Pending::Question(id) => question(scope, voice, scope.store.question(*id)?),
        Pending::Turn { turn, .. } => waiting_turn(scope, voice, *turn, voice.pending(pending)),
        Pending::Task { task, .. } => {
            let code = scope.store.latest_code_of_task(*task)?;
            let task = scope.store.task(*task)?;
            let code = code.filter(|code| task.awaits_approval_of(code.version));
            let Some(code) = code else { return Ok(voice.pending(pending)) };
            let around = story::around_task(voice.language, &task, &[], &scope.store.task_events(task.id)?);
            Ok(voice.task(&task, &around, &code.code))
        }
        Pending::Chat { .. } => Ok(voice.pending(pending)),
    };
    let entries = brief.pending.iter().take(MOST_ENTRIES).map(entry).collect::<Result<_>>()?;
    Ok(voice.status(brief, &scope.store.away()?.map(|away| away.text).unwrap_or_default(), entries))
}

fn waiting_turn(scope: &Scope, voice: Voice, id: TurnId, heading: String) -> Result<String> {
    let turn = scope.store.turn(id)?;
    if turn.has_a_draft_to_decide() {
        return draft(scope, voice, &turn);
    }
    Ok(voice.quoting(heading, &scope.store.messages_of(id)?.iter().map(one_line).collect::<Vec<_>>()))
}

fn question(scope: &Scope, voice: Voice, question: Question) -> Result<String> {
    let QuestionLine { code, person, urgent, at, question, messages, .. } =
        &QuestionLine::of(scope.store, voice.language, question)?;
    let age = scope.now().duration_since(*at);
    Ok(voice.question(&QuestionEntry { code, person, urgent: *urgent, age, question, messages }))
}

fn draft(scope: &Scope, voice: Voice, turn: &Turn) -> Result<String> {
    let HeldDraft { id, person, messages, draft, hold, blocked, .. } = &HeldDraft::of(scope.store, turn)?;
    let code = code_of_draft(scope.store, turn)?;
    let (code, is_blocked) = (code.as_deref(), blocked.is_some());
    Ok(voice.draft(&DraftEntry { id, code, person, messages, draft, why: hold, is_blocked }))
}
