//! Telling a command from a near miss, and both from a note.

use std::cmp::Reverse;
use std::sync::LazyLock;

use jiff::{Timestamp, ZonedDateTime};

use super::code::{leading_code, leading_word, may_be_a_code, several_codes};
use super::command::{Decision, PhoneCommand, Usage};
use super::people::{Roster, addressee, resembles_someone, starting};
use super::teaching;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::text::{is_emoji, is_invisible};
use crate::domain::typed::{after, after_word, bare, ending, free_text, is_separator, plain};
use crate::domain::when;

/// What a message is read against.
pub struct Known<'a> {
    pub people: &'a Roster<'a>,
    /// The codes that the owner may have been shown.
    pub codes: &'a [String],
    pub typed_at: &'a ZonedDateTime,
}

#[derive(Clone, Copy)]
enum Verb {
    Ok,
    No,
    Edit,
    Redo,
    Done,
    Answer,
    Pause,
    Resume,
    Status,
    Questions,
    Drafts,
    Help,
    Digest,
    Tell,
    Remind,
    Remember,
    Instruct,
    Learn,
    Away,
    Back,
}

const VERBS: [(Verb, &str); 20] = [
    (Verb::Ok, "ok okay yes approve 好 好的 行 可以 同意 批准 通过 确认 发 发送"),
    (Verb::No, "no reject 不 不要 不行 不好 不用 不发 别发 不同意 否 拒绝 取消"),
    (Verb::Edit, "edit 改 改成 改为 修改 编辑"),
    (Verb::Redo, "redo rewrite 重写 重寫 重来 重做 重拟 重新写 再写"),
    (Verb::Done, "done dismiss 完成 已完成 办完 搞定 已处理 忽略"),
    (Verb::Answer, "answer reply 回复 回答 答复"),
    (Verb::Pause, "pause 暂停 暫停"),
    (Verb::Resume, "resume unpause 恢复 恢復 继续 繼續 取消暂停"),
    (Verb::Status, "status 状态 狀態"),
    (Verb::Questions, "questions 问题 問題 待办 待回复"),
    (Verb::Drafts, "drafts 草稿"),
    (Verb::Help, "help 帮助 幫助"),
    (Verb::Digest, "digest 汇总 匯總 摘要"),
    (Verb::Tell, "tell 告诉 告訴 转告 发给"),
    (Verb::Remind, "remind 提醒 跟进"),
    (Verb::Remember, "remember 记住 記住 记下 記下 记一下 备忘"),
    (Verb::Instruct, "instruct instruction instructions teach 要求 长期要求"),
    (Verb::Learn, "learn accept 采纳 採納"),
    (Verb::Away, "away 离开 離開 外出 不在 忙"),
    (Verb::Back, "back 回来 回來 回来了 我回来了"),
];

/// Other words for the same, and what a pinyin keyboard offers in their place.
const LOOK_ALIKES: [(Verb, &str); 2] = [
    (Verb::Pause, "stop halt mute zanting 停 停止 停下 暂定 暂听 暂亭 暂挺 赞停 站停 展厅"),
    (Verb::Resume, "continue huifu 回复 灰复"),
];

/// Words that add nothing to a command.
const FILLERS: &str = r"(?:(?:please|pls|plz|thanks|thx|now|all|everything|everyone|it|for|until|till|just|a bit|a while|a moment|a sec|the agent|agent|bot|replies|replying|today|tonight)(?-u:\b)|请|先|帮我|麻烦|给我|查看|看看|全部|所有人?|一下+|一?会儿?|一阵子?|片刻|自动|回复|助手|谢谢|[下吧啊呀哈哦啦了呗])";

/// A slip of the thumb is shorter than this before its code.
const LONGEST_UNKNOWN_VERB: usize = 8;
/// No command is longer, but for its free text.
const LONGEST_COMMAND: usize = 80;

