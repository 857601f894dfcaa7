//! What became of the messages in listed chats, and what else was done.

use std::fmt;

use super::cast::CHANNELS;

/// Declares the counts and their sum at once, so that none is left out of it.
macro_rules! tally {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        #[derive(Debug, Default, Clone, Copy)]
        pub struct Tally {
            /// In the order of `CHANNELS`.
            pub channels: [Share; CHANNELS.len()],
            $($(#[$doc])* pub $name: usize,)+
        }

        impl Tally {
            pub fn add(self, other: Self) -> Self {
                let channels = std::array::from_fn(|index| self.channels[index].add(other.channels[index]));
                Self { channels, $($name: self.$name + other.$name),+ }
            }
        }
    };
}

tally! {
    runs,
    crashes,
    answered,
    /// Answered by the owner in person.
    taken_over,
    /// Escalated, or asked about and settled before the sender was told so.
    left_to_the_owner,
    /// Recorded, and left to the owner with an alert.
    alerted,
    /// Not recorded, in a chat that the owner was told cannot be followed.
    unconfirmed,
    /// The agent got a transcript that ended, and was marked as ending, before its number.
    cut_short,
    /// Those in listed chats, and how many of them were answered.
    voices,
    voices_answered,
    pictures,
    pictures_answered,
    /// These three count messages that are in no other count.
    from_strangers,
    chatter,
    in_the_workflow,
    tasks_run,
    pushes,
    /// These four count what was received.
    promises,
    holding_lines,
    answers,
    follow_ups,
    /// These four count what was done with WeChat's menus.
    menus_opened,
    menus_closed_unchosen,
    copied,
    marked_unread,
}

/// One channel's.
#[derive(Debug, Default, Clone, Copy)]
pub struct Share {
    pub messages: usize,
    pub answered: usize,
    /// One answers a whole burst.
    pub replies: usize,
}

impl Share {
    fn add(self, other: Self) -> Self {
        Self {
            messages: self.messages + other.messages,
            answered: self.answered + other.answered,
            replies: self.replies + other.replies,
        }
    }
}

impl Tally {
    pub fn total(self) -> usize {
        self.answered + self.taken_over + self.left_to_the_owner + self.alerted + self.unconfirmed + self.cut_short
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{} runs, {} crashes, {} messages in listed chats", self.runs, self.crashes, self.total())?;
        for (channel, Share { messages, answered, replies }) in CHANNELS.iter().zip(self.channels) {
            writeln!(out, "  {channel}: {messages} messages, {answered} answered in {replies} replies")?;
        }
        let lines: [(&str, &[(usize, &str)]); 7] = [
            (
                "outcomes",
                &[
                    (self.answered, "answered"),
                    (self.taken_over, "answered by the owner"),
                    (self.left_to_the_owner, "left to the owner in an item"),
                    (self.alerted, "left with an alert"),
                    (self.unconfirmed, "unread in a chat reported as in doubt"),
                    (self.cut_short, "heard in part"),
                ],
            ),
            ("voice messages", &[(self.voices, "came"), (self.voices_answered, "answered")]),
            ("pictures", &[(self.pictures, "came"), (self.pictures_answered, "answered")]),
            (
                "further messages",
                &[
                    (self.from_strangers, "from strangers"),
                    (self.chatter, "of a group's own talk"),
                    (self.in_the_workflow, "in the workflow's group"),
                ],
            ),
            (
                "received",
                &[
                    (self.promises, "promises"),
                    (self.holding_lines, "holding lines"),
                    (self.answers, "answers of the owner's"),
                    (self.follow_ups, "follow-ups"),
                ],
            ),
            ("done", &[(self.tasks_run, "tasks run"), (self.pushes, "alerts pushed")]),
            (
                "menus",
                &[
                    (self.menus_opened, "opened"),
                    (self.menus_closed_unchosen, "closed with nothing chosen"),
                    (self.copied, "copies"),
                    (self.marked_unread, "marks as unread"),
                ],
            ),
        ];
        lines.iter().try_for_each(|(heading, counts)| {
            let counts: Vec<_> = counts.iter().map(|(count, what)| format!("{count} {what}")).collect();
            writeln!(out, "  {heading}: {}", counts.join(", "))
        })
    }
}
