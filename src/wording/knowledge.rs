//! Sentences about notes and calendars.

use super::catalogue::translate;
use super::words::Word;
use crate::domain::knowledge::Fault;
use crate::domain::knowledge::audience::{Audience, Name};
use crate::domain::language::{Language, say};
use crate::domain::policy::Relationship;

pub fn fault(language: Language, fault: &Fault) -> String {
    let told = |why: &str| translate(language, why);
    match fault {
        Fault::Folder { why } => {
            say!(language, "the folder of notes is not used: {why}", "笔记文件夹没有用上：{why}", why = told(why))
        }
        Fault::Note { source, why } => {
            say!(language, "the note `{source}` is hidden: {why}", "笔记 `{source}` 已隐藏：{why}", why = told(why))
        }
        Fault::More { count } => say!(language, "{count} more are not in use", "另有 {count} 项没有用上"),
        Fault::Calendar { number, why } => say!(
            language,
            "the agent cannot tell when you are free, because of calendar {number}: {why}",
            "第 {number} 个日历有问题，助手无法判断你何时有空：{why}",
            why = told(why)
        ),
    }
}

/// `people` are the ids of all who see it today.
pub fn remembered(
    language: Language,
    audience: &Audience,
    people: &[String],
    source: &str,
    name: impl Fn(&str) -> String,
) -> String {
    let list = |names: Vec<String>| names.join(&say!(language, ", ", "、"));
    let named = audience.0.iter().map(|one| match one {
        Name::Everyone => say!(language, "everyone, strangers and groups too", "所有人，包括陌生人和群聊"),
        Name::Nobody => say!(language, "nobody", "没有人"),
        Name::Those(relationship) => those(language, *relationship),
        Name::Id(id) => Some(name(id)).filter(|name| name != id).map_or(id.clone(), |name| format!("{name} ({id})")),
    });
    let (who, has_kinds) = (list(named.collect()), audience.0.iter().any(|one| matches!(one, Name::Those(_))));
    let today = match list(people.iter().map(|id| name(id)).collect()) {
        _ if !has_kinds || audience.0.contains(&Name::Everyone) => String::new(),
        names if names.is_empty() => say!(language, " At present that is nobody.", "目前没有这样的人。"),
        names => say!(language, " At present that is {names}.", "目前是：{names}。"),
    };
    say!(
        language,
        "Noted. Who can see it: {who}.{today} It is saved as {source}. To take it back: /remember undo",
        "已记下。谁能看到：{who}。{today}已存为 {source}。要撤销请发：/记住 撤销"
    )
}

pub fn unknown_audience(language: Language, name: &str) -> String {
    say!(
        language,
        "“{name}” is nobody listed, no relationship and not everyone.",
        "“{name}”不是名单里的人，不是一种关系，也不是“所有人”。"
    )
}

fn those(language: Language, relationship: Relationship) -> String {
    say!(language, "each person listed as {kind}", "名单里的{kind}", kind = relationship.said_in(language))
}

/// It says nothing that is untrue or private, since the agent gets it as it is.
pub fn example_note(language: Language, owner: &str, agent: &str) -> String {
    say!(
        language,
        "---
# Who can see this note: everyone who is listed, strangers and groups too. So can a note without these lines.
# To keep a note to a few, name ids or relationships instead, such as [lin, family]. These comments reach nobody.
for: everyone
---
{agent} is an AI assistant that answers messages while {owner} is away.

<!-- Write here what people keep asking you: an address, opening hours, prices. It counts as soon as you save. -->
",
        "---
# 谁能看到这条笔记：名单里的所有人，包括陌生人和群聊。没有这几行的笔记也是所有人都能看到。
# 只想给一部分人看，就改成 id 或关系，例如 [lin, family]。这些注释不会给任何人看到。
for: everyone
---
{agent}是 AI 助手，{owner}不在时代为回复消息。

<!-- 把大家常问的事写在这里：地址、营业时间、价格。保存后立即生效。 -->
"
    )
}
