//! Why a voice message was not heard, or a picture not seen.

use crate::domain::language::{Language, say};
use crate::domain::media::{MAX_BYTES, MOST_AT_ONCE, Unopened};

pub fn unopened(language: Language, why: Unopened) -> String {
    match why {
        Unopened::Missing => say!(
            language,
            "an attachment did not download, or its file is empty or cannot be read",
            "附件没有下载下来，或者文件是空的、读不到"
        ),
        Unopened::Damaged => say!(language, "an attachment is damaged", "附件已损坏"),
        Unopened::UnknownFormat => {
            say!(language, "an attachment is in a format that cannot be opened", "附件的格式无法打开")
        }
        Unopened::TooManyBytes => {
            say!(
                language,
                "an attachment is larger than {size} MB, or than its messenger hands over",
                "附件超过了 {size} MB，或超过了聊天软件允许下载的大小",
                size = MAX_BYTES >> 20
            )
        }
        Unopened::TooManyPixels => say!(language, "a picture has too many pixels to open", "图片像素太多，无法打开"),
        Unopened::TooManySeconds => {
            say!(language, "a voice message is too long to transcribe", "语音太长，无法转成文字")
        }
        Unopened::NoConverter => say!(
            language,
            "the program that converts an attachment's format is not installed",
            "没有安装转换这种附件格式的程序"
        ),
        Unopened::NoTranscript => say!(language, "a voice message has no transcript", "语音没有转出文字"),
        Unopened::ServerFailed => {
            say!(language, "the transcription server failed on a voice message", "转写服务器没能转写这条语音")
        }
        Unopened::NoSpeech => say!(language, "no words were heard in a voice message", "语音里没有听到说话"),
        Unopened::NoText => say!(
            language,
            "a picture holds no text, and the agent could not see it",
            "图片里没有文字，助手也没能看到图"
        ),
        Unopened::NoRecogniser => say!(
            language,
            "the agent got nothing of a picture, since the recogniser that checks it for verification codes is missing or \
             failed: run `understudy model`",
            "图片没有交给助手，因为用来检查图中验证码的文字识别模型没有安装或出了错：请运行 `understudy model`"
        ),
        Unopened::TooMany => say!(
            language,
            "more than {count} attachments came at once, and the rest were not opened",
            "一次来了超过 {count} 个附件，其余的没有打开",
            count = MOST_AT_ONCE
        ),
        Unopened::NotShown => say!(
            language,
            "more pictures came at once than one request holds, so the agent did not see them all",
            "一次来的图片太多，一个请求装不下，助手没有全部看到"
        ),
        Unopened::TimedOut => say!(language, "an attachment took too long to open", "打开附件用时太久"),
        Unopened::NotStored => {
            say!(language, "an attachment could not be written to the data folder", "附件无法写入数据文件夹")
        }
    }
}