fn is_done(words: &str) -> bool {
    let word = crate::domain::text::letters(words).to_lowercase();
    VERBS.iter().any(|(verb, words)| matches!(verb, Verb::Done) && words.split(' ').any(|known| known == word))
}

/// `None` for a note.
pub fn parse(text: &str, known: &Known) -> Option<PhoneCommand> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c) && c != '\u{FE0F}');
    if let Some(rest) = after(text, "/") {
        let is_a_path = rest.split_whitespace().next().is_some_and(|word| word.contains('/'));
        let unknown = || Some(PhoneCommand::NearMiss(Usage::All)).filter(|_| !is_a_path);
        return read(rest.trim_start(), true, known).or_else(unknown);
    }
    if plain(text) == "?" {
        return Some(PhoneCommand::Help);
    }
    read(text, false, known).or_else(|| near_miss(text, known).map(PhoneCommand::NearMiss))
}

/// The verbs with which `text` starts, the longest first, each with what follows it.
fn verbs_in<'a>(text: &'a str, table: &[(Verb, &str)]) -> Vec<(Verb, &'a str)> {
    let words = table.iter().flat_map(|(verb, words)| words.split(' ').map(move |word| (*verb, word)));
    let rest = |verb: Verb, word| if verb.usage() == Usage::Codes { after(text, word) } else { after_word(text, word) };
    let mut found: Vec<_> = words.filter_map(|(verb, word)| Some((verb, rest(verb, word)?))).collect();
    found.sort_by_key(|(_, rest)| Reverse(text.len() - rest.len()));
    found
}

fn read(text: &str, has_slash: bool, known: &Known) -> Option<PhoneCommand> {
    let verbs = verbs_in(text, &VERBS);
    (verbs.iter().find_map(|(verb, rest)| verb.read(rest, has_slash, known)))
        .or_else(|| leading_code(text, known.codes).and_then(|_| Verb::Answer.read(text, has_slash, known)))
        .or_else(|| verbs.first().filter(|_| has_slash).map(|(verb, _)| PhoneCommand::NearMiss(verb.usage())))
}

impl Verb {
    fn usage(self) -> Usage {
        match self {
            Self::Ok | Self::No | Self::Edit | Self::Redo | Self::Done | Self::Answer => Usage::Codes,
            Self::Pause | Self::Resume => Usage::Pause,
            Self::Status | Self::Questions | Self::Drafts | Self::Digest => Usage::Looking,
            Self::Help => Usage::All,
            Self::Tell => Usage::Tell,
            Self::Remind => Usage::Remind,
            Self::Remember => Usage::Remember,
            Self::Instruct | Self::Learn => Usage::Teach,
            Self::Away | Self::Back => Usage::Away,
        }
    }

    fn read(self, rest: &str, has_slash: bool, known: &Known) -> Option<PhoneCommand> {
        let (rest, miss) = (free_text(rest), PhoneCommand::NearMiss(self.usage()));
        let alone = |command| Some(command).filter(|_| rest.is_empty());
        let command = match self {
            Self::Ok | Self::No | Self::Edit | Self::Redo | Self::Done | Self::Answer => {
                return self.decide(rest, known);
            }
            Self::Tell | Self::Remind | Self::Remember | Self::Away | Self::Back if !has_slash => {
                return alone(miss).filter(|_| self.usage() == Usage::Away);
            }
            Self::Pause | Self::Resume => self.switch(rest, known),
            Self::Status => alone(PhoneCommand::Status),
            Self::Questions => alone(PhoneCommand::Questions),
            Self::Drafts => alone(PhoneCommand::Drafts),
            Self::Help => alone(PhoneCommand::Help),
            Self::Digest => alone(PhoneCommand::Digest { since: None }).or_else(|| {
                when::whole_start(&bare(rest), known.typed_at).map(|since| PhoneCommand::Digest { since: Some(since) })
            }),
            Self::Tell => tell(rest, known),
            Self::Instruct | Self::Learn if !has_slash => return None,
            Self::Instruct => teaching::instruct(rest, known.people),
            Self::Learn => teaching::learn(rest),
            Self::Remind => alone(PhoneCommand::FollowUps).or_else(|| remind(rest, known)),
            Self::Remember => super::remember::remember(rest, known.people),
            Self::Away => Some(PhoneCommand::Away(rest.to_owned())),
            Self::Back => alone(PhoneCommand::Back),
        };
        command.or_else(|| self.is_nearly_followed_by(rest, known).then_some(miss))
    }

