//! What `doctor` tries of voice messages and pictures. Nobody's voice or picture is used.

use tempfile::NamedTempFile;

use crate::agent;
use crate::domain::context::Context;
use crate::domain::health::{Check, Health};
use crate::domain::media::{MediaFile, SHOWN_AS};
use crate::media::Transcriber;
use crate::system::frame::Frame;

pub async fn transcription(transcriber: Transcriber) -> Check {
    let failing = |error| Health::failing(format!("{error:#}; see that it runs, and check its table"));
    Check::new("transcription", transcriber.try_server().await.map(|()| "it took a trial clip").map_err(failing))
}

/// Adds a plain picture to a trial, if the agent is to get pictures. It lasts as long as what is returned.
pub fn add_picture(trial: &mut Context, agent: &agent::Settings) -> Result<Option<NamedTempFile>, Health> {
    if agent.vision && !agent.sees_pictures() {
        return Err(Health::failing("with `vision` it also needs `local = true` or `allow_remote_pictures = true`"));
    }
    let Some(message) = trial.new_messages.first_mut().filter(|_| agent.vision) else { return Ok(None) };
    let write = || {
        let file = tempfile::Builder::new().suffix(".jpg").tempfile()?;
        Frame::filled(224, 224, 0x20_70_D0).to_image().save(file.path())?;
        anyhow::Ok(file)
    };
    let file = write().map_err(Health::failing)?;
    message.attachments.push(MediaFile { path: file.path().to_owned(), mime: SHOWN_AS.into() });
    Ok(Some(file))
}
