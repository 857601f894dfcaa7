//! Gets what new voice messages say and new pictures show, before they are recorded.

use super::collect::Collected;
use super::driver::Driver;
use super::record::ChatState;
use super::screen::Position;
use super::stop::{Result, Stop};
use super::{pictures, transcripts};
use crate::channel::Listed;
use crate::domain::anchor::Anchor;
use crate::domain::message::Kind;

/// After this many disturbed tries in a row, the messages are recorded with whatever was got.
const MOST_TRIES: u32 = 3;

/// Fills in the items from `first_new` on. After an error nothing is to be recorded, and the chat is due again.
pub fn open(
    driver: &mut Driver,
    chat: &Listed,
    state: &mut ChatState,
    anchor: Option<&Anchor>,
    collected: &mut Collected,
    first_new: usize,
) -> Result<()> {
    let items = &collected.transcript.items;
    let new: Vec<usize> = collected.transcript.entries().0.into_iter().filter(|index| *index >= first_new).collect();
    // What read-only mode has left unread is never answered.
    let incoming = new.iter().copied().filter(|index| items[*index].side == Position::In).skip(state.withheld as usize);
    let [voices, images] = [Kind::Voice, Kind::Image]
        .map(|kind| incoming.clone().filter(|index| items[*index].kind == kind).collect::<Vec<_>>());
    let holds_only_media = voices.len() + images.len() == new.len();

    let opened = pictures::cut_out(driver, &chat.address, collected, &images)
        .inspect_err(|_| {
            voices.iter().for_each(|index| transcripts::mark_as_cut(&mut collected.transcript.items[*index]))
        })
        .and_then(|()| transcripts::obtain(driver, chat, anchor, collected, &voices));
    let tries = std::mem::take(&mut state.media_tries);
    let stop = match opened {
        Ok(()) => return Ok(()),
        // With no anchor, only the unread mark that we have just taken says what is new.
        Err(stop) if anchor.is_none() => stop,
        // Words may be urgent, so they do not wait for the owner to leave.
        Err(Stop::OwnerBusy) if holds_only_media => {
            (state.due, state.media_tries) = (true, tries);
            return Err(Stop::OwnerBusy);
        }
        Err(stop) if matches!(stop, Stop::OwnerBusy) || tries + 1 >= MOST_TRIES => stop,
        Err(stop) => {
            (state.due, state.media_tries) = (true, tries + 1);
            return Err(stop);
        }
    };
    tracing::debug!(%stop, "voice messages or pictures are recorded as far as they were read");
    Ok(())
}