    fn decide(self, text: &str, known: &Known) -> Option<PhoneCommand> {
        let lone_word = || {
            Some(leading_word(text)).filter(|(word, rest)| may_be_a_code(word, known.codes) && bare(rest).is_empty())
        };
        let (code, rest) = leading_code(text, known.codes).or_else(lone_word)?;
        if let (Self::Ok | Self::No, Some(codes)) = (self, several_codes(text, known.codes)) {
            let decision = if matches!(self, Self::Ok) { Decision::Ok } else { Decision::No(String::new()) };
            return Some(PhoneCommand::DecideSeveral { codes, decision });
        }
        let words = free_text(rest).to_owned();
        let decision = match (self, words.is_empty()) {
            (Self::Ok, true) => Decision::Ok,
            (Self::Done, true) => Decision::Done,
            (Self::No, _) => Decision::No(words),
            (Self::Redo, _) => Decision::Redo(words),
            (Self::Edit, false) => Decision::Edit(words),
            // It may be `done CODE` the other way round, which is not for the person to read.
            (Self::Answer, _) if is_done(&words) => return Some(PhoneCommand::NearMiss(Usage::Codes)),
            (Self::Answer, false) => Decision::Answer(words),
            _ => return Some(PhoneCommand::NearMiss(Usage::Codes)),
        };
        Some(PhoneCommand::Decide { code, decision })
    }

    /// `pause` or `resume`, with a person, an end, both or neither.
    fn switch(self, rest: &str, known: &Known) -> Option<PhoneCommand> {
        let command = |person: Option<&str>, end: &str| {
            let (person, end) = (person.map(str::to_owned), bare(end));
            match self {
                Self::Resume => end.is_empty().then_some(PhoneCommand::Resume(person)),
                _ if end.is_empty() => Some(PhoneCommand::Pause { person, until: None }),
                _ => when::whole_end(&end, known.typed_at).map(|end| PhoneCommand::Pause { person, until: Some(end) }),
            }
        };
        let mut readings = starting(rest, known.people);
        readings.retain(|(id, end)| command(Some(id), end).is_some());
        match readings[..] {
            [] => command(None, rest),
            [(id, end)] => command(Some(id), end),
            _ => Some(PhoneCommand::UnclearName(readings.iter().map(|(id, _)| (*id).to_owned()).collect())),
        }
    }

    /// "pause Netflix" is a note, while "pause 1 hour pls" was meant for us.
    fn is_nearly_followed_by(self, rest: &str, known: &Known) -> bool {
        if rest.chars().count() > LONGEST_COMMAND {
            return false;
        }
        let rest = without_fillers(rest);
        let first_word = rest.split(is_separator).next().unwrap_or_default();
        let names_someone = || {
            let name = first_word.split(|c| when::is_numeral(c) || c == '到').next().unwrap_or_default();
            !starting(&rest, known.people).is_empty()
                || [first_word, name].iter().any(|word| resembles_someone(word, known.people))
        };
        let has_a_time = || {
            rest.starts_with(|c: char| c.is_ascii_digit() || "-几到至".contains(c))
                || when::starts(&rest, known.typed_at)
        };
        match self {
            _ if rest.is_empty() => true,
            Self::Pause => names_someone() || has_a_time(),
            Self::Resume => names_someone() || when::starts(&rest, known.typed_at),
            Self::Digest => has_a_time(),
            _ => false,
        }
    }
}

