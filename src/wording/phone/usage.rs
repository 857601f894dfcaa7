//! How each command is written.

use crate::domain::language::{Language, say};
use crate::domain::phone::Usage;

pub fn usage(language: Language, which: Usage) -> String {
    let several = |all: &[Usage]| all.iter().map(|one| usage(language, *one)).collect::<Vec<_>>().join("\n");
    match which {
        Usage::All => several(&[
            Usage::Codes,
            Usage::Looking,
            Usage::Pause,
            Usage::Away,
            Usage::Tell,
            Usage::Remind,
            Usage::Remember,
            Usage::Teach,
        ]),
        Usage::Codes => several(&[Usage::Question, Usage::Draft]),
        Usage::Question => {
            say!(language, "For a question: CODE your answer / done CODE", "回答问题：编号 你的答复 / 完成 编号")
        }
        Usage::Draft => say!(
            language,
            "For a draft: ok CODE / no CODE reason / edit CODE new text / redo CODE what to change",
            "处理草稿：好 编号 / 不 编号 原因 / 改 编号 新内容 / 重写 编号 要求"
        ),
        Usage::BlockedDraft => say!(
            language,
            "A blocked draft cannot go as it is: edit CODE new text / redo CODE what to change / no CODE",
            "被拦下的草稿不能原样发出：改 编号 新内容 / 重写 编号 要求 / 不 编号"
        ),
        Usage::Task => say!(language, "For a task: ok CODE / no CODE", "处理任务：好 编号 / 不 编号"),
        Usage::Looking => say!(
            language,
            "To look: status / questions / drafts / digest / digest 8h / help",
            "查看：状态 / 问题 / 草稿 / 汇总 / 汇总 8小时 / 帮助"
        ),
        Usage::Pause => say!(
            language,
            "To stop and start: pause / pause 1h / pause PERSON / pause PERSON 1h / resume / resume PERSON",
            "暂停和恢复：暂停 / 暂停 1小时 / 暂停 某人 / 暂停 某人 1小时 / 恢复 / 恢复 某人"
        ),
        Usage::Away => say!(
            language,
            "To say where you are: /away in a meeting until 3pm, and then /back",
            "说明去向：/离开 开会到三点，之后用 /回来"
        ),
        Usage::Tell => say!(language, "To send your own words: /tell PERSON: TEXT", "发你的原话：/告诉 某人：内容"),
        Usage::Remember => say!(
            language,
            "To add a note, say first who may see it, then a colon: /remember everyone: TEXT, or family, or PERSON. Take it back: /remember undo",
            "添加笔记，先写给谁看，再加冒号：/记住 所有人：内容，也可以写 家人 或 某人。撤销：/记住 撤销"
        ),
        Usage::Teach => say!(
            language,
            "For a standing instruction: /instruct PERSON: TEXT or /instruct all: TEXT; /instruct lists them, and /learn your remarks on drafts",
            "给助手长期要求：/要求 某人：内容，或 /要求 所有人：内容；只发 /要求 可查看，/采纳 可查看你对草稿的意见"
        ),
        Usage::Remind => say!(
            language,
            "To have the agent write later: /remind PERSON tomorrow 9am what about; /remind lists them",
            "让助手稍后跟进：/提醒 某人 明天九点 事由；只发 /提醒 可查看"
        ),
    }
}
