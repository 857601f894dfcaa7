//! What the daemon itself says about tasks, in the language of the workflow's confirm phrase.

use crate::domain::task::{Field, Task, TaskState, Workflow};
use crate::domain::text::is_chinese;

pub struct Wording<'a> {
    pub workflow: &'a Workflow,
    pub owner: &'a str,
    /// How the group addresses the agent.
    pub mention: &'a str,
}

impl Wording<'_> {
    fn pick<T>(&self, chinese: T, english: T) -> T {
        if self.workflow.confirm.iter().take(1).any(|phrase| phrase.contains(is_chinese)) { chinese } else { english }
    }

    fn title(&self, task: &Task) -> String {
        format!("{} #{}", self.workflow.name, task.id)
    }

    fn values(&self, task: &Task) -> String {
        let colon = self.pick("：", ": ");
        let line = |field: &Field| Some(format!("\n{}{colon}{}", field.label, task.fields.get(&field.name)?));
        self.workflow.fields.iter().filter_map(line).collect()
    }

    fn labels<'a>(&self, fields: impl IntoIterator<Item = &'a Field>) -> String {
        let label = |field: &Field| match field.choices.join("/") {
            choices if choices.is_empty() => field.label.clone(),
            choices => format!("{} ({choices})", field.label),
        };
        fields.into_iter().map(label).collect::<Vec<_>>().join(self.pick("、", ", "))
    }

    pub fn prompt(&self, task: &Task) -> String {
        let (title, values, id) = (self.title(task), self.values(task), task.id);
        let who = task.requester.as_deref().unwrap_or_default();
        let confirm = self.workflow.confirm.first().map_or("", String::as_str);
        let cancel = self.workflow.cancel.first().map(|cancel| {
            self.pick(format!("，不办了回复“{cancel} #{id}”"), format!(", or \"{cancel} #{id}\" to call it off"))
        });
        let cancel = cancel.unwrap_or_default();
        self.pick(
            format!("{title}，请{who}核对：{values}\n无误请回复“{confirm} #{id}”{cancel}。"),
            format!("{title}, for {who} to check:{values}\nIf that is right, reply \"{confirm} #{id}\"{cancel}."),
        )
    }

    pub fn question(&self, task: &Task) -> String {
        let (title, missing, mention) =
            (self.title(task), self.labels(self.workflow.missing(&task.fields)), self.mention);
        self.pick(
            format!("{title} 还缺：{missing}。请 {mention} 补充。"),
            format!("{title} still needs: {missing}. Please tell {mention}."),
        )
    }

    pub fn not_understood(&self) -> String {
        let (name, all) = (&self.workflow.name, self.labels(&self.workflow.fields));
        self.pick(format!("是要{name}吗？请写明：{all}。"), format!("Is this a {name} request? Please give: {all}."))
    }

    pub fn which(&self, tasks: &[&Task]) -> String {
        let describe = |task: &&Task| {
            let key = self.workflow.key.iter().filter_map(|name| task.fields.get(name));
            key.fold(format!("#{}", task.id), |text, value| format!("{text} {value}"))
        };
        let choices = tasks.iter().map(describe).collect::<Vec<_>>().join(self.pick("、", ", "));
        let key = self.labels(self.workflow.fields.iter().filter(|field| self.workflow.key.contains(&field.name)));
        self.pick(
            format!("是指哪一个：{choices}？请带上 # 编号再说一次；新的请求请写全{key}。"),
            format!("Which one: {choices}? Say it again with its # number; for a new request, give {key}."),
        )
    }

    /// Where a task stands. It gives no values, since the task may be another group's.
    pub fn standing(&self, task: &Task) -> String {
        let owner = self.owner;
        let awaiting =
            self.pick(format!("已确认，等{owner}批准"), format!("is confirmed and waits for {owner}'s approval"));
        let state = match task.state {
            TaskState::NeedInfo => self.pick("还在等补充信息", "waits for more details"),
            TaskState::WaitConfirm => self.pick("还在等确认", "waits to be confirmed"),
            TaskState::Confirmed if task.awaits_approval() => &awaiting,
            TaskState::Confirmed | TaskState::Executing => self.pick("正在处理", "is under way"),
            TaskState::Executed => self.pick("已完成", "is done"),
            TaskState::ExecuteFailed => self.pick("没有办成", "has failed"),
            TaskState::NeedManual => self.pick("已转人工处理", "has been left to a person"),
            TaskState::Cancelled => self.pick("已取消", "is cancelled"),
            TaskState::Expired => self.pick("已过期，请重新提交", "has expired; please ask again"),
        };
        format!("{} {state}{}", self.title(task), self.pick("。", "."))
    }

    pub fn repeated(&self, task: &Task) -> String {
        self.pick("这个请求已经有了：", "That has been asked already: ").to_owned() + &self.standing(task)
    }

    pub fn result(&self, task: &Task) -> String {
        task.progress.message.iter().fold(self.standing(task), |text, message| format!("{text}\n{message}"))
    }

    pub fn hand_over(&self, task: &Task) -> String {
        let (title, values, who) = (self.title(task), self.values(task), task.requester.as_deref().unwrap_or_default());
        self.pick(
            format!("请人工处理{title}，{who}已确认：{values}"),
            format!("Please handle {title}, which {who} has confirmed:{values}"),
        )
    }

    pub fn not_yours(&self) -> &str {
        self.pick("只有发起人或审批人可以确认或取消。", "Only the requester or an approver can confirm or cancel.")
    }

    pub fn not_by_sms(&self) -> &str {
        self.pick(
            "短信里的确认不算数，请用 iMessage 发送。",
            "A confirmation by SMS does not count; please use iMessage.",
        )
    }

    pub fn nameless(&self) -> &str {
        self.pick("看不到是谁发的，所以不能受理。", "The sender's name cannot be seen, so this cannot be taken.")
    }

    pub fn nothing_open(&self) -> &str {
        self.pick("没有这个任务。", "There is no such task.")
    }

    pub fn needs_the_phrase(&self) -> &str {
        self.pick("这样还不算数，请照下面的原话回复。", "That does not count yet; please use the exact words below.")
    }

    pub fn confirm_again(&self) -> &str {
        self.pick("刚才的确认没有生效。", "That confirmation did not count.")
    }
}