fn without_fillers(text: &str) -> String {
    static LEADING: LazyLock<Pattern> = LazyLock::new(|| pattern(&format!(r"^(?:{FILLERS}[\s,]*)+")));
    let visible = bare(&text.replace(|c| is_emoji(c) || is_invisible(c), ""));
    bare(&LEADING.replace(&visible, ""))
}

fn tell(text: &str, known: &Known) -> Option<PhoneCommand> {
    match addressee(text, known.people) {
        _ if text.is_empty() => None,
        Ok((_, rest)) if free_text(rest).is_empty() => None,
        Ok((person, rest)) => Some(PhoneCommand::Tell { person: person.to_owned(), text: free_text(rest).to_owned() }),
        Err(people) => Some(PhoneCommand::UnclearName(people)),
    }
}

fn remind(text: &str, known: &Known) -> Option<PhoneCommand> {
    let number = ["cancel", "取消"].iter().find_map(|word| bare(after_word(text, word)?).parse().ok());
    if let Some(follow_up) = number {
        return Some(PhoneCommand::CancelFollowUp(follow_up));
    }
    let timed = |rest: &str| -> Option<(Timestamp, String)> {
        let (rest, plain) = (free_text(rest), plain(free_text(rest)));
        let (at, about) = when::leading_time(&plain, known.typed_at)?;
        Some((at, free_text(ending(rest, about)).to_owned()))
    };
    // The time shows where the name ends.
    let named = starting(text, known.people);
    let readings: Vec<_> = named.iter().filter_map(|(id, rest)| Some(((*id).to_owned(), timed(rest)?))).collect();
    match &readings[..] {
        [] if !named.is_empty() => None,
        [(_, (_, about))] if about.is_empty() => None,
        [(person, (at, about))] => Some(PhoneCommand::Remind { person: person.clone(), at: *at, about: about.clone() }),
        _ => Some(PhoneCommand::UnclearName(readings.into_iter().map(|(id, _)| id).collect())),
    }
}

/// For a message that starts with no verb of ours.
fn near_miss(text: &str, known: &Known) -> Option<Usage> {
    let plain = plain(text);
    let has_code_at = |(at, _)| {
        let rest = plain.get(at..).unwrap_or_default();
        known.codes.iter().any(|code| after(rest, code).is_some())
    };
    if plain.char_indices().take(LONGEST_UNKNOWN_VERB + 1).any(has_code_at) {
        return Some(Usage::Codes);
    }
    // The slash key of a Chinese keyboard types 、.
    if let Some(rest) = plain.strip_prefix(['、', '\\']) {
        return verbs_in(rest, &VERBS).first().map(|(verb, _)| verb.usage());
    }
    if plain.chars().count() > LONGEST_COMMAND {
        return None;
    }
    let fits = |(verb, rest): &(Verb, &str)| {
        let is_switch_or_look = matches!(verb.usage(), Usage::Pause | Usage::Looking | Usage::All);
        is_switch_or_look
            && (without_fillers(rest).is_empty()
                || verb.read(rest, false, known).is_some_and(|command| command.is_understood()))
    };
    let (polite, rest) = (without_fillers(text), plain.trim_start_matches(|c: char| c.is_ascii_alphabetic()));
    let word = plain.strip_suffix(rest).unwrap_or_default();
    let is_a_slip = |verb: &str| verb.is_ascii() && word.len() >= 4 && strsim::damerau_levenshtein(word, verb) <= 1;
    let mistyped = VERBS.iter().filter(|(_, words)| words.split(' ').any(is_a_slip)).map(|(verb, _)| (*verb, rest));
    let meant = [verbs_in(&polite, &VERBS), verbs_in(&polite, &LOOK_ALIKES), verbs_in(&plain, &LOOK_ALIKES)];
    meant.into_iter().flatten().chain(mistyped).find(fits).map(|(verb, _)| verb.usage())
}
