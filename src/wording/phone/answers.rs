//! What became of a command.

use super::usage::usage;
use super::voice::Voice;
use crate::domain::away::USUAL_LENGTH;
use crate::domain::language::say;
use crate::domain::phone::{PhoneAnswer, Usage};
use crate::domain::question::QuestionStatus;

impl Voice<'_> {
    /// A list gives only its heading here, since its entries are not stored.
    pub fn answer(self, answer: &PhoneAnswer) -> String {
        use PhoneAnswer::*;
        let language = self.language;
        let goes = |turn| {
            say!(
                language,
                "The reply of turn {turn} goes unless the chat has moved on.",
                "第 {turn} 轮的回复马上发出，除非聊天有了新动静。"
            )
        };
        let once_resumed = |paused: bool| match paused {
            true => say!(language, " It waits until the pause ends.", "目前已暂停，恢复后才会发。"),
            false => String::new(),
        };
        let not_done = |why: String| say!(language, "Not done: {why}.", "未执行：{why}。");
        match answer {
            Status(brief) => {
                self.status(brief, "", brief.pending.iter().map(|pending| self.pending(pending)).collect())
            }
            Questions => say!(language, "Open questions", "待答复的问题"),
            Drafts => say!(language, "Drafts", "草稿"),
            FollowUps => say!(language, "Follow-ups", "跟进"),
            Teaching(answer) => self.teaching(answer),
            Prompt(prompt) if prompt.edits => say!(
                language,
                "Reply to this message with the text that is to go instead.",
                "请回复这条消息，写下要改发的内容。"
            ),
            Prompt(_) => say!(
                language,
                "Reply to this message with your answer, and the agent puts it to them.",
                "请回复这条消息，写下你的答复，助手会转告对方。"
            ),
            Help => usage(language, self::Usage::All),
            Paused => say!(language, "Paused.", "已暂停。"),
            PausedUntil { person: None, until } => {
                say!(language, "Paused until {at}.", "已暂停，到{at} 自动恢复。", at = self.time(*until))
            }
            PausedUntil { person: Some(person), until } => {
                let (name, at) = (self.name(person), self.time(*until));
                say!(language, "Paused for {name} until {at}.", "已暂停回复{name}，到{at} 自动恢复。")
            }
            Resumed => say!(language, "Resumed.", "已恢复。"),
            PausedFor(person) => say!(language, "Paused for {name}.", "已暂停回复{name}。", name = self.name(person)),
            ResumedBut(people) => say!(
                language,
                "Resumed, but these are still paused: {names}. Send `resume` with a name.",
                "已恢复，但这些人仍在暂停中：{names}。请发“恢复”加名字。",
                names = people.iter().map(|person| self.name(person)).collect::<Vec<_>>().join(", ")
            ),
            StillPaused => say!(language, "Everything is still paused; send `resume`.", "整体仍在暂停中，请发“恢复”。"),
            Approved(turn) => say!(language, "Approved. {goes}", "已批准。{goes}", goes = goes(turn)),
            Edited(turn) => say!(language, "Edited. {goes}", "已修改。{goes}", goes = goes(turn)),
            Rejected(turn) => {
                say!(language, "Rejected. Nothing is sent for turn {turn}.", "已拒绝，第 {turn} 轮不会发出任何内容。")
            }
            Redoing(turn) => {
                say!(language, "The agent writes the reply of turn {turn} again.", "助手正在重写第 {turn} 轮的回复。")
            }
            Several(answers) => {
                let lines = (1..).zip(answers).map(|(place, answer)| format!("{place}. {}", self.answer(answer)));
                lines.collect::<Vec<_>>().join("\n")
            }
            TaskApproved(task) => say!(language, "Task {task} is approved.", "任务 {task} 已批准。"),
            TaskCancelled(task) => say!(language, "Task {task} is cancelled.", "任务 {task} 已取消。"),
            Answered { person, paused } => {
                let (name, wait) = (self.name(person), once_resumed(*paused));
                say!(language, "The agent puts your answer to {name}.{wait}", "助手会把你的答复转告{name}。{wait}")
            }
            Dismissed(id) => {
                say!(language, "Question {id} is closed, and nothing is sent.", "问题 {id} 已关闭，不会发消息给对方。")
            }
            Told { person, paused, closes } => {
                let (name, mut wait) = (self.name(person), once_resumed(*paused));
                if *closes > 0 {
                    wait += &say!(
                        language,
                        " It counts as your answer to what is open in that chat ({closes}).",
                        "这条消息也算作你对该聊天中 {closes} 件待办事项的答复。"
                    );
                }
                say!(language, "Your message is queued for {name}.{wait}", "你的消息将发给{name}。{wait}")
            }
            FollowUpSet { follow_up, person, at } => {
                let (name, at) = (self.name(person), self.time(*at));
                say!(
                    language,
                    "The agent writes to {name} at {at}. To drop that: /remind cancel {follow_up}",
                    "助手会在{at} 联系{name}。要取消请发：/提醒 取消 {follow_up}"
                )
            }
            FollowUpCancelled(id) => say!(language, "Follow-up {id} is cancelled.", "跟进 {id} 已取消。"),
            Remembered { audience, people, source } => {
                crate::wording::knowledge::remembered(language, audience, people, source, |id| self.name(id))
            }
            NoteTakenBack(source) => say!(language, "Taken back: {source} is deleted.", "已撤销，{source} 已删除。"),
            NoNoteToTakeBack => not_done(say!(
                language,
                "the last note from the phone is gone or has been edited, or there is none",
                "没有可撤销的笔记：上一条已经删除或改过，或者还没记过"
            )),
            UnknownAudience(_) => self.answer(&PhoneAnswer::Usage(self::Usage::Remember)),
            NoFolderOfNotes => not_done(say!(
                language,
                "there is no folder for notes; add `folder = \"notes\"` under `[knowledge]` in the config",
                "还没有存放笔记的文件夹；请在配置的 `[knowledge]` 下加上 `folder = \"notes\"`"
            )),
            Away { until, by_default: false } => {
                say!(
                    language,
                    "Away until {at}; /back ends it sooner.",
                    "已记下，到{at} 为止；提前结束请发 /回来。",
                    at = self.time(*until)
                )
            }
            Away { until, by_default: true } => say!(
                language,
                "Away until {at}, which is {hours} hours, as I found no time in it; /back ends it sooner.",
                "已记下。没看到结束时间，按 {hours} 小时算，到{at} 为止；提前结束请发 /回来。",
                at = self.time(*until),
                hours = USUAL_LENGTH.as_hours(),
            ),
            Back => say!(
                language,
                "Welcome back. The agent no longer says that you are away.",
                "欢迎回来，助手不再说你不在。"
            ),
            PhoneAnswer::Usage(which) => {
                let how = usage(language, *which);
                match which {
                    self::Usage::Pause => say!(
                        language,
                        "Not done: nothing was paused or resumed. Usage:\n{how}",
                        "未执行：没有暂停，也没有恢复。用法：\n{how}"
                    ),
                    _ => say!(
                        language,
                        "Not done: nothing was sent or changed. Usage:\n{how}",
                        "未执行：没有发送或改动任何东西。用法：\n{how}"
                    ),
                }
            }
            UnclearName(people) if people.is_empty() => not_done(say!(
                language,
                "nobody listed has that name, so nothing was sent. Write their id or whole name, and then a colon",
                "名单里没有这个人，什么都没发。请写 id 或完整的名字，后面加冒号"
            )),
            UnclearName(people) => {
                let each: Vec<_> = people.iter().map(|id| format!("{} ({id})", self.name(id))).collect();
                not_done(say!(
                    language,
                    "that name is ambiguous, so nothing was sent or changed. Write the id of one: {all}",
                    "这个名字对应不止一个人，没有发送或改动任何东西。请改用括号里的 id：{all}",
                    all = each.join(", "),
                ))
            }
            NoSuchCode => {
                let why = say!(
                    language,
                    "there is no such code, so nothing was sent or changed; `status` shows the codes",
                    "没有这个编号，没有发送或改动任何东西；发“状态”可查看编号"
                );
                format!("{}\n{}", not_done(why), usage(language, self::Usage::Codes))
            }
            TooOld => not_done(say!(
                language,
                "it was over five minutes old when it arrived; send it again",
                "这条指令到达时已超过五分钟，请重发"
            )),
            Undone => not_done(say!(
                language,
                "it arrived late, and you have said otherwise since",
                "这条指令到得晚，而你之后已另有指示"
            )),
            AlreadyOver => not_done(say!(
                language,
                "that pause was already over when it arrived, so nothing is paused by it",
                "这条指令到达时，暂停的时段已经过了，所以没有暂停"
            )),
            CodeUsed => not_done(say!(language, "that code has been used", "这个编号已经用过了")),
            WroteAgain(turn) => not_done(say!(
                language,
                "they wrote again, so the draft of turn {turn} is rewritten, under a new code if it needs you",
                "对方又发了消息，第 {turn} 轮的草稿已作废重写，需要你处理时会有新编号"
            )),
            Rewritten(turn) => not_done(say!(
                language,
                "the draft of turn {turn} has been rewritten or decided since that code",
                "第 {turn} 轮的草稿在那之后已被重写或处理"
            )),
            DraftGone(turn) => not_done(say!(
                language,
                "turn {turn} no longer has a draft waiting",
                "第 {turn} 轮已经没有待处理的草稿"
            )),
            NotTheAgents => not_done(say!(
                language,
                "the agent did not write that text; change it with `edit`",
                "这段话不是助手写的，请用“改”来修改"
            )),
            QuestionClosed(QuestionStatus::OwnerWrote) => not_done(say!(
                language,
                "that question was closed when you wrote in the chat; /tell sends more",
                "你已在那个聊天里回过话，问题已关闭；要补充请用 /告诉"
            )),
            QuestionClosed(_) => not_done(say!(
                language,
                "that question is no longer open; /tell sends more",
                "这个问题已经处理过了；要补充请用 /告诉"
            )),
            QuestionGrew => not_done(say!(
                language,
                "they wrote again after you typed that, so it stays open; see `questions`",
                "你发出指令后对方又发了消息，所以问题仍然保留；请发“问题”查看"
            )),
            NoSuchFollowUp => not_done(say!(language, "no such follow-up is set", "没有这条待办的跟进")),
            TaskMovedOn(task) => {
                not_done(say!(language, "task {task} has moved on since that code", "任务 {task} 在那之后已有变化"))
            }
            TaskNotEditable => not_done(say!(
                language,
                "a task cannot be edited; only its requester can change its values",
                "任务不能修改，只有申请人能改其中的内容"
            )),
            GatesRefuse(objections) => not_done(say!(
                language,
                "the gates refuse that text: {why}",
                "这段话没通过检查：{why}",
                why = self.word(&objections.join("; ")),
            )),
            ReadOnly(person) => not_done(say!(
                language,
                "{name} is in read-only mode, in which nothing is sent",
                "{name}处于只读模式，不会发送任何消息",
                name = self.name(person),
            )),
            TooLong(most) => not_done(say!(language, "the text is over {most} characters", "内容超过了 {most} 个字")),
            TimePassed => not_done(say!(language, "that time has passed", "这个时间已经过了")),
            Refused(why) => not_done(self.word(why)),
        }
    }
}
