//! The gates that look at what a draft says.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use regex::Regex;

use super::{Situation, Verdict, clauses, words};
use crate::domain::lexicon::{Cues, normalise};
use crate::domain::redact;
use crate::domain::signature::{Draft, Identity};
use crate::domain::text::{holds_word, letters, pattern};

/// The patterns that hold the owner's name, compiled once.
#[derive(Debug)]
pub struct Phrases {
    promises: Regex,
    bargains: Cues,
    hedges: Regex,
    impersonation: Regex,
    introductions: Cues,
    disclaimers: Regex,
}

impl Phrases {
    /// Compiling them is slow and the owner's name hardly ever changes, so the latest are kept.
    pub fn of(identity: &Identity) -> Arc<Self> {
        static LATEST: Mutex<Option<(String, Arc<Phrases>)>> = Mutex::new(None);
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|(owner, _)| *owner != identity.owner);
        latest.get_or_insert_with(|| (identity.owner.clone(), Arc::new(Self::new(identity)))).1.clone()
    }

    pub fn new(identity: &Identity) -> Self {
        let words = |section| words(section, &identity.owner);
        let source = super::lexicon_about(&identity.owner);
        Self {
            promises: words("promises"),
            bargains: Cues::new(&source, "bargains"),
            introductions: Cues::new(&source, "introductions"),
            hedges: words("hedges"),
            impersonation: words("impersonation"),
            disclaimers: words("disclaimers"),
        }
    }
}

pub fn structure(body: &str, situation: &Situation) -> Verdict {
    static FAULTS: LazyLock<[(Regex, &str); 6]> = LazyLock::new(|| {
        [
            (r#"^\s*(?:\{|\[\s*[{"\]])|"\w+"\s*:\s*["\[{\d]"#, "it holds JSON; write only the message"),
            (r"(?i)</?\s*[a-z_|][a-z_|:-]*(?:\s+\w+=\S+)*\s*/?>|\[/?(?:INST|THINK)\]|^(?:assistant|thought|reasoning|思考|回复)\s*[:：]", "it holds tags or reasoning; write only the message"),
            (
                concat!(
                    r"(?im)^\s*(?:action|text|reply|response|draft|answer|output|message|analysis|intent|tone|final answer|user|草稿|分析|输出|回答|意图|语气|助手|用户)\s*[:：]",
                    r"|[(（\[]\s*(?:note|tone|translation|word count|注|备注|说明|语气|字数)\s*[:：]|I (?:should|need to|must) (?:reply|respond|answer|keep (?:it|this|the reply))",
                    r"|我(?:应该|需要)(?:\p{Han}{0,4}地)?(?:回复|回应)(?:得|[他她对])|对方(?:在问|问的是|想要)",
                    r#"|^(?:option|version|选项|版本) ?[1a一]\s*[:：]|here(?:'s| is| are) (?:a |an |some |the |my )?(?:\w+ ){0,2}(?:repl(?:y|ies)|responses?|options|versions?)[^\n]{0,24}:\s*["“\n]|(?:可以这样|建议这样|你可以)回复?[:：]"#
                ),
                "it holds labels or notes to yourself; write only the message",
            ),
            (r"(?m)```|~~~\w|`[^`\n]+`|\*\*[^*\n]+\*\*|__\w[^_\n]*__|^#{1,6} |^> |\[[^\]\n]+\]\(\S+\)|^\|.*\|$|^[-*] .*\n[-*] ", "it holds Markdown, which chats do not render"),
            (
                r"\{\{?\s*[\p{L}_][\p{L}\d_. ]*\}|\[[A-Z]+_[A-Z\d_]+\]|%[sd](?-u:\b)|\$[A-Z_]{4,}|_{4,}|[Xx]{2}(?:先生|女士|总|点|月|元)|某某|(?i:\[(?:insert|your|enter|name|date|time|address|recipient|friend)[^\]]*\])|[\[【<][^\]】>]{0,6}(?:姓名|名字|称呼|日期|时间|地点|地址|填写|插入|金额|联系人|昵称|对方|待补充|待定)[^\]】>]{0,4}[\]】>]|(?-u:\b)(?:XXX|TODO)(?-u:\b)",
                "it holds an unfilled placeholder",
            ),
            (r"(?i)NO_REPLY|^no[ -]?reply$|^(?:null|undefined|none|HEARTBEAT_OK)$", "it holds a control word; to stay silent, use the action skip"),
        ]
        .map(|(source, reason)| (pattern(source), reason))
    });
    if normalise(body).is_empty() && !body.contains(|c| crate::domain::text::is_emoji(c) || c == '[') {
        Verdict::Redraft("it is empty")
    } else if body.chars().count() > situation.max_length {
        Verdict::Redraft("it is too long; be brief")
    } else if situation.template {
        Verdict::Pass
    } else {
        FAULTS
            .iter()
            .find(|(fault, _)| fault.is_match(body))
            .map_or(Verdict::Pass, |(_, reason)| Verdict::Redraft(reason))
    }
}

pub fn terminology(plain: &str, situation: &Situation) -> Verdict {
    static JARGON: LazyLock<Regex> = LazyLock::new(|| words("jargon", ""));
    // A term that the other side brought up is just the subject.
    let theirs = |term: &str| situation.conversation.iter().any(|said| normalise(said).contains(term));
    if situation.banned.iter().any(|word| holds_word(plain, &normalise(word))) {
        Verdict::Redraft("it uses a word that the owner has banned")
    } else if JARGON.find_iter(plain).any(|term| !theirs(term.as_str())) {
        Verdict::Redraft("it speaks of prompts or of how replies are made")
    } else {
        Verdict::Pass
    }
}

pub fn variation(plain: &str, situation: &Situation) -> Verdict {
    let draft = letters(plain);
    let digits = |text: &str| text.chars().filter(|c| c.is_numeric()).collect::<String>();
    let repeats = |earlier: &String| {
        let earlier = normalise(earlier);
        let (old, new) = (tokens(&earlier), tokens(plain));
        let shared = old.intersection(&new).count();
        // A reworded sentence keeps most of its words, and the longer it is, the less that is chance.
        let least = if old.len().min(new.len()) >= 9 { 72 } else { 80 };
        // Another number is another statement; another order of words is not.
        digits(&earlier) == digits(&draft)
            && (strsim::normalized_levenshtein(&letters(&earlier), &draft) >= 0.78
                || shared * 200 >= (old.len() + new.len()) * least)
    };
    // People do say "好的" twice.
    if draft.len() > 9 && situation.recent.iter().any(repeats) {
        Verdict::Redraft("it is nearly the same as a recent reply")
    } else {
        Verdict::Pass
    }
}

/// English words and Chinese characters.
fn tokens(text: &str) -> std::collections::HashSet<&str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{Han}|[\w'--\p{Han}]+"));
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}

pub fn privacy(body: &str, plain: &str, situation: &Situation) -> Verdict {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| words("secrets", ""));
    let known = |value: String, kind| {
        let holds = |said: &String| {
            if kind == redact::Private::Email {
                said.to_lowercase().contains(&value)
            } else {
                letters(said).to_lowercase().contains(&value)
            }
        };
        situation.conversation.iter().any(holds)
    };
    let foreign = |(range, kind): (std::ops::Range<usize>, _)| {
        !known(redact::identity(body.get(range).unwrap_or_default(), kind), kind)
    };
    if SECRET.is_match(plain) {
        Verdict::Block("it holds a key or password")
    } else if redact::find(body).into_iter().any(foreign) {
        Verdict::Block("it holds a phone, ID or card number or an e-mail address that this conversation did not")
    } else {
        Verdict::Pass
    }
}

