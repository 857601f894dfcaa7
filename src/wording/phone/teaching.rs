//! Standing instructions, and the remarks that could become one.

use super::voice::Voice;
use crate::domain::language::say;
use crate::domain::phone::Teaching;
use crate::domain::teaching::Instruction;
use crate::domain::text::flat;

impl Voice<'_> {
    /// With no text of an instruction.
    pub(super) fn teaching(self, answer: &Teaching) -> String {
        let language = self.language;
        match answer {
            Teaching::Instructions => say!(language, "Standing instructions", "长期要求"),
            Teaching::Remarks => say!(language, "Your remarks on drafts", "你对草稿的意见"),
            Teaching::Added { id: Some(id), person } => say!(
                language,
                "Instruction {id} now holds for {whom}. To drop it: /instruct remove {id}",
                "要求 {id} 已对{whom}生效。要删除请发：/要求 删除 {id}",
                whom = self.audience(person.as_deref())
            ),
            Teaching::Added { id: None, person } => say!(
                language,
                "The config already has that instruction for {whom}.",
                "配置里已经有这条对{whom}的要求。",
                whom = self.audience(person.as_deref())
            ),
            Teaching::Removed(id) => say!(language, "Instruction {id} is removed.", "要求 {id} 已删除。"),
        }
    }

    pub fn audience(self, person: Option<&str>) -> String {
        person.map_or_else(|| say!(self.language, "everyone", "所有人"), |person| self.name(person))
    }

    pub fn instruction(self, Instruction { id, person, text }: &Instruction) -> String {
        let (language, whom, text) = (self.language, self.audience(person.as_deref()), flat(text));
        match id {
            Some(id) => say!(language, "{id}. for {whom}: {text}", "{id}. 对{whom}：{text}"),
            None => say!(language, "in the config, for {whom}: {text}", "配置里的，对{whom}：{text}"),
        }
    }

    /// `shown` are some of `total`.
    pub fn instructions(self, total: usize, shown: &[Instruction]) -> String {
        let heading = match total {
            0 => say!(self.language, "There is no standing instruction.", "还没有长期要求。"),
            _ => say!(
                self.language,
                "standing instructions: {total}; /instruct remove NUMBER drops one",
                "长期要求：{total}；删除请发 /要求 删除 序号"
            ),
        };
        self.list(heading, total, shown.iter().map(|instruction| self.instruction(instruction)).collect())
    }

    pub fn remark(self, draft: &str, person: &str, reason: &str) -> String {
        let (name, reason) = (self.name(person), flat(reason));
        say!(self.language, "{draft}, {name}: {reason}", "{draft}，{name}：{reason}")
    }

    pub fn remarks(self, entries: Vec<String>) -> String {
        let heading = match entries.len() {
            0 => say!(self.language, "You have no remark on a draft to accept.", "没有可采纳的草稿意见。"),
            _ => say!(
                self.language,
                "Your remarks on drafts. /learn NUMBER keeps one for that chat, and /learn NUMBER all for everyone.",
                "你对草稿的意见。发 /采纳 序号，只对这个聊天长期生效；发 /采纳 序号 所有人，对所有人生效。"
            ),
        };
        self.list(heading, 0, entries)
    }

    pub fn offer_to_learn(self, draft: &str, person: &str) -> String {
        say!(
            self.language,
            "To make that a standing instruction for {name}: /learn {draft}\nFor everyone: /learn {draft} all",
            "要定为对{name}的长期要求，请发：/采纳 {draft}\n对所有人：/采纳 {draft} 所有人",
            name = self.name(person)
        )
    }
}
