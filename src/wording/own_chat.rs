//! What the owner is told of WeChat's File Transfer.

use crate::domain::language::{Language, say};
use crate::domain::notice::ChatProblem;
use crate::domain::own_chat::{PROOF, Trouble};

pub fn trouble(language: Language, trouble: Trouble) -> String {
    match trouble {
        Trouble::Unusable(problem) => say!(
            language,
            "File Transfer gets no alerts and gives no commands for now: {why}",
            "文件传输助手暂时收不到提醒，其中的指令也不会执行：{why}",
            why = remedy(language, problem),
        ),
        Trouble::Misread => say!(
            language,
            "A message of yours in File Transfer could not be read for certain, so nothing was done. If it was a command, send it again in plain words, with no emoji.",
            "你在文件传输助手里的一条消息没能看清，所以没有执行。如果那是指令，请只用文字再发一次，不要带表情。",
        ),
        Trouble::PlaceLost => say!(
            language,
            "Messages in File Transfer were deleted or have changed, so what was new there was not read. Send again any command that got no answer.",
            "文件传输助手里的消息被删除或有变动，分不清哪些是新的。没有收到回复的指令，请再发一次。",
        ),
    }
}

fn remedy(language: Language, problem: ChatProblem) -> String {
    match problem {
        ChatProblem::Missing => say!(
            language,
            "it is not in the chat list. Send it anything from your phone.",
            "聊天列表里找不到它。请用手机给它随便发一条消息。",
        ),
        ChatProblem::Ambiguous => say!(
            language,
            "someone else seems to have taken its name. Give that person a remark name.",
            "似乎有别人用了这个名字。请给那个人设置备注名。",
        ),
        ChatProblem::Unconfirmed => say!(
            language,
            "it does not hold the messages last seen there. Send it the word {PROOF} from your phone.",
            "里面的消息和上次看到的对不上。请用手机给它发一个词：{PROOF}",
        ),
        ChatProblem::Gap => say!(
            language,
            "it cannot be read. Close any menu over it, and send it the word {PROOF} from your phone.",
            "读不出里面的消息。请关掉挡住它的菜单，再用手机给它发一个词：{PROOF}",
        ),
    }
}