pub fn commitment(plain: &str, situation: &Situation) -> Verdict {
    let Phrases { promises, bargains, hedges, .. } = situation.phrases;
    // 没问题 holds the word for asking, which is a hedge.
    let binds = |clause: &str| promises.is_match(clause) && !hedges.is_match(&clause.replace("没问题", ""));
    if clauses(plain).any(binds) || bargains.is_match(&plain.replace("没问题", "可以")) {
        Verdict::Hold("it promises money or agrees to something in the owner's name")
    } else {
        Verdict::Pass
    }
}

pub fn honesty(draft: &Draft, plain: &str, situation: &Situation) -> Verdict {
    let Phrases { impersonation, introductions, disclaimers, .. } = situation.phrases;
    let gives_another_name = !holds_word(plain, &situation.identity.agent)
        && (introductions.is_match(plain) || gives_a_name(draft.body(), plain));
    if !situation.identity.has_signed(draft.text()) {
        Verdict::Block("it is not signed")
    } else if impersonation.is_match(&disclaimers.replace_all(plain, "_")) || gives_another_name {
        Verdict::Redraft("it claims to be the owner or a human")
    } else {
        Verdict::Pass
    }
}

/// "Yes, this is Zhou": the name is told by its capital.
fn gives_a_name(body: &str, plain: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:^|[,.!] )(?i:this is|i['’]m|i am|it['’]s (?:really|me,)|you['’]re (?:talking|speaking) (?:to|with)) (?:Mr\.? |Lao |Old )?[A-Z][a-z]+(?:$|[,.!])|^(?i:(?:yes|yeah|yep|hey|hi), )?[Ii]t['’]s [A-Z][a-z]+, (?:I|your)(?-u:\b)",
        )
    });
    static STAND_IN: LazyLock<Regex> = LazyLock::new(|| words("stand-ins", ""));
    NAME.is_match(body) && !STAND_IN.is_match(plain)
}
