//! Hearing a voice message, or reading a picture.

use std::path::Path;
use std::time::Duration;

use crate::config::Config;
use crate::domain::intent::classify;
use crate::domain::media::Unopened;
use crate::domain::message::Kind;
use crate::domain::text::letters;
use crate::engine::{Opening, Perceived};
use crate::media::{CUT_SHORT, Picture};
use crate::system::runtime;

/// A transcription server has a deadline of its own.
const PICTURE_DEADLINE: Duration = Duration::from_secs(120);
/// The recogniser finds a stray character or two in many a photo. Fewer than these count only if they are urgent.
const FEWEST_LETTERS: usize = 4;

pub async fn open(opening: Opening, config: &Config, recognises: bool) -> Result<Perceived, Unopened> {
    if opening.kind == Kind::Voice {
        let server = config.transcription.as_ref().ok_or(Unopened::NoTranscript)?;
        let text = server.transcribe(&opening.folder.original(), &opening.folder.0).await?;
        return Ok(Perceived { text, has_a_picture: false });
    }
    let model_dir = config.model_dir.clone();
    let reading = runtime::blocking(move || read(&opening, model_dir.as_deref(), recognises));
    tokio::time::timeout(PICTURE_DEADLINE, reading).await.unwrap_or(Err(Unopened::TimedOut))
}

/// The text is read for an agent with eyes too, since it may be urgent or hold a verification code. So no agent gets a
/// picture that could not be read to its end.
fn read(opening: &Opening, model_dir: Option<&Path>, recognises: bool) -> Result<Perceived, Unopened> {
    let Opening { folder, is_to_be_shown, .. } = opening;
    let picture = Picture::open(&folder.original(), &folder.0)?;
    let text = if recognises { picture.text(model_dir) } else { Ok(String::new()) }.map_err(|error| {
        tracing::warn!("{error:#}");
        Unopened::NoRecogniser
    })?;
    let has_a_picture = *is_to_be_shown && !text.ends_with(CUT_SHORT);
    let says_something =
        |text: &String| letters(text).chars().count() >= FEWEST_LETTERS || classify(text, None).intent.is_urgent();
    let text = Some(text).filter(says_something);
    if !has_a_picture {
        return Ok(Perceived { text: text.ok_or(Unopened::NoText)?, has_a_picture });
    }
    picture.save(&folder.picture())?;
    Ok(Perceived { text: text.unwrap_or_default(), has_a_picture })
}
