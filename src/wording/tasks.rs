//! What the daemon itself says about tasks, in the language of the workflow's confirm phrase.

use crate::domain::ids::TaskId;
use crate::domain::language::{Language, say};
use crate::domain::task::decision::Wish;
use crate::domain::task::request::Objection;
use crate::domain::task::run::{Finding, LookupStatus};
use crate::domain::task::senders::is_indistinct;
use crate::domain::task::{Field, Task, TaskState, Workflow};
use crate::domain::text::shorten;

/// Of what a lookup said, in characters.
const LONGEST_FINDING: usize = 300;
/// Of the tasks of one order, the latest so many are told.
const MOST_OF_AN_ORDER: usize = 5;

pub struct Wording<'a> {
    pub workflow: &'a Workflow,
    pub owner: &'a str,
    /// As opposed to one person's own chat.
    pub is_a_group: bool,
}

pub fn finding(language: Language, finding: &Finding) -> String {
    let extra = finding.extra.iter().map(|(name, value)| format!("{name} {value}"));
    // A message often says the same as the other fields, in better words.
    let unsaid = extra
        .zip(finding.extra.values())
        .filter(|(_, value)| finding.message.as_ref().is_none_or(|said| !said.contains(*value)));
    let said = shorten(
        &finding.message.iter().cloned().chain(unsaid.map(|(line, _)| line)).collect::<Vec<_>>().join("; "),
        LONGEST_FINDING,
    );
    match finding.status {
        LookupStatus::Found => say!(language, "Found: {said}", "查到：{said}"),
        LookupStatus::NotFound => {
            say!(language, "Note: the lookup found no record. {said}", "注意：没有查到记录。{said}")
        }
        LookupStatus::Failed => {
            say!(language, "Note: the lookup failed, so nothing was checked.", "注意：查询失败，未能核实。")
        }
    }
}

pub fn above_what_was_paid(language: Language, task: &Task, others: &[Task]) -> Option<String> {
    let with_earlier = task.total_above_what_was_paid(others).map(|total| {
        say!(
            language,
            "Note: with earlier parts it comes to {total}, which is more than was paid.",
            "注意：连同之前的共 {total}，高于实付。"
        )
    });
    let alone = || say!(language, "Note: the amount is more than was paid.", "注意：金额高于实付。");
    with_earlier.or_else(|| task.is_above_what_was_paid().then(alone))
}

fn numbers(tasks: impl IntoIterator<Item = TaskId>) -> String {
    tasks.into_iter().map(|id| format!("#{id}")).collect::<Vec<_>>().join(" ")
}

impl Wording<'_> {
    pub(super) fn language(&self) -> Language {
        if self.workflow.speaks_chinese() { Language::Chinese } else { Language::English }
    }

    fn confirm(&self) -> &str {
        self.workflow.confirm.first().map_or("", String::as_str)
    }

    fn pick<T>(&self, chinese: T, english: T) -> T {
        if self.language() == Language::Chinese { chinese } else { english }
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

    /// One task's part of a prompt. `others` go by the same name.
    pub fn to_check(&self, task: &Task, others: &[Task], with_lookup: bool) -> String {
        let (language, title, values) = (self.language(), self.title(task), self.values(task));
        let mut lines = vec![match task.requester.as_deref().filter(|_| self.is_a_group) {
            Some(who) => say!(language, "{title}, for {who} to check:{values}", "{title}，请{who}核对：{values}"),
            None => say!(language, "{title}, for you to check:{values}", "{title}，请核对：{values}"),
        }];
        // Anyone can name an order, so what was bought is not for a customer to see.
        if self.is_a_group {
            lines.extend(task.progress.lookup.iter().filter(|_| with_lookup).map(|found| finding(language, found)));
            lines.extend(above_what_was_paid(language, task, others));
        }
        let (name, owner) = (self.workflow.names_in(&task.fields).join(" "), self.owner);
        for other in others.iter().rev().take(MOST_OF_AN_ORDER).rev() {
            let standing = self.standing(other);
            let mut was: Vec<String> = Vec::new();
            if other.chat == task.chat {
                let differs = |field: &&String| {
                    !self.workflow.is_amount(field) && other.fields.get(*field) != task.fields.get(*field)
                };
                was.extend(
                    self.workflow.key.iter().filter(differs).filter_map(|field| other.fields.get(field)).cloned(),
                );
                was.extend(other.amount.map(|amount| amount.to_string()));
            }
            let was = if was.is_empty() {
                String::new()
            } else {
                say!(language, " ({was})", "（{was}）", was = was.join(" "))
            };
            lines.push(say!(language, "Note: {name} has another: {standing}{was}", "注意：{name} 另有{standing}{was}"));
        }
        lines.extend((task.part > 0).then(|| {
            say!(language, "This is a further part, which {owner} must approve.", "这是追加的一笔，需要{owner}批准。")
        }));
        lines.join("\n") + "\n"
    }

    pub fn how_to_confirm(&self, tasks: &[Task]) -> String {
        let ids: Vec<TaskId> = tasks.iter().map(|task| task.id).collect();
        if tasks.iter().any(|task| is_indistinct(task.requester.as_deref())) {
            return self.indistinct(&ids);
        }
        let (confirm, numbers) = (self.confirm(), numbers(ids));
        let cancel = self.or_cancel(&numbers);
        say!(
            self.language(),
            "If that is right, reply \"{confirm} {numbers}\"{cancel}.",
            "无误请回复“{confirm} {numbers}”{cancel}。"
        )
    }

    fn or_cancel(&self, numbers: &str) -> String {
        let offer = |cancel: &String| {
            say!(self.language(), ", or \"{cancel} {numbers}\" to call it off", "，不办了回复“{cancel} {numbers}”")
        };
        self.workflow.cancel.first().map(offer).unwrap_or_default()
    }

    pub fn indistinct(&self, tasks: &[TaskId]) -> String {
        let (confirm, numbers, owner) = (self.confirm(), numbers(tasks.iter().copied()), self.owner);
        say!(
            self.language(),
            "That name cannot be told from others like it, as happens with an emoji, so an approver or {owner} must reply \"{confirm} {numbers}\".",
            "这个昵称和相似的昵称分不清（比如带表情），请审批人或{owner}回复“{confirm} {numbers}”。"
        )
    }

    /// A field whose value was refused is explained, and not called missing.
    pub fn question(&self, task: &Task, objections: &[(&str, &Objection)]) -> String {
        let (language, title) = (self.language(), self.title(task));
        let objection = |field: &Field| {
            objections.iter().find(|(name, _)| *name == field.name).map(|(_, why)| self.objection(field, why))
        };
        let (refused, missing): (Vec<&Field>, Vec<&Field>) =
            self.workflow.missing(&task.fields).into_iter().partition(|field| objection(field).is_some());
        let why = refused.into_iter().filter_map(objection).collect::<Vec<_>>().join(self.pick("", " "));
        let (order, missing) = (self.workflow.names_in(&task.fields).join(" "), self.labels(missing));
        let give = match order.is_empty() {
            true => say!(language, "Please reply with it.", "请直接回复。"),
            false => say!(language, "Please reply with it for {order}.", "请为 {order} 补充。"),
        };
        match (missing.is_empty(), why.is_empty()) {
            (true, _) => say!(language, "{title}: {why} {give}", "{title}：{why}{give}"),
            (_, true) => say!(language, "{title} still needs: {missing}. {give}", "{title} 还缺：{missing}。{give}"),
            _ => say!(language, "{title} still needs: {missing}. {why} {give}", "{title} 还缺：{missing}。{why}{give}"),
        }
    }

    pub fn not_understood(&self) -> String {
        let (name, all) = (&self.workflow.name, self.labels(&self.workflow.fields));
        self.pick(format!("是要{name}吗？请写明：{all}。"), format!("Is this a {name} request? Please give: {all}."))
    }

    fn choices(&self, tasks: &[&Task]) -> String {
        let describe = |task: &&Task| {
            let key = self.workflow.key.iter().filter_map(|name| task.fields.get(name));
            key.fold(format!("#{}", task.id), |text, value| format!("{text} {value}"))
        };
        tasks.iter().map(describe).collect::<Vec<_>>().join(self.pick("、", ", "))
    }

    pub fn which_was_it(&self, tasks: &[&Task]) -> String {
        let choices = self.choices(tasks);
        say!(
            self.language(),
            "Which one: {choices}? Say it again with its # number.",
            "是指哪一个：{choices}？请带上 # 编号再说一次。"
        )
    }

    pub fn which(&self, tasks: &[&Task]) -> String {
        let choices = self.choices(tasks);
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
        let (language, confirm, id) = (self.language(), self.confirm(), task.id);
        let cancel = self.or_cancel(&format!("#{id}"));
        let held = say!(
            language,
            "is on hold, and will not run. To go on, reply \"{confirm} #{id}\"{cancel}",
            "已暂停，不会执行。要继续请回复“{confirm} #{id}”{cancel}"
        );
        let refused = task.amount.zip(task.progress.refused).map(|(amount, excess)| {
            say!(language, "is refused: {why}", "不能办：{why}", why = self.excess(amount, excess))
        });
        let state = match task.state {
            TaskState::Confirmed if task.is_held() => &held,
            TaskState::NeedInfo => self.pick("还在等补充信息", "waits for more details"),
            TaskState::WaitConfirm => self.pick("还在等确认", "waits to be confirmed"),
            TaskState::Confirmed if task.awaits_approval() => &awaiting,
            TaskState::Confirmed | TaskState::Executing => self.pick("正在处理", "is under way"),
            TaskState::Executed => self.pick("已完成", "is done"),
            TaskState::ExecuteFailed => self.pick("没有办成，可以重新提交", "has failed, and may be asked for again"),
            TaskState::NeedManual => self.pick("已转人工处理", "has been left to a person"),
            TaskState::Cancelled => refused.as_deref().unwrap_or(self.pick("已取消", "is cancelled")),
            TaskState::Expired => self.pick("已过期，请重新提交", "has expired; please ask again"),
        };
        format!("{} {state}{}", self.title(task), self.pick("。", "."))
    }

    /// How the order `name` stands, which has these tasks.
    pub fn stands(&self, name: &str, tasks: &[Task]) -> String {
        let (language, workflow) = (self.language(), &self.workflow.name);
        let latest = tasks.iter().skip(tasks.len().saturating_sub(MOST_OF_AN_ORDER));
        let standings = latest.map(|task| self.standing(task)).collect::<Vec<_>>().join(self.pick("", " "));
        match tasks {
            [] if self.is_a_group => say!(language, "{name} has no {workflow} task.", "{name} 还没有{workflow}任务。"),
            [] => say!(language, "You have asked for no {workflow} of {name}.", "你还没有提交过 {name} 的{workflow}。"),
            _ => say!(language, "{name}: {standings}", "{name}：{standings}"),
        }
    }

    /// `more` counts those that it does not name.
    pub fn left_out(&self, orders: &[String], more: usize) -> String {
        let (language, orders) = (self.language(), orders.join(self.pick("、", ", ")));
        let rest = if more > 0 { say!(language, " and {more} more", " 和另外 {more} 个") } else { String::new() };
        say!(
            language,
            "No task was begun for {orders}{rest}; if one is wanted, ask for it by itself.",
            "{orders}{rest} 没有受理，需要的话请单独再说一次。"
        )
    }

    pub fn repeated(&self, name: &str, task: &Task) -> String {
        let (language, standing) = (self.language(), self.standing(task));
        let may_have_more = task.state == TaskState::Executed && self.workflow.amount.is_some();
        let more = may_have_more
            .then(|| say!(language, " For a further part, say so, with its amount.", "要追加请写明“追加”和金额。"));
        say!(
            language,
            "That has been asked already: {standing} ({name}){more}",
            "{name} 这个请求已经有了：{standing}{more}",
            more = more.unwrap_or_default()
        )
    }

    /// It says nothing of the other person's task that is in the way.
    pub fn passed_on(&self) -> String {
        say!(
            self.language(),
            "This one is for {owner} to look at, who has been told.",
            "这个请求要由{owner}来看，已经转告。",
            owner = self.owner
        )
    }

    /// For the owner, who gave no number.
    pub fn needs_numbers(&self, wish: Wish, waiting: &[Task]) -> String {
        let verb = if wish == Wish::Confirm { self.pick("同意", "approve") } else { self.pick("拒绝", "reject") };
        let (choices, numbers) =
            (self.choices(&waiting.iter().collect::<Vec<_>>()), numbers(waiting.iter().map(|task| task.id)));
        say!(
            self.language(),
            "These wait for approval: {choices}. Please give the numbers, as in \"{verb} {numbers}\".",
            "等批准的有：{choices}。请带上编号，如“{verb} {numbers}”。"
        )
    }

    /// For the owner, whose approval was of an earlier version.
    pub fn needs_its_new_id(&self, task: &Task) -> String {
        let (title, id, version) = (self.title(task), task.id, task.version());
        say!(
            self.language(),
            "{title} is not approved, since more was said after it was confirmed. To approve it all the same, reply \"approve #{id}.{version}\".",
            "{title} 确认后又有新消息，这次批准没有生效。看过后仍要批准，请回复“同意 #{id}.{version}”。"
        )
    }

    pub fn result(&self, task: &Task) -> String {
        task.progress.message.iter().fold(self.standing(task), |text, message| format!("{text}\n{message}"))
    }

    pub fn hand_over(&self, task: &Task) -> String {
        let (title, values, who) = (self.title(task), self.values(task), task.requester.as_deref().unwrap_or_default());
        let id = task.id;
        self.pick(
            format!("请人工处理{title}，{who}已确认：{values}\n办完请回复“#{id} 已完成”，办不了回复“#{id} 办不了”。"),
            format!("Please handle {title}, which {who} has confirmed:{values}\nThen reply \"#{id} done\", or \"#{id} failed\"."),
        )
    }

    pub fn not_yours(&self) -> String {
        self.pick("只有发起人或审批人可以确认或取消。", "Only the requester or an approver can confirm or cancel.")
            .to_owned()
    }

    pub fn not_by_sms(&self) -> String {
        self.pick(
            "短信里的确认不算数，请用 iMessage 发送。",
            "A confirmation by SMS does not count; please use iMessage.",
        )
        .to_owned()
    }

    pub fn nameless(&self) -> String {
        self.pick("看不到是谁发的，所以不能受理。", "The sender's name cannot be seen, so this cannot be taken.")
            .to_owned()
    }

    pub fn nothing_open(&self) -> String {
        self.pick("没有这个任务。", "There is no such task.").to_owned()
    }

    pub fn needs_the_phrase(&self) -> String {
        self.pick("这样还不算数，请照下面的原话回复。", "That does not count yet; please use the exact words below.")
            .to_owned()
    }

    pub fn needs_typing(&self) -> String {
        self.pick("语音和图片不算数，请打字回复。", "A voice message or a picture does not count; please type it.")
            .to_owned()
    }

    pub fn nothing_changed(&self) -> String {
        say!(
            self.language(),
            "That was not understood, so nothing has changed. To change a value, give the whole request again.",
            "这句没看懂，内容没有改动。要修改请把请求完整再说一次。"
        )
    }

    pub fn how_to_cancel(&self, tasks: &[Task]) -> String {
        let (language, numbers) = (self.language(), numbers(tasks.iter().map(|task| task.id)));
        match self.workflow.cancel.first() {
            Some(cancel) => say!(
                language,
                "Nothing has been changed or cancelled yet. To call it off, reply \"{cancel} {numbers}\".",
                "还没有改动或取消。不办了请回复“{cancel} {numbers}”。"
            ),
            None => say!(
                language,
                "Nothing has changed. Unless it is confirmed, {numbers} will not run, and will expire.",
                "内容没有改动。只要不确认，{numbers} 就不会执行，到期自动作废。"
            ),
        }
    }

    /// For a colleague who has spoken against it.
    pub fn disputed(&self, task: &Task) -> String {
        let (title, owner) = (self.title(task), self.owner);
        say!(
            self.language(),
            "Noted: {title} will not run unless {owner} approves it, who will be shown these words.",
            "已记下：{title} 要{owner}看过这句话并批准后才会执行。"
        )
    }

    pub fn confirm_again(&self) -> String {
        self.pick("刚才的确认没有生效。", "That confirmation did not count.").to_owned()
    }
}
